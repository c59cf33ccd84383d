//! Sums up the page in a few words, and says what was measured against what.

use super::latest::Latest;
use crate::analysis::MergedRuns;
use crate::report::answer::Group;
use crate::report::append::{Joined, push_unique, put};
use crate::report::gate::GateSummary;
use crate::report::html::markup::{self, Escaped, Prose, Timestamp, write_list};
use crate::report::summary::{HOW_TO_COMPARE, could_be_compared_later};
use crate::report::{baselines, units};

/// The overview shows this many baselines, and collapses the rest.
const MAX_SHOWN_BASELINES: usize = 2;

/// The page's first line, such as `2 slower, 1 faster, 1 failed`.
pub struct Headline {
    pub text: String,
    /// The same words, in which each count is a link to what it counts.
    pub(super) markup: String,
    /// The CSS class of the most serious thing that was found.
    pub(super) class: &'static str,
}

impl Headline {
    #[inline(never)]
    pub fn new(latest: &Latest<'_>) -> Self {
        let (merged, answer) = (latest.merged, &latest.answer);
        let count = |group| answer.group(group).len();
        // A failure from an older run counts, because nothing has shown that it is fixed.
        let failures: usize = merged.cases.iter().map(|case| case.failures.len()).sum();
        let uncleared = answer.items.iter().filter(|it| it.is_uncleared()).count();

        let (mut text, mut markup) = (Joined::new(", "), Joined::new(", "));
        let mut worst_class = (failures > 0).then_some("failed");
        #[rustfmt::skip]
        let parts = [
            (count(Group::ResultChanged), "with a different result", "changed", "result-changed"),
            (count(Group::Slower), "slower", "slower", "slower"),
            (count(Group::MoreMemory), "with more memory", "slower", "more-memory"),
            (count(Group::Faster), "faster", "faster", "faster"),
            (count(Group::LessMemory), "with less memory", "faster", "less-memory"),
            (failures, "failed", "failed", "failures"),
            (uncleared, "not cleared by the gate", "doubt", "gate"),
        ];
        for &(count, words, class, id) in &parts {
            if count > 0 {
                let count = units::count(count as f64);
                text.push(&format_args!("{count} {words}"));
                markup.push(&format_args!("<a href=#{id}>{count} {words}</a>"));
                if worst_class.is_none() || (worst_class == Some("faster") && class == "doubt") {
                    worst_class = Some(class);
                }
            }
        }
        if let Some(class) = worst_class {
            let (text, markup) = (text.text, markup.text);
            return Self {
                text,
                markup,
                class,
            };
        }

        let open = count(Group::Inconclusive) + count(Group::Incomparable);
        let (text, class) = if answer.items.is_empty() {
            ("Nothing was measured".to_owned(), "quiet")
        } else if !latest.has_baseline() {
            let benchmarks = units::counted(answer.items.len(), "benchmark");
            (format!("{benchmarks} measured"), "fine")
        } else if open == 0 {
            ("No change found".to_owned(), "fine")
        } else if count(Group::Unchanged) == 0 {
            ("No verdict".to_owned(), "inconclusive")
        } else {
            let open = units::count(open as f64);
            (
                format!("No change found, {open} without a verdict"),
                "inconclusive",
            )
        };
        let markup = text.clone();
        Self {
            text,
            markup,
            class,
        }
    }
}

/// Appends the lines under the headline: what was measured, the baselines, and the gate's outcome.
pub(super) fn write_circumstances(out: &mut String, latest: &Latest<'_>) {
    let merged = latest.merged;
    put!(out, "<p class=faint>{}</p>", subtitle(merged));
    if latest.has_baseline() {
        write_list(out, "plain", &baseline_items(merged), MAX_SHOWN_BASELINES);
    } else if latest.answer.items.iter().any(could_be_compared_later) {
        let advice = Prose(HOW_TO_COMPARE);
        put!(
            out,
            "<p>There is no earlier build to compare with. {advice}</p>"
        );
    }
    let mut gate = GateSummary::default();
    for item in &latest.answer.items {
        gate.add(item.run, item.case, item.row);
    }
    if gate.judged() > 0 {
        put!(
            out,
            "<p id=gate>The gate (<code>--fail-on-regression</code>) {}.</p>",
            gate.findings()
        );
    }
}

/// Says how much was measured, on which commit, when, and on which CPU.
fn subtitle(merged: &MergedRuns<'_>) -> String {
    let (mut total, mut older) = (0, 0usize);
    for entry in merged.entries() {
        total += 1;
        older += usize::from(entry.source.is_older);
    }
    let mut parts = Joined::new(" · ");
    parts.push(&units::counted(total, "benchmark"));
    if older > 0 {
        let older = units::count(older as f64);
        put!(&mut parts.text, ", {older} of them from older runs");
    }
    if let Some(newest) = merged.sources.first()
        && let Some(environment) = &newest.run.environment
    {
        parts.push_some(markup::commit(&environment.provenance).as_deref());
        if let Some(timestamp) = &environment.provenance.timestamp {
            parts.push(&Timestamp(timestamp));
        }
        if let Some(cpu) = &environment.performance.cpu {
            parts.push(&Escaped(cpu));
        }
    }
    parts.text
}

/// Returns an `<li>` element for each distinct baseline of the latest runs.
fn baseline_items(merged: &MergedRuns<'_>) -> Vec<String> {
    let (mut items, mut listed) = (Vec::new(), Vec::new());
    for source in &merged.sources {
        let Some(start) = source.run.start.as_ref().filter(|_| !source.is_older) else {
            continue;
        };
        for (index, baseline) in baselines::describe(start).iter().enumerate() {
            let mut differences = String::new();
            markup::write_build_differences(&mut differences, &baseline.differences);
            // The title cannot tell baselines apart, because it has an age that grows between runs.
            let (name, origin) = (
                baselines::build_name(start, index + 1),
                &start.builds[index + 1].provenance,
            );
            let identity = format!("{name} {:?} {differences}", origin.revision);
            if push_unique(&mut listed, identity) {
                let title = Escaped(&baseline.title);
                items.push(format!(
                    "<li>Compared with the baseline build <b>{title}</b>{differences}</li>"
                ));
            }
        }
    }
    items
}
