//! Explains the signs and the verdicts that the tables of some runs contain.

use super::case_rows::CaseRows;
use super::cells::Uncertainty;
use crate::analysis::{Basis, RunResults};
use crate::model::Decision;

/// Returns one sentence for each sign or word that needs explaining, if the tables have it.
pub(super) fn key(runs: &[RunResults]) -> Vec<String> {
    let (mut has_range, mut has_count, mut has_same_code) = (false, false, false);
    let (mut has_inconclusive, mut has_incomparable, mut has_unpaired) = (false, false, false);
    let mut has_unchecked = false;
    // The largest threshold of a case that has an `equivalent` verdict.
    let mut threshold_pct = None;
    for run in runs {
        for case in &run.cases {
            for &(row, is_unchecked) in &CaseRows::shown(case).with_unchecked_ranking() {
                has_unchecked |= is_unchecked;
                match Uncertainty::of(row) {
                    Uncertainty::None => {}
                    Uncertainty::Range(_) => has_range = true,
                    Uncertainty::Samples(_) => has_count = true,
                }
                for comparison in [&row.vs_implementation, &row.vs_build] {
                    let Some(comparison) = comparison else {
                        continue;
                    };
                    has_same_code |= comparison.rests_on_code();
                    match comparison.decision {
                        _ if comparison.basis == Some(Basis::Unpaired) => has_unpaired = true,
                        Decision::Equivalent if comparison.rests_on_code() => {}
                        Decision::Equivalent => {
                            threshold_pct =
                                Some(case.threshold_pct.max(threshold_pct.unwrap_or(0.0)));
                        }
                        Decision::Inconclusive => has_inconclusive = true,
                        Decision::Incomparable => has_incomparable = true,
                        Decision::Faster | Decision::Slower => {}
                    }
                }
            }
        }
    }
    let equivalent = format!(
        "`equivalent` means that any difference is under {}%",
        threshold_pct.unwrap_or(0.0)
    );
    let mut sentences = Vec::new();
    for (is_used, sentence) in [
        (has_range, "`±` is the uncertainty of a figure in this run"),
        (
            has_count,
            "`n=` counts the samples of a figure that has too few to give its uncertainty",
        ),
        (threshold_pct.is_some(), &equivalent),
        (
            has_same_code,
            "`same code` means that both builds run the same machine code, and their times agree",
        ),
        (
            has_inconclusive,
            "`inconclusive` means too noisy to tell; a larger `--budget` narrows the range shown",
        ),
        (
            has_incomparable,
            "`incomparable` means that the two could not be measured doing the same work",
        ),
        (
            has_unchecked,
            "`unchecked` means that nothing checked whether the functions give the same result",
        ),
        (
            has_unpaired,
            "`unpaired` marks a rough comparison with a time that an earlier run stored",
        ),
    ] {
        if is_used {
            sentences.push(sentence.to_owned());
        }
    }
    sentences
}
