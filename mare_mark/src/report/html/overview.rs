//! The top of the page: what failed, what changed, and which implementation wins where.

use super::badges::{self, badge};
use super::markup::{Prose, Text, brief, list, moment, put};
use crate::analysis::{Entry, MergedCase, MergedRuns, RunResults, ScaleWinner, winners_by_scale};
use crate::model::{CompactSort, Decision, NoticeKind, ValidationFailure};
use crate::report::{baselines, failure, units};

/// How many items a list shows before it folds the rest away.
const MAX_ITEMS: usize = 6;

/// An entry, and the place of its case in the page.
type Placed<'m> = (usize, &'m Entry<'m>);

/// The benchmarks of the latest pass, by what their comparison with a baseline found.
#[derive(Default)]
pub(super) struct Overview<'m> {
    failures: usize,
    changed: Vec<Placed<'m>>,
    slower: Vec<Placed<'m>>,
    faster: Vec<Placed<'m>>,
    equivalent: usize,
    inconclusive: usize,
    incomparable: usize,
}

impl<'m> Overview<'m> {
    pub fn new(merged: &'m MergedRuns<'m>) -> Self {
        let mut overview = Self::default();
        for (place, case) in merged.cases.iter().enumerate() {
            overview.failures += case.failures.len();
            for entry in case
                .rows
                .iter()
                .map(|row| &row.latest)
                .filter(|entry| !entry.source.is_older)
            {
                let Some(comparison) = &entry.result.vs_build else {
                    continue;
                };
                if comparison.result_changed {
                    overview.changed.push((place, entry));
                }
                match comparison.decision {
                    Decision::Slower => overview.slower.push((place, entry)),
                    Decision::Faster if comparison.result_changed => {}
                    Decision::Faster => overview.faster.push((place, entry)),
                    Decision::Equivalent => overview.equivalent += 1,
                    Decision::Inconclusive => overview.inconclusive += 1,
                    Decision::Incomparable => overview.incomparable += 1,
                }
            }
        }
        let size = |(_, entry): &Placed<'_>| {
            entry
                .result
                .vs_build
                .as_ref()
                .and_then(|vs| vs.delta_pct)
                .unwrap_or(0.0)
                .abs()
        };
        for changes in [&mut overview.slower, &mut overview.faster] {
            changes.compact_sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        overview
    }

    /// The page in a few words, and the class that colours them.
    pub fn headline(&self, merged: &MergedRuns<'_>) -> (String, &'static str) {
        let counts = [
            (self.failures, "failure", "failed"),
            (self.changed.len(), "changed result", "changed"),
            (self.slower.len(), "regression", "slower"),
            (self.faster.len(), "improvement", "faster"),
        ];
        let found: Vec<_> = counts
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .collect();
        let words: Vec<String> = found
            .iter()
            .map(|(count, noun, _)| units::counted(*count, noun))
            .collect();
        match found.first() {
            Some((.., class)) => (words.join(", "), class),
            None if merged.cases.is_empty() => ("Nothing was measured".to_owned(), "quiet"),
            None if self.equivalent > 0 => ("No failures, and no change found".to_owned(), "fine"),
            None => ("No failures".to_owned(), "fine"),
        }
    }

