//! Finds the benchmark that the user named, among those of all bench targets.

use super::options::remove_variables;
use crate::builds::{BenchTarget, Cargo};
use crate::error::Error;
use crate::streams::eprint_line;
use regex_lite::Regex;
use std::process::Stdio;

/// The most names that an error lists.
const MAX_LISTED_NAMES: usize = 20;

/// A benchmark of one of the bench targets.
pub(super) struct Benchmark {
    /// The index of its target.
    pub target: usize,
    /// Its target's package and name.
    suite: String,
    pub name: String,
    /// Its name as `--list` shows it, which is how `--exact` takes it.
    pub listed_name: String,
}

/// Asks each of `targets` for its benchmarks.
pub(super) fn list(cargo: &Cargo, targets: &[BenchTarget]) -> Result<Vec<Benchmark>, Error> {
    let mut benchmarks = Vec::new();
    for (index, target) in targets.iter().enumerate() {
        let suite = target.suite();
        let mut command = cargo.running_only(target).bench_command(&target.name);
        command.args(["--list", "--format=terse"]);
        remove_variables(&mut command);
        let output = (command.stdin(Stdio::null()).output())
            .map_err(|error| Error::launch(&command, error))?;
        if !output.status.success() {
            String::from_utf8_lossy(&output.stderr)
                .lines()
                .for_each(eprint_line);
            return Err(Error::Failed(format!(
                "{suite} cannot list its benchmarks; --bench chooses other targets"
            )));
        }
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            if let Some(listed) = line.strip_suffix(": benchmark") {
                benchmarks.push(Benchmark {
                    target: index,
                    suite: suite.clone(),
                    // An awkward name is listed as a JSON string.
                    name: serde_json::from_str(listed).unwrap_or_else(|_| listed.to_owned()),
                    listed_name: listed.to_owned(),
                });
            }
        }
    }
    Ok(benchmarks)
}

/// Returns the benchmark that has the name `wanted`, or else the only one that matches it as a
/// regular expression.
pub(super) fn choose<'b>(all: &'b [Benchmark], wanted: &str) -> Result<&'b Benchmark, Error> {
    let is_named = |it: &&Benchmark| it.name == wanted || it.listed_name == wanted;
    let mut found: Vec<&Benchmark> = all.iter().filter(is_named).collect();
    let is_exact = !found.is_empty();
    if !is_exact && let Ok(filter) = Regex::new(wanted) {
        found.extend(all.iter().filter(|it| filter.is_match(&it.name)));
    }
    let problem = match found[..] {
        [only] => return Ok(only),
        [] if all.is_empty() => "the bench targets have no benchmarks".to_owned(),
        [] => {
            found.extend(all);
            format!("no benchmark matches `{wanted}`; there are:")
        }
        _ if is_exact => format!(
            "several targets have a benchmark `{wanted}`; choose one with --bench or --package:"
        ),
        _ => format!("`{wanted}` matches {} benchmarks; name one:", found.len()),
    };
    let has_several_targets = all.iter().any(|it| it.target != all[0].target);
    let mut choices = Vec::new();
    for benchmark in found.iter().take(MAX_LISTED_NAMES) {
        let (name, suite) = (&benchmark.listed_name, &benchmark.suite);
        choices.push(if has_several_targets {
            format!("{name} (in {suite})")
        } else {
            name.clone()
        });
    }
    if let more @ 1.. = found.len() - choices.len() {
        choices.push(format!("and {more} more"));
    }
    Err(Error::Choice { problem, choices })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_wins_and_a_filter_must_match_one() {
        let all = [(0, "sort/1"), (0, "sort/16"), (0, "a("), (0, "x"), (1, "x")];
        let all = all.map(|(target, name)| Benchmark {
            target,
            suite: format!("p/{target}"),
            name: name.to_owned(),
            listed_name: name.to_owned(),
        });
        let outcome = |wanted| match choose(&all, wanted) {
            Ok(found) => found.name.clone(),
            Err(Error::Choice { problem, choices }) => format!("{problem} {}", choices.join(", ")),
            Err(other) => panic!("{other}"),
        };
        assert_eq!(
            ["sort/1", "6$", "a("].map(outcome),
            ["sort/1", "sort/16", "a("]
        );
        assert_eq!(
            outcome("sort"),
            "`sort` matches 2 benchmarks; name one: sort/1 (in p/0), sort/16 (in p/0)"
        );
        assert!(outcome("x").ends_with("--bench or --package: x (in p/0), x (in p/1)"));
        assert!(outcome("(").starts_with("no benchmark matches `(`; there are: sort/1"));
    }
}
