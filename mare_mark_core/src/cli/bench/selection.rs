//! Chooses the benchmarks to run: by name, by their `ignore` mark, and by shard.

use super::error::Error;
use super::grammar::is_option;
use super::shard::Shard;
use crate::model::{BenchmarkPlan, CasePlan, json};
use crate::report::{plain, without_ci_commands};
use crate::runner::wire::Manifest;
use regex_lite::Regex;
use std::borrow::Cow;
use std::collections::HashSet;

/// A filter, or a value of `--skip`.
#[cfg_attr(test, derive(Debug))]
pub(super) enum Pattern {
    Exact(String),
    Regex(Regex),
}

impl Pattern {
    pub fn new(text: &str, is_exact: bool) -> Result<Self, Error> {
        if is_exact {
            // This undoes `listed_name`. It is unambiguous, because that function also quotes every
            // name that starts with a quote.
            let unquoted = json::from_str(text).unwrap_or_else(|_| text.to_owned());
            return Ok(Self::Exact(unquoted));
        }
        Regex::new(text).map(Self::Regex).map_err(|error| {
            Error::Usage(format!(
                "the filter `{text}` is not a regular expression ({error}); \
                 --exact takes whole names"
            ))
        })
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => exact == name,
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

/// Returns a benchmark's name as `--list` shows it: one line that selects it under `--exact`.
///
/// A name that would not work that way as it stands is written as a JSON string.
pub(super) fn listed_name(name: &str) -> Cow<'_, str> {
    let is_printable = without_ci_commands(&plain(name)) == name;
    if is_printable && !name.starts_with('"') && name.trim() == name && !is_option(name) {
        return Cow::Borrowed(name);
    }
    // JSON leaves some characters unescaped that are not safe to print on a terminal.
    let mut quoted = String::new();
    for character in serde_json::Value::from(name).to_string().chars() {
        let text = character.to_string();
        if plain(&text) == text {
            quoted += &text;
        } else {
            for unit in text.encode_utf16() {
                quoted += &format!("\\u{unit:04x}");
            }
        }
    }
    Cow::Owned(quoted)
}

/// What to do with the benchmarks that are marked `ignore`.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub(super) enum Ignored {
    Skipped,
    Included,
    Only,
}

/// The options that choose benchmarks.
#[cfg_attr(test, derive(Debug))]
pub(super) struct Selection {
    /// A benchmark must match one of these, unless there are none.
    pub filters: Vec<Pattern>,
    /// A benchmark must match none of these.
    pub skips: Vec<Pattern>,
    pub ignored: Ignored,
    pub shard: Option<Shard>,
}

impl Selection {
    /// Returns whether a benchmark is selected, in this shard or in another.
    pub fn includes(&self, case: &CasePlan, benchmark: &BenchmarkPlan, ignored: Ignored) -> bool {
        let implementation = case.implementations.get(benchmark.implementation);
        let is_marked = implementation.is_some_and(|plan| plan.ignored);
        let matches = |pattern: &Pattern| pattern.matches(&benchmark.name);
        (ignored == Ignored::Included || is_marked == (ignored == Ignored::Only))
            && (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skips.iter().any(matches)
    }

    /// Counts the selected benchmarks of a case, whichever shard the case falls into.
    pub fn count(&self, case: &CasePlan, ignored: Ignored) -> usize {
        let is_included = |benchmark: &&BenchmarkPlan| self.includes(case, benchmark, ignored);
        case.benchmarks.iter().filter(is_included).count()
    }

    /// Returns the cases of this shard that have selected benchmarks, each with only those.
    ///
    /// Shards are always balanced by the benchmarks that will run. A listing that passes another
    /// `ignored` therefore shows those benchmarks in the shard that runs them.
    pub fn plan(&self, manifest: &Manifest, ignored: Ignored) -> Vec<CasePlan> {
        let mut cases = Vec::new();
        for case in &manifest.cases {
            let mut case = case.clone();
            let mut benchmarks = std::mem::take(&mut case.benchmarks);
            benchmarks.retain(|benchmark| self.includes(&case, benchmark, ignored));
            if !benchmarks.is_empty() {
                case.benchmarks = benchmarks;
                cases.push(case);
            }
        }
        if let Some(shard) = self.shard {
            let mut weights = Vec::new();
            for case in &cases {
                weights.push(self.count(case, self.ignored));
            }
            let own_share = shard.share(&manifest.suite);
            let mut shares = shard.assign_shares(&weights).into_iter();
            cases.retain(|_| shares.next() == Some(own_share));
        }
        cases
    }

    /// Returns whether this run is a shard, and any shard has a benchmark that both builds offer.
    pub fn is_shard_of_a_comparison(&self, current: &Manifest, baseline: &Manifest) -> bool {
        self.shard.is_some() && !self.names(current).is_disjoint(&self.names(baseline))
    }

    /// Returns the names of the selected benchmarks of all shards.
    fn names<'m>(&self, manifest: &'m Manifest) -> HashSet<&'m str> {
        let mut names = HashSet::new();
        for case in &manifest.cases {
            for benchmark in &case.benchmarks {
                if self.includes(case, benchmark, self.ignored) {
                    names.insert(benchmark.name.as_str());
                }
            }
        }
        names
    }

    /// Returns whether this run reports what belongs to no shard, such as a case that was removed.
    ///
    /// Exactly one of several shards does. It has the share that is filled first, so it has cases
    /// to run whenever any shard does.
    pub fn has_first_share(&self, manifest: &Manifest) -> bool {
        self.shard
            .is_none_or(|shard| shard.share(&manifest.suite) == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_name_is_one_line_that_selects_only_itself() {
        let names = [
            "a\nb",
            r"a\nb",
            r#""a\nb""#,
            "--list",
            "--seed=1",
            "-x",
            " a",
            "a",
            "\u{202e}\u{7f}",
            "\"",
            "7",
            "::error::a",
            "a##[error]",
        ];
        for name in names {
            let shown = without_ci_commands(&listed_name(name));
            assert!(plain(&shown) == shown && !is_option(&shown));
            let pattern = Pattern::new(&shown, true).unwrap();
            assert_eq!(
                names
                    .iter()
                    .filter(|other| pattern.matches(other))
                    .collect::<Vec<_>>(),
                [&name]
            );
        }
    }
}