    pub fn write(&self, out: &mut String, merged: &MergedRuns<'_>) {
        let (headline, class) = self.headline(merged);
        put!(
            out,
            "<section id=overview><h1 class={class}>{headline}</h1><p class=faint>{}</p>",
            context(merged)
        );
        alerts(out, merged);
        let (mut changes, mut winners) = (String::new(), String::new());
        card(out, "Failed", "failed", &failure_items(merged));
        let changed: Vec<String> = self
            .changed
            .iter()
            .map(|placed| changed_result_item(merged, placed))
            .collect();
        card(
            out,
            "Same input, but a different result from the baseline build's",
            "changed",
            &changed,
        );
        self.tiles(out, merged);
        for (title, class, entries) in [
            ("Slower", "slower", &self.slower),
            ("Faster", "faster", &self.faster),
        ] {
            let items: Vec<String> = entries
                .iter()
                .map(|placed| change_item(merged, placed))
                .collect();
            card(
                &mut changes,
                &format!("{title} than the baseline build"),
                class,
                &items,
            );
        }
        card(
            &mut changes,
            "Added and removed",
            "quiet",
            &added_and_removed(merged),
        );
        let items: Vec<String> = merged
            .cases
            .iter()
            .enumerate()
            .filter_map(|case| winner_item(merged, case))
            .collect();
        card(
            &mut winners,
            "Which implementation wins where",
            "winners",
            &items,
        );
        put!(out, "<div class=columns>");
        for column in [changes, winners]
            .iter()
            .filter(|column| !column.is_empty())
        {
            put!(out, "<div>{column}</div>");
        }
        put!(out, "</div></section>");
    }

    fn tiles(&self, out: &mut String, merged: &MergedRuns<'_>) {
        let tiles = [
            (self.slower.len(), "slower"),
            (self.faster.len(), "faster"),
            (self.equivalent, "equivalent"),
            (self.inconclusive, "inconclusive"),
            (self.incomparable, "incomparable"),
        ];
        if tiles.iter().all(|(count, _)| *count == 0) {
            return;
        }
        put!(out, "<div class=\"card baseline\"><div class=tiles>");
        for (count, word) in tiles
            .into_iter()
            .filter(|(count, word)| *count > 0 || *word != "incomparable")
        {
            let class = if count == 0 { "none" } else { word };
            put!(
                out,
                "<a class=\"tile {class}\" href=#benchmarks data-show={word}><b>{count}</b> {word}</a>"
            );
        }
        put!(out, "</div><div>");
        let mut items = Vec::new();
        for source in merged.sources.iter().filter(|source| !source.is_older) {
            for (origin, differences) in source.run.start.iter().flat_map(baselines::describe) {
                let mut item = format!("<li><span class=faint>Baseline</span> {}", Text(&origin));
                differences
                    .iter()
                    .for_each(|text| put!(&mut item, "<p class=caution>{}</p>", Prose(text)));
                item += "</li>";
                if !items.contains(&item) {
                    items.push(item);
                }
            }
        }
        list(out, "plain", &items, 2);
        put!(out, "</div></div>");
    }
}

/// How much was measured, on which commit, when and where.
fn context(merged: &MergedRuns<'_>) -> String {
    let (all, older) = (
        merged.entries().count(),
        merged
            .entries()
            .filter(|entry| entry.source.is_older)
            .count(),
    );
    let mut parts = vec![format!(
        "{} in {}",
        units::counted(all, "benchmark"),
        units::counted(merged.cases.len(), "case")
    )];
    if older > 0 {
        parts[0] += &format!(", {} from older runs", units::count(older as f64));
    }
    if let Some(environment) = merged
        .sources
        .first()
        .and_then(|source| source.run.environment.as_ref())
    {
        parts.extend(super::runs::commit(&environment.provenance));
        parts.extend(environment.provenance.timestamp.as_deref().map(moment));
        parts.extend(
            environment
                .performance
                .cpu
                .as_deref()
                .map(|cpu| Text(cpu).to_string()),
        );
    }
    parts.join(" · ")
}

