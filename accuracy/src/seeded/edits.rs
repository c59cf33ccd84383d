//! Plans the edits that change what a benchmark runs.

use super::plants::Pattern;
use super::probe::{self, Reached};
use super::random::Random;
use super::subjects::{Change, Kind, OwnEdit, Subject};
use super::version::Version;
use crate::builds::DEAD_CODE;
use crate::builds::editable::{Patch, published_text};
use crate::context::Context;
use crate::error::Result;

/// Edits to one crate that share a baseline, which holds the plants of them all.
pub struct EditSet {
    pub subject: &'static Subject,
    pub baseline: Version,
    /// The baseline with a function that never runs. Unless mare_mark calls this `same`, it takes
    /// nothing to avoid that answer for the edits.
    pub control: Version,
    pub edits: Vec<Edit>,
}

pub struct Edit {
    pub kind: Kind,
    pub description: String,
    /// Whether it must leave every instruction as it is.
    pub is_data: bool,
    /// A benchmark that runs what is edited.
    pub benchmark: &'static str,
    /// The baseline with this one edit.
    pub version: Version,
}

/// An [`Edit`] whose baseline is not yet known.
struct Draft {
    kind: Kind,
    description: String,
    is_data: bool,
    benchmark: &'static str,
    /// What the baseline needs for it.
    plant: Option<Patch>,
    edit: Patch,
}

/// The edits to the chosen subjects. A lower `--repeat` takes the first edits of the same sets, and
/// a higher one adds sets.
pub fn plan(cx: &Context) -> Result<Vec<EditSet>> {
    let mut sets = Vec::new();
    for subject in Subject::chosen(cx) {
        let (mut left, mut seed) = (cx.repetitions(subject.edits), cx.options.first_seed);
        while left > 0 {
            let mut set = plan_set(cx, subject, seed)?;
            set.edits.truncate(left);
            left -= set.edits.len();
            seed = seed.wrapping_add(1);
            sets.push(set);
        }
    }
    Ok(sets)
}

fn plan_set(cx: &Context, subject: &'static Subject, seed: u64) -> Result<EditSet> {
    let (suite, reached) = (subject.suite(), probe::load(cx, subject)?);
    let mut random = Random::new(seed, subject.name);
    let first_pattern = random.below(1_000);
    let mut drafts = Vec::new();
    for index in 0..subject.edits {
        let (kind, turn) = (Kind::ALL[index % Kind::ALL.len()], index / Kind::ALL.len());
        let mut own_edits = subject.own_edits.iter().filter(|it| it.kind == kind);
        drafts.push(match own_edits.nth(turn) {
            Some(edit) => draft_own(cx, subject, edit, &reached, &mut random)?,
            None => draft_plant(subject, kind, first_pattern + turn, &reached, &mut random)?,
        });
    }

    let published = Version::with_module(cx, suite, "")?;
    let with_edit = |edited: Option<usize>| {
        published.and(drafts.iter().enumerate().filter_map(|(index, draft)| {
            if edited == Some(index) {
                Some(draft.edit.clone())
            } else {
                draft.plant.clone()
            }
        }))
    };
    let edit = |(index, draft): (usize, &Draft)| Edit {
        kind: draft.kind,
        description: draft.description.clone(),
        is_data: draft.is_data,
        benchmark: draft.benchmark,
        version: with_edit(Some(index)),
    };
    let dead_code = Patch::append(cx, suite, &suite.bench_file(), DEAD_CODE)?;
    Ok(EditSet {
        subject,
        baseline: with_edit(None),
        control: with_edit(None).and([dead_code]),
        edits: drafts.iter().enumerate().map(edit).collect(),
    })
}

/// Puts a plant at any site that runs. Consecutive values of `turn` go through the patterns.
fn draft_plant(
    subject: &Subject,
    kind: Kind,
    turn: usize,
    reached: &[Reached],
    random: &mut Random,
) -> Result<Draft> {
    let suitable = reached
        .iter()
        .filter(|it| (it.calls == 0) == (kind == Kind::Setup));
    let at = random
        .pick(suitable)
        .ok_or(format!("{} has no site for {kind:?}", subject.name))?;
    let patterns = Pattern::of_kind(kind);
    let pattern = patterns[turn % patterns.len()];
    let insert = |text| Patch::insert(&at.site.file, at.site.body.start, text);
    let [plant, edit] = pattern.fill(random).map(insert);
    Ok(Draft {
        kind,
        description: format!("{}, planted in {}", pattern.description, at.site),
        is_data: pattern.is_data,
        benchmark: at.benchmark(subject).name,
        plant: Some(plant),
        edit,
    })
}

fn draft_own(
    cx: &Context,
    subject: &Subject,
    edit: &OwnEdit,
    reached: &[Reached],
    random: &mut Random,
) -> Result<Draft> {
    let &OwnEdit {
        kind,
        file,
        after,
        function,
        benchmark,
        ..
    } = edit;
    let runs =
        |it: &Reached| it.site.function == function && it.benchmark(subject).name == benchmark;
    if !reached.iter().any(runs) {
        return Err(format!(
            "`{benchmark}` of {} does not run `{function}`",
            subject.name
        )
        .into());
    }
    let source = published_text(cx, subject.suite(), file)?;
    let find = |from: usize, text: &str| {
        let found = source[from..].find(text).map(|offset| from + offset);
        found.ok_or(format!("{file} of {} has no `{text}`", subject.name))
    };
    let start = find(0, after)? + after.len();
    let (range, text) = match edit.change {
        Change::Replace(old, new) => {
            let at = find(start, old)?;
            (at..at + old.len(), new.to_owned())
        }
        Change::Digit => {
            let (value, bytes) = (find(start, "=")?, source.as_bytes());
            let digits = (value..find(value, ";")?).filter(|&at| matches!(bytes[at], b'1'..=b'9'));
            let at = random
                .pick(digits)
                .ok_or(format!("`{after}` has no digit"))?;
            (at..at + 1, char::from(bytes[at] - 1).to_string())
        }
    };
    let (line, old) = (source[..range.end].lines().count(), &source[range.clone()]);
    Ok(Draft {
        kind,
        description: format!("`{old}` to `{text}` after `{after}`, at {file}:{line}"),
        is_data: kind == Kind::Table,
        benchmark,
        plant: None,
        edit: Patch {
            file: file.to_owned(),
            range,
            text,
        },
    })
}
