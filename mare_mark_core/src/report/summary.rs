//! Puts the answer to "what changed, by how much, and why?" into words. The terminal ends with
//! these words, and Markdown starts with them.

use super::answer::{Answer, Group, Item};
use super::append::{Joined, put};
use super::cells::Notation;
use super::explain_command::explain_command;
use super::notes::some_names;
use super::style::{Cell, Style};
use super::suites::{AmbiguousNames, suite};
use super::{cells, changes, units};
use crate::analysis::{Basis, Comparison, GateOutcome, RunResults};
use crate::model::{Decision, NoticeKind};

const MEASURE_LONGER: &str = "pass a larger `--budget` (the seconds for each benchmark), or use a \
                              quieter machine";
pub(super) const HOW_TO_COMPARE: &str = "To see what an edit changes, run `cargo bench` again after it, or \
                              `mare-mark compare HEAD`.";

/// The answer for whole runs, in the order in which it is shown. The failures go between `changes`
/// and `others`.
pub(super) struct Summary {
    /// One line, such as `24 benchmarks, compared with main: 2 slower, 1 failed`.
    pub headline: String,
    pub changes: Vec<Change>,
    /// What became of the benchmarks that neither changed nor failed. Each entry is a count with a
    /// few names, and the reason or the remedy if there is one.
    pub others: Vec<(String, Option<String>)>,
    /// A sentence that says what to run next.
    pub next_step: Option<String>,
}

/// A benchmark whose result, time or memory changed.
pub(super) struct Change {
    /// The kind of change, such as `slower`.
    pub label: Cell,
    pub name: String,
    /// The change in time, its interval, and both times. They are empty if the time did not change.
    pub percentage: String,
    pub interval: String,
    pub times: String,
    /// The cause, and whatever else is known about the change.
    pub sentences: Vec<String>,
}

impl Summary {
    pub fn of(runs: &[RunResults]) -> Self {
        let (answer, names) = (Answer::of(runs), AmbiguousNames::among(runs));
        let baseline = baseline_name(&answer);
        let (mut changes, mut next_step) = (Vec::new(), None);
        for item in answer.changes() {
            let change = Change::of(item, names.qualify(suite(item.run), &item.row.name));
            if next_step.is_none() && !change.times.is_empty() && item.run.explanation.is_none() {
                let name_target = change.name != item.row.name;
                next_step = explain_command(item.run, item.case, item.row, name_target)
                    .map(|command| format!("To see which source lines differ, run `{command}`."));
            }
            changes.push(change);
        }
        if baseline.is_none() && answer.items.iter().any(could_be_compared_later) {
            next_step = Some(HOW_TO_COMPARE.to_owned());
        }
        Self {
            headline: headline(&answer, baseline),
            changes,
            others: others(runs, &answer, &names, baseline.is_some()),
            next_step,
        }
    }
}

impl Change {
    fn of(item: &Item<'_>, name: String) -> Self {
        let (label, style) = match item.group {
            Group::ResultChanged => ("RESULT CHANGED", Style::Alarm),
            _ if item.gate == Some(GateOutcome::Regression) => ("REGRESSION", Style::Alarm),
            Group::Slower => ("slower", Style::Bad),
            Group::MoreMemory => ("more memory", Style::Bad),
            Group::Faster => ("faster", Style::Good),
            _ => ("less memory", Style::Good),
        };
        let mut change = Self {
            label: Cell::new(label, style),
            name,
            percentage: String::new(),
            interval: String::new(),
            times: String::new(),
            sentences: changes::sentences(item.row),
        };
        let Some(comparison) = &item.row.vs_build else {
            return change;
        };
        if matches!(comparison.decision, Decision::Slower | Decision::Faster) {
            change.percentage = cells::vs_build(item.row).number.text;
            change.interval = cells::interval(comparison, Notation::Percent).unwrap_or_default();
            change.times = cells::before_and_after(item.row);
        }
        if comparison.result_changed {
            let sentence = "this build and the baseline give different results for the same input";
            change.sentences.insert(0, sentence.to_owned());
        }
        if item.is_uncleared() {
            let sentence = format!("the gate could not rule out a regression: {MEASURE_LONGER}");
            change.sentences.push(sentence);
        }
        change
    }
}

/// What the benchmarks were compared with, if any of them has a baseline.
fn baseline_name<'r>(answer: &Answer<'r>) -> Option<&'r str> {
    let mut name = None;
    for item in &answer.items {
        if let Some(comparison) = &item.row.vs_build {
            let label = comparison.baseline.as_deref().unwrap_or("the baseline");
            if *name.get_or_insert(label) != label {
                return Some("their baselines");
            }
        }
    }
    name.map(|it| match it {
        "previous" => "the previous build",
        label => label,
    })
}

/// Whether a benchmark has a time, but no baseline. A tuned case never has a baseline.
fn lacks_baseline(item: &Item<'_>) -> bool {
    item.group == Group::NotCompared && item.row.time_ns.is_some() && !item.case.plan.tuned
}

