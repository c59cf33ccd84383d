//! The row `code-edits`: edits that change what a benchmark runs, so `same` is always wrong.

use crate::context::Context;
use crate::error::Result;
use crate::real::explanation::Code;
use crate::real::mare_mark::Outcome;
use crate::row::{Row, RowReport};
use crate::seeded::edits::{self, Edit, EditSet};
use crate::seeded::executable::Executable;
use crate::seeded::probe;
use crate::seeded::subjects::Kind;
use crate::seeded::version::{self, Version};
use crate::stats::Share;
use crate::table::{Line, section};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

pub const ROW: Row = Row {
    name: "code-edits",
    builds: |_| Vec::new(),
    prepare: Some(prepare),
    measure,
};

/// The cheapest options that give an answer about the code.
const OPTIONS: [&str; 2] = ["--preset=quick", "--no-explain"];

/// The comparison of one version with its baseline.
#[derive(Serialize, Deserialize)]
struct Compared {
    outcomes: Vec<Outcome>,
    has_same_instructions: bool,
    has_same_data: bool,
}

/// An edit, and what came of it.
struct Checked<'e> {
    edit: &'e Edit,
    compared: Compared,
}

impl Checked<'_> {
    fn code(&self) -> Option<Code> {
        self.compared.outcomes[0].explanation.code
    }

    /// Why the executable is not what the edit was meant to give, if it is not.
    fn flaw(&self) -> Option<&'static str> {
        match (
            self.compared.has_same_instructions,
            self.compared.has_same_data,
        ) {
            (true, true) => Some("the compiler removed it"),
            (false, _) if self.edit.is_data => Some("it also changed instructions"),
            _ => None,
        }
    }
}

fn result_file(cx: &Context, version: &Version) -> PathBuf {
    cx.results_folder()
        .join(format!("{}/{}.json", ROW.name, version.name()))
}

fn prepare(cx: &Context) -> Result<()> {
    probe::run(cx)?;
    let (sets, mut versions) = (edits::plan(cx)?, Vec::new());
    for set in &sets {
        let edited = set.edits.iter().map(|edit| &edit.version);
        versions.push(&set.baseline);
        let all = edited.chain([&set.control]);
        versions.extend(all.filter(|it| cx.options.fresh || !result_file(cx, it).exists()));
    }
    version::build_all(cx, versions)
}

/// Compares `version` with the baseline of `set`, and deletes its executable once that is stored.
fn compare(
    cx: &Context,
    set: &EditSet,
    version: &Version,
    benchmarks: &[&str],
) -> Result<Compared> {
    let (file, path) = (result_file(cx, version), version.path(cx));
    let compared = cx.resume(&file, || {
        let (new, old) = (
            Executable::read(&path)?,
            Executable::read(&set.baseline.path(cx))?,
        );
        let folder = file.with_extension("");
        Ok(Compared {
            outcomes: version
                .compare(cx, &set.baseline, benchmarks, &OPTIONS, &folder)?
                .outcomes,
            has_same_instructions: new.has_code_of(&old)?,
            has_same_data: new.has_data_of(&old)?,
        })
    })?;
    // One with a wrong answer stays, so that it can be examined.
    let is_same = |it: &Outcome| it.explanation.code == Some(Code::Same);
    if path.exists() && compared.outcomes.iter().any(is_same) == (path == set.control.path(cx)) {
        fs::remove_file(path)?;
    }
    Ok(compared)
}

/// How many edits were called changed, unknown and the same, and how many had no answer.
fn counts<'c>(all: impl Iterator<Item = &'c Checked<'c>> + Clone) -> [usize; 4] {
    [
        Some(Code::Changed),
        Some(Code::Unknown),
        Some(Code::Same),
        None,
    ]
    .map(|code| all.clone().filter(|it| it.code() == code).count())
}

