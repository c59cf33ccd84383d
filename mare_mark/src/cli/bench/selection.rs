//! Choosing benchmarks: by name, by `ignore`, and by shard.

use super::arguments::Known;
use super::error::Error;
use crate::generator::derive_seed;
use crate::model::{BenchmarkPlan, CasePlan, CompactSort};
use crate::report::plain;
use crate::runner::wire::Manifest;
use regex_lite::Regex;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::str::FromStr;

#[derive(Debug)]
pub(super) enum Pattern {
    Exact(String),
    Regex(Regex),
}

impl Pattern {
    pub fn new(text: &str, is_exact: bool) -> Result<Self, Error> {
        if is_exact {
            // A listed name that starts with a quote is always a quoted one.
            return Ok(Self::Exact(
                crate::model::json::from_str(text).unwrap_or_else(|_| text.to_owned()),
            ));
        }
        Regex::new(text).map(Self::Regex).map_err(|error| {
            Error::Usage(format!(
                "the filter `{text}` is not a regular expression ({error}); --exact takes whole names"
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

/// `name` as a listing shows it: one line that `--exact` takes back. Where it would not be that, it is a JSON string.
pub(super) fn listed<'n>(name: &'n str, known: &Known) -> Cow<'n, str> {
    if plain(name) == name
        && !name.starts_with('"')
        && name.trim() == name
        && !known.is_option(name)
    {
        return Cow::Borrowed(name);
    }
    let escape = |character: char| match character.to_string() {
        text if plain(&text) == text => text,
        text => text
            .encode_utf16()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect(),
    };
    Cow::Owned(
        serde_json::Value::from(name)
            .to_string()
            .chars()
            .map(escape)
            .collect(),
    )
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ignored {
    Skipped,
    Included,
    Only,
}

/// One of several shares of the cases.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shard {
    /// From 0.
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.filter(|(index, count): &(u32, u32)| (1..=*count).contains(index));
        shard
            .map(|(index, count)| Self {
                index: index - 1,
                count,
            })
            .ok_or("it must be I/N, with I from 1 to N")
    }
}

impl Shard {
    /// Which share is this shard's. It turns with the target, so that many small targets do not all load one shard.
    fn share(self, manifest: &Manifest) -> u64 {
        let name = format!(
            "{}/{}",
            manifest.suite.package,
            manifest.suite.target.replace('-', "_")
        );
        let count = u64::from(self.count);
        (derive_seed(0, &name, 0) % count + u64::from(self.index)) % count
    }
}

/// For each of `weights`, its share among `count`: the heaviest first, each to the share that has least.
fn deal(weights: &[usize], count: u32) -> Vec<u64> {
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.compact_sort_by_key(|&at| Reverse(weights[at]));
    let mut loads: BinaryHeap<_> = (0..u64::from(count))
        .take(weights.len())
        .map(|share| Reverse((0, share)))
        .collect();
    let mut shares = vec![0; weights.len()];
    for at in order {
        let Some(Reverse((load, share))) = loads.pop() else {
            break;
        };
        shares[at] = share;
        loads.push(Reverse((load + weights[at], share)));
    }
    shares
}

#[derive(Debug)]
pub(super) struct Selection {
    filters: Vec<Pattern>,
    skips: Vec<Pattern>,
    pub ignored: Ignored,
    shard: Option<Shard>,
}

impl Selection {
    pub fn new(
        filters: Vec<Pattern>,
        skips: Vec<Pattern>,
        ignored: Ignored,
        shard: Option<Shard>,
    ) -> Self {
        Self {
            filters,
            skips,
            ignored,
            shard,
        }
    }

    /// Whether a benchmark is selected, shards aside.
    pub fn takes(&self, case: &CasePlan, benchmark: &BenchmarkPlan, ignored: Ignored) -> bool {
        let is_ignored = case
            .implementations
            .get(benchmark.implementation)
            .is_some_and(|plan| plan.ignored);
        let any = |patterns: &[Pattern]| {
            patterns
                .iter()
                .any(|pattern| pattern.matches(&benchmark.name))
        };
        (ignored == Ignored::Included || is_ignored == (ignored == Ignored::Only))
            && (self.filters.is_empty() || any(&self.filters))
            && !any(&self.skips)
    }

    /// The cases that have selected benchmarks, each with only those, shards aside.
    pub fn matching(&self, manifest: &Manifest, ignored: Ignored) -> Vec<CasePlan> {
        let narrow = |case: &CasePlan| {
            let benchmarks: Vec<_> = case
                .benchmarks
                .iter()
                .filter(|it| self.takes(case, it, ignored))
                .cloned()
                .collect();
            (!benchmarks.is_empty()).then(|| CasePlan {
                benchmarks,
                ..case.clone()
            })
        };
        manifest.cases.iter().filter_map(narrow).collect()
    }

    /// This shard's part of [`matching`](Self::matching). Benchmarks that will not run weigh nothing.
    pub fn plan(&self, manifest: &Manifest, ignored: Ignored) -> Vec<CasePlan> {
        let cases = self.matching(manifest, ignored);
        let Some(shard) = self.shard else {
            return cases;
        };
        let weight = |case: &CasePlan| {
            case.benchmarks
                .iter()
                .filter(|it| self.takes(case, it, self.ignored))
                .count()
        };
        let (shares, own) = (
            deal(&cases.iter().map(weight).collect::<Vec<_>>(), shard.count),
            shard.share(manifest),
        );
        cases
            .into_iter()
            .zip(shares)
            .filter_map(|(case, share)| (share == own).then_some(case))
            .collect()
    }

    /// Whether this is a shard of a selection that has benchmarks in both `current` and `baseline`.
    pub fn is_shard_of_a_comparison(&self, current: &Manifest, baseline: &Manifest) -> bool {
        let names = |manifest| {
            let benchmarks = self
                .matching(manifest, self.ignored)
                .into_iter()
                .flat_map(|case| case.benchmarks);
            benchmarks
                .map(|benchmark| benchmark.name)
                .collect::<std::collections::HashSet<_>>()
        };
        self.shard.is_some() && !names(current).is_disjoint(&names(baseline))
    }

    /// Whether this run speaks for what belongs to no case. Of several shards, exactly one does, and it is not empty.
    pub fn leads(&self, manifest: &Manifest) -> bool {
        self.shard.is_none_or(|shard| shard.share(manifest) == 0)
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
        ];
        let known = Known::new();
        for name in names {
            let shown = listed(name, &known);
            assert!(plain(&shown) == shown && !known.is_option(&shown));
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

    #[test]
    fn shares_are_balanced_by_weight() {
        assert_eq!(deal(&[1, 6, 2, 3, 1, 1], 2), [1, 0, 1, 1, 0, 1]);
        assert_eq!(deal(&[1, 1], u32::MAX), [0, 1]);
    }

    #[test]
    fn shards_count_from_one() {
        assert!(
            ["0/2", "3/2", "1/0", "1", "a/b", "-1/2"]
                .iter()
                .all(|text| text.parse::<Shard>().is_err())
        );
        assert_eq!("2/2".parse::<Shard>().unwrap().index, 1);
    }
}
