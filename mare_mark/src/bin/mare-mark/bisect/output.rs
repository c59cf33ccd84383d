//! Prints what a bisection found for one benchmark.

use super::search::Change;
use crate::builds::{BenchTarget, Revision};
use mare_mark::__command::{Style, plain};
use mare_mark::analysis::Cause;
use serde::Serialize;

/// The most commits that are listed for one part of a change.
const MAX_LISTED_COMMITS: usize = 10;

/// A part of a change, with the commit that made it.
pub(super) struct Culprit {
    /// The commit. There are several, oldest first, if the search could not narrow it down to one.
    pub commits: Vec<Revision>,
    pub change: Change,
    /// Whether those several each change too little to be seen. Otherwise they cannot be measured.
    pub is_gradual: bool,
}

#[derive(Serialize)]
struct Line<'l> {
    r#type: &'static str,
    name: &'l str,
    commit: &'l str,
    delta_pct: Option<f64>,
    low_pct: Option<f64>,
    high_pct: Option<f64>,
    package: &'l str,
    target: &'l str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<&'l str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    causes: &'l [Cause],
}

pub(super) fn json(target: &BenchTarget, name: &str, culprits: &[Culprit]) -> String {
    let mut text = String::new();
    for Culprit {
        commits, change, ..
    } in culprits
    {
        let hashes: Vec<&str> = commits.iter().map(|it| it.commit.as_str()).collect();
        let line = Line {
            r#type: "bisection",
            name,
            commit: hashes.last().copied().unwrap_or_default(),
            delta_pct: change.comparison.delta_pct,
            low_pct: change.comparison.low_pct,
            high_pct: change.comparison.high_pct,
            package: &target.package,
            target: &target.name,
            candidates: if hashes.len() > 1 { hashes } else { Vec::new() },
            causes: &change.comparison.causes,
        };
        text += &serde_json::to_string(&line).expect("it has only text and numbers");
        text.push('\n');
    }
    text
}

/// Describes the `whole` change of a benchmark between the two ends, and then each of its parts.
pub(super) fn text(
    name: &str,
    [good, bad]: [&Revision; 2],
    whole: &Change,
    culprits: &[Culprit],
    color: bool,
) -> String {
    let heading = format!(
        "{name} is {} in {} than in {}",
        amount(whole),
        bad.name,
        good.name
    );
    let mut text = format!("\n{}\n", Style::Strong.paint(&plain(&heading), color));
    let describe = |it: &Revision| format!("{:.9} {}", it.commit, it.subject);
    for Culprit {
        commits,
        change,
        is_gradual,
    } in culprits
    {
        let (amount, count) = (amount(change), commits.len());
        let mut lines = vec![match &commits[..] {
            [commit] => format!("{amount} since {}", describe(commit)),
            _ if *is_gradual => format!(
                "{amount} over these {count} commits, in steps that are too small to tell apart:"
            ),
            _ => format!(
                "{amount} since one of these {count} commits, of which only the last can be measured:"
            ),
        }];
        if count > 1 {
            let listed = commits.iter().take(MAX_LISTED_COMMITS);
            lines.extend(listed.map(|it| format!("  {}", describe(it))));
        }
        if count > MAX_LISTED_COMMITS {
            let (more, last) = (count - MAX_LISTED_COMMITS, &commits[count - 1].commit);
            lines.push(format!("  and {more} more, up to {last:.9}"));
        }
        lines.extend(change.sentences.iter().map(|it| format!("  {it}")));
        for line in lines {
            text += &format!("  {}\n", plain(&line));
        }
    }
    text
}

/// Describes the size of a change, as in `5.1% slower`.
fn amount(change: &Change) -> String {
    let pct = change.comparison.delta_pct.unwrap_or(0.0);
    let direction = if pct < 0.0 { "faster" } else { "slower" };
    format!("{:.1}% {direction}", pct.abs())
}