/// Whether a benchmark without a baseline would have one in a run of the next build.
pub(super) fn could_be_compared_later(item: &Item<'_>) -> bool {
    let mut notices = item.run.notices.iter();
    lacks_baseline(item)
        && item.run.explanation.is_none()
        && item.run.build(0).is_some_and(|build| build.optimized)
        && !notices.any(|notice| notice.kind == NoticeKind::SingleProcess)
}

fn headline(answer: &Answer<'_>, baseline: Option<&str>) -> String {
    let mut text = units::counted(answer.items.len(), "benchmark");
    match baseline {
        Some(baseline) => put!(&mut text, ", compared with {baseline}"),
        None if answer.items.iter().any(lacks_baseline) => {
            put!(&mut text, ", with no earlier build to compare with");
        }
        None => {}
    }
    let mut counts = Joined::new(", ");
    for (group, words) in [
        (Group::ResultChanged, "with a different result"),
        (Group::Slower, "slower"),
        (Group::MoreMemory, "with more memory"),
        (Group::Faster, "faster"),
        (Group::LessMemory, "with less memory"),
        (Group::Failed, "failed"),
    ] {
        if let count @ 1.. = answer.group(group).len() {
            counts.push(&format_args!("{count} {words}"));
        }
    }
    if !counts.is_empty() {
        put!(&mut text, ": {counts}");
    } else if !answer.group(Group::Unchanged).is_empty() {
        put!(&mut text, ": no change found");
    } else if baseline.is_some() {
        put!(&mut text, ": no verdict");
    }
    if let Some(mean_pct) = mean_change(answer) {
        put!(&mut text, " (geometric mean {})", units::change(mean_pct));
    }
    text
}

/// The geometric mean of the changes in time, if several were measured and one of them is real. A
/// verdict that rests on the code counts as no change.
fn mean_change(answer: &Answer<'_>) -> Option<f64> {
    let (mut log_ratio_sum, mut count, mut has_change) = (0.0, 0usize, false);
    for item in &answer.items {
        if let Some(comparison) = &item.row.vs_build
            && let Some(delta_pct) = comparison.delta_pct
            && comparison.basis != Some(Basis::Unpaired)
            && item.row.amount.is_none()
        {
            count += 1;
            has_change |= matches!(comparison.decision, Decision::Slower | Decision::Faster);
            if !comparison.rests_on_code() {
                // A change of -100% would have an infinite logarithm.
                log_ratio_sum += (delta_pct / 100.0).max(-1.0 + 1e-12).ln_1p();
            }
        }
    }
    (has_change && count > 1).then(|| (log_ratio_sum / count as f64).exp_m1() * 100.0)
}

/// The benchmarks that lack a verdict for one reason.
struct WithoutVerdict<'r> {
    /// What became of them, such as `could not be compared`.
    state: &'static str,
    is_uncleared: bool,
    /// The reason or the remedy.
    detail: Option<&'r str>,
    names: Vec<String>,
}

/// Returns [`Summary::others`]. Benchmarks that lack a verdict for the same reason share an entry.
fn others<'r>(
    runs: &[RunResults],
    answer: &Answer<'r>,
    names: &AmbiguousNames,
    has_baseline: bool,
) -> Vec<(String, Option<String>)> {
    let mut entries: Vec<WithoutVerdict<'r>> = Vec::new();
    let mut add = |state, is_uncleared, detail, name| {
        let key = (state, is_uncleared, detail);
        match (entries.iter_mut()).find(|it| (it.state, it.is_uncleared, it.detail) == key) {
            Some(entry) => entry.names.push(name),
            None => entries.push(WithoutVerdict {
                state,
                is_uncleared,
                detail,
                names: vec![name],
            }),
        }
    };
    for item in &answer.items {
        let name = || names.qualify(suite(item.run), &item.row.name);
        let is_uncleared = item.is_uncleared();
        match (item.group, &item.row.vs_build) {
            (Group::Inconclusive, Some(comparison)) => {
                let name = with_interval(name(), comparison);
                add(
                    "too noisy to tell",
                    is_uncleared,
                    Some(MEASURE_LONGER),
                    name,
                );
            }
            (Group::Incomparable, Some(comparison)) => {
                let reason = comparison.reason.as_deref().unwrap_or("no reason is known");
                add("could not be compared", is_uncleared, Some(reason), name());
            }
            _ if has_baseline && lacks_baseline(item) => add("new", false, None, name()),
            _ => {}
        }
    }
    for run in runs {
        for notice in &run.notices {
            // The message of such a notice is the name of the removed benchmark.
            if notice.kind == NoticeKind::Removed {
                add("removed", false, None, notice.message.clone());
            }
        }
    }

    let mut others = Vec::new();
    for entry in &entries {
        let mut text = format!("{} {}", entry.names.len(), entry.state);
        if entry.is_uncleared {
            put!(&mut text, ", and not cleared by the gate");
        }
        put!(&mut text, ": {}", some_names(&entry.names));
        others.push((text, entry.detail.map(str::to_owned)));
    }
    if let count @ 1.. = answer.group(Group::Unchanged).len() {
        others.push((format!("{count} unchanged"), None));
    }
    others
}

fn with_interval(mut name: String, comparison: &Comparison) -> String {
    if let Some(interval) = cells::interval(comparison, Notation::Percent) {
        put!(&mut name, " ({interval})");
    }
    name
}
