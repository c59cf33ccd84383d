//! Writes the `mare-mark explain` command that profiles a benchmark beside the same baseline.

use super::escape::shell_words;
use crate::analysis::{BenchmarkResult, CaseResults, RunResults};
use crate::model::{Code, Provenance};

/// Returns the command for `row`, or `None` if `explain` could not repeat its comparison. With
/// `name_target`, the command also selects the package and the bench target.
pub(super) fn explain_command(
    run: &RunResults,
    case: &CaseResults,
    row: &BenchmarkResult,
    name_target: bool,
) -> Option<String> {
    let (start, baseline) = (run.start.as_ref()?, run.build(case.plan.baseline?)?);
    // A run can compare the code on the same platforms on which `explain` can profile it.
    if row.amount.is_some() || row.vs_build.as_ref()?.code? == Code::Unknown {
        return None;
    }
    let mut words = vec!["mare-mark", "explain", &row.name];
    let is_executable = start.command.first().is_some_and(|it| it == "mare-mark")
        || (start.command.iter()).any(|word| word.starts_with("--baseline-exe"));
    let revisions = match commit_in_place_of_working_tree(&start.environment.provenance) {
        Some(commit) => format!("{}..{commit:.9}", baseline.label),
        None => baseline.label.clone(),
    };
    if is_executable {
        // `mare-mark compare` labels the executable with the revision that it was built from.
        baseline.provenance.revision.as_ref()?;
        words.push(&revisions);
    }
    if name_target {
        words.extend(["-p", &start.suite.package, "--bench", &start.suite.target]);
    }
    if !is_executable && baseline.label != "previous" {
        words.extend(["--", "--baseline", &baseline.label]);
    }
    let mut owned = Vec::new();
    for word in words {
        owned.push(word.to_owned());
    }
    Some(shell_words(&owned))
}

/// Returns the commit that a run measured, if it was on no branch and had no changes. That is so for
/// the newer side of `mare-mark compare A..B`, which the working tree need not match.
fn commit_in_place_of_working_tree(run: &Provenance) -> Option<&str> {
    let is_plain_commit = run.branch.is_none() && run.dirty == Some(false);
    run.revision.as_deref().filter(|_| is_plain_commit)
}