/// What casts doubt on a whole run.
fn alerts(out: &mut String, merged: &MergedRuns<'_>) {
    let mut alerts: Vec<(&str, &str, Vec<String>)> = Vec::new();
    for run in merged.sources.iter().map(|source| source.run) {
        let notices = run
            .notices
            .iter()
            .filter(|notice| !matches!(notice.kind, NoticeKind::Added | NoticeKind::Removed));
        let notices = notices.map(|notice| {
            let class = if notice.kind == NoticeKind::Unoptimized {
                "alarm"
            } else {
                "caution"
            };
            (class, notice.message.as_str(), notice.case.as_deref())
        });
        let unfinished = (!run.complete).then_some((
            "caution",
            "the run did not finish, so results may be missing",
            None,
        ));
        for (class, message, case) in notices.chain(unfinished) {
            let at = alerts
                .iter()
                .position(|held| held.1 == message)
                .unwrap_or(alerts.len());
            if at == alerts.len() {
                alerts.push((class, message, Vec::new()));
            }
            let subject = case.map_or_else(|| run.suite().to_string(), str::to_owned);
            if !subject.is_empty() && !alerts[at].2.contains(&subject) {
                alerts[at].2.push(subject);
            }
        }
    }
    alerts.compact_sort_by_key(|(class, ..)| *class);
    let item = |(class, message, subjects): &(&str, &str, Vec<String>)| {
        format!(
            "<li class={class}>{} <span class=faint>{}</span></li>",
            Prose(message),
            Text(&brief(&subjects.join(", "), 120))
        )
    };
    list(
        out,
        "alerts",
        &alerts.iter().map(item).collect::<Vec<_>>(),
        3,
    );
}

fn card(out: &mut String, title: &str, class: &str, items: &[String]) {
    if !items.is_empty() {
        put!(out, "<div class=\"card list {class}\"><h2>{title}</h2>");
        list(out, "items", items, MAX_ITEMS);
        put!(out, "</div>");
    }
}

/// The bench target, where the page has several.
pub(super) fn suite_tag(merged: &MergedRuns<'_>, run: &RunResults) -> String {
    let ends = merged.cases.first().zip(merged.cases.last());
    let has_several =
        ends.is_some_and(|(first, last)| first.source.run.suite() != last.source.run.suite());
    if has_several {
        format!(
            " <span class=suite>{}</span>",
            Text(&run.suite().to_string())
        )
    } else {
        String::new()
    }
}

fn failure_items(merged: &MergedRuns<'_>) -> Vec<String> {
    let gist = |failure: &ValidationFailure| {
        let code = |text: &str| format!("<code>{}</code>", Text(&brief(text, 48)));
        let found = &failure.validation;
        let what = match found.expected.as_ref().zip(found.actual.as_ref()) {
            Some((other, own)) if failure::is_tie(found) => {
                format!("got {}, and the other {}", code(own), code(other))
            }
            Some((expected, actual)) => {
                format!("expected {}, got {}", code(expected), code(actual))
            }
            None => Prose(&brief(found.reason.as_deref().unwrap_or_default(), 140)).to_string(),
        };
        let input = failure
            .minimal_input
            .as_ref()
            .map(|input| format!("for {}", code(input)));
        input
            .into_iter()
            .chain(Some(what).filter(|what| !what.is_empty()))
            .collect::<Vec<_>>()
            .join(": ")
    };
    let failures = merged
        .cases
        .iter()
        .flat_map(|case| &case.failures)
        .enumerate();
    let items = failures.map(|(place, (source, failure))| {
        format!(
            "<li><span><a href=#failure-{place}>{}</a>{}{}</span><b class=what>{}</b><small>{}</small></li>",
            Text(&failure::failure_name(failure)),
            suite_tag(merged, source.run),
            badges::older(*source),
            Prose(&failure::headline(&failure.validation)),
            gist(failure),
        )
    });
    items.collect()
}

fn changed_result_item(merged: &MergedRuns<'_>, (place, entry): &Placed<'_>) -> String {
    let (name, suite) = (
        Text(&entry.result.name),
        suite_tag(merged, entry.source.run),
    );
    let change = entry
        .result
        .vs_build
        .as_ref()
        .and_then(|vs| vs.delta_pct)
        .map(|pct| format!("time {}", units::change(pct)));
    format!(
        "<li><span><a href=#case-{place}>{name}</a>{suite}</span><span class=faint>{}</span></li>",
        change.unwrap_or_default()
    )
}