fn measure(cx: &Context, _results: &Path) -> Result<RowReport> {
    let sets = edits::plan(cx)?;
    let (mut all, mut controls) = (Vec::new(), Vec::new());
    for set in &sets {
        let benchmarks: Vec<&str> = set.subject.benchmarks.iter().map(|it| it.name).collect();
        let outcomes = compare(cx, set, &set.control, &benchmarks)?.outcomes;
        controls.extend(
            outcomes
                .into_iter()
                .map(|outcome| (set.subject.name, outcome)),
        );
        for edit in &set.edits {
            let compared = compare(cx, set, &edit.version, &[edit.benchmark])?;
            all.push(Checked { edit, compared });
        }
    }

    // An edit that also changed instructions is still a change, so only a removed one is left out.
    let is_removed = |it: &Checked| it.compared.has_same_instructions && it.compared.has_same_data;
    let counted: Vec<&Checked> = all.iter().filter(|it| !is_removed(it)).collect();
    let [changed, unknown, same, unanswered] = counts(counted.iter().copied());
    let same_controls = Share::among(&controls, |(_, it)| it.explanation.code == Some(Code::Same));
    let line = Line {
        measure: format!(
            "{} seeded edits that change what a benchmark runs",
            counted.len()
        ),
        target: "never `same`",
        mare_mark: format!(
            "{same} same; {changed} changed; {unknown} unknown; {unanswered} without an answer; \
             {same_controls} controls same"
        ),
        met: (same > 0 || (same_controls.count > 0 && unanswered == 0)).then_some(same == 0),
        ..Line::default()
    };
    let details = tally(&sets, &counted) + &faults(&all, &controls);
    Ok(RowReport {
        lines: vec![line],
        details,
    })
}

/// A Markdown section with the answers for each kind of edit, and for each crate.
fn tally(sets: &[EditSet], all: &[&Checked]) -> String {
    let line = |label: String, belongs: &dyn Fn(&Edit) -> bool| {
        let group = all.iter().copied().filter(|it| belongs(it.edit));
        let only_data = group
            .clone()
            .filter(|it| it.compared.has_same_instructions)
            .count();
        let numbers = [group.clone().count(), only_data]
            .into_iter()
            .chain(counts(group));
        [label]
            .into_iter()
            .chain(numbers.map(|it| it.to_string()))
            .collect()
    };
    let by_kind = Kind::ALL.map(|kind| line(format!("{kind:?}"), &|edit| edit.kind == kind));
    let mut suites: Vec<_> = sets.iter().map(|set| set.baseline.suite).collect();
    suites.dedup();
    let by_suite = suites.into_iter().map(|suite| {
        let label = format!("{} ({})", suite.name, suite.half.name());
        line(label, &|edit| edit.version.suite == suite)
    });
    let columns = [
        "Kind or crate",
        "Edits",
        "Only data differs",
        "Changed",
        "Unknown",
        "Same",
        "No answer",
    ];
    section(
        "Seeded edits",
        &columns,
        by_kind.into_iter().chain(by_suite),
    )
}

/// A Markdown section that lists the edits that were not called changed or have a flaw, and the
/// controls that were not called the same.
fn faults(all: &[Checked], controls: &[(&str, Outcome)]) -> String {
    let cells = |run: String, edit: String, outcome: &Outcome| {
        let answer = match &outcome.verdict {
            Err(reason) if outcome.explanation.code.is_none() => reason.clone(),
            _ => outcome.explanation.describe_code(),
        };
        vec![run, format!("`{}`", outcome.name), edit, answer]
    };
    let edits = all
        .iter()
        .filter(|it| it.code() != Some(Code::Changed) || it.flaw().is_some());
    let edits = edits.map(|it| {
        let Edit {
            kind,
            description,
            version,
            ..
        } = it.edit;
        let flaw = it
            .flaw()
            .map(|flaw| format!(" ({flaw})"))
            .unwrap_or_default();
        cells(
            version.name(),
            format!("{kind:?}: {description}{flaw}"),
            &it.compared.outcomes[0],
        )
    });
    let controls = controls
        .iter()
        .filter(|(_, it)| it.explanation.code != Some(Code::Same));
    let controls =
        controls.map(|(name, it)| cells((*name).to_owned(), "The control".to_owned(), it));
    let columns = ["Build", "Benchmark", "Edit", "Answer"];
    section(
        "Edits not called changed, and controls not called the same",
        &columns,
        edits.chain(controls),
    )
}