fn change_item(merged: &MergedRuns<'_>, (place, entry): &Placed<'_>) -> String {
    let (result, run) = (entry.result, entry.source.run);
    let Some(comparison) = &result.vs_build else {
        return String::new();
    };
    let gate = run
        .start
        .as_ref()
        .and_then(|start| start.protocol.gate_pct)
        .filter(|pct| comparison.is_regression(*pct));
    format!(
        "<li><span><a href=#case-{place}>{}</a>{} {}</span><b class=what>{}</b><small>now {}</small><small class=end>{}</small></li>",
        Text(&result.name),
        suite_tag(merged, run),
        gate.map(|_| badge("failed", "fails the gate"))
            .unwrap_or_default(),
        comparison.delta_pct.map(units::change).unwrap_or_default(),
        result
            .time_ns
            .map(|time| units::time(time.estimate))
            .unwrap_or_default(),
        badges::interval(comparison, units::change),
    )
}

fn added_and_removed(merged: &MergedRuns<'_>) -> Vec<String> {
    let item = |name: &str, what| {
        format!(
            "<li><span>{}</span><span class=faint>{what}</span></li>",
            Text(name)
        )
    };
    let is_added = |entry: &&Entry<'_>| {
        !entry.source.is_older
            && entry
                .result
                .warnings
                .iter()
                .any(|warning| warning.kind == NoticeKind::Added)
    };
    let added = merged
        .entries()
        .filter(is_added)
        .map(|entry| item(&entry.result.name, "added"));
    added
        .chain(merged.removed.iter().map(|name| item(name, "removed")))
        .collect()
}

fn winner_item(merged: &MergedRuns<'_>, (place, case): (usize, &MergedCase<'_>)) -> Option<String> {
    let contests = Some(winners_by_scale(case)).filter(|contests| !contests.is_empty())?;
    let (name, suite) = (
        Text(&case.latest.plan.id),
        suite_tag(merged, case.source.run),
    );
    let mut item = format!(
        "<li><span><a href=#case-{place}>{name}</a>{suite}{}</span><span class=spans>",
        badges::older(case.source)
    );
    for span in contests.chunk_by(|a, b| (a.winner, a.is_verified) == (b.winner, b.is_verified)) {
        put!(&mut item, "{}", winner_span(span));
    }
    Some(item + "</span></li>")
}

/// Consecutive scales with the same outcome.
fn winner_span(span: &[ScaleWinner<'_>]) -> String {
    let (first, last) = (span[0], span[span.len() - 1]);
    // Nothing lies between two words.
    let is_number = |contest: &ScaleWinner<'_>| {
        contest
            .scale
            .is_some_and(|scale| scale.parse::<f64>().is_ok())
    };
    let scales = match (first.scale.map(Text), last.scale.map(Text), span.len()) {
        (Some(only), _, 1) => format!("at {only}"),
        (Some(from), Some(to), 2) => format!("at {from} and {to}"),
        (Some(from), Some(to), _) if span.iter().all(is_number) => format!("from {from} to {to}"),
        (Some(one), _, count) => format!("at {one} and {} others", count - 1),
        _ => String::new(),
    };
    let Some(winner) = first.winner.map(Text) else {
        return format!("<span class=tie><b>no clear winner</b> <small>{scales}</small></span>");
    };
    let margin = span
        .iter()
        .map(|contest| contest.margin)
        .fold(1.0, f64::max);
    let (class, doubt) = if first.is_verified {
        ("win", "")
    } else {
        ("unverified", " · unchecked")
    };
    let by = format!(
        "{}{} as fast",
        if span.len() > 1 { "up to " } else { "" },
        units::ratio(margin)
    );
    let words = if scales.is_empty() {
        by
    } else {
        format!("{scales} · {by}")
    };
    format!("<span class={class}><b>{winner}</b> <small>{words}{doubt}</small></span>")
}
