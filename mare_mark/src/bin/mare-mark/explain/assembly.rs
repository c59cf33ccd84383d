//! Chooses the function whose assembly is shown, and lists its instructions as a diff with times.

use super::diff;
use super::disassembly::{self, LABEL, Line};
use super::frame::{Frame, TIMED_LOOP};
use super::profile::Sample;
use super::ranking::cost;
use super::symbols::{Symbol, Symbols};
use mare_mark::model::Cost;
use std::collections::BTreeMap;
use std::path::Path;

/// The most functions that are disassembled in search of one that changed.
const MAX_CANDIDATES: usize = 24;
/// How many lines are kept on each side of one that changed or has samples.
const CONTEXT_LINES: usize = 8;
/// About the most lines of a listing. Beyond that, changed lines with no samples are left out.
const MAX_LINES: usize = 2_000;

/// An executable with its samples.
pub(super) struct ProfiledBuild<'b> {
    pub executable: &'b Path,
    pub symbols: &'b Symbols,
    pub samples: &'b [Sample],
}

/// The instructions of one function in one build.
#[derive(Default)]
struct Function {
    lines: Vec<Line>,
    /// The nanoseconds of each line. Those of a call include the callee's.
    times: Vec<f64>,
}

/// The name of a function, and its listing.
pub(super) type Listing = (String, Vec<Cost>);

/// Lists the function of the executable in which the most time is spent.
pub(super) fn hottest(build: &ProfiledBuild<'_>) -> Result<Option<Listing>, String> {
    let times = innermost_times(build.samples, &|_| true);
    let hottest = times.iter().max_by(|a, b| a.1.total_cmp(b.1));
    let Some(symbol) = hottest.and_then(|(name, _)| build.instance(name, 0)) else {
        return Ok(None);
    };
    let function = build.disassemble(symbol)?;
    let mut lines = list(&function, &function, &[]);
    lines.iter_mut().for_each(|line| line.baseline_ns = None);
    Ok(Some((shown_name(&symbol.name), without_cold_parts(lines))))
}

/// Lists the changed function whose time changed most, or returns `None` if none changed.
///
/// A function's time here includes that of the unchanged and the new functions that it calls.
pub(super) fn hottest_changed(
    current: &ProfiledBuild<'_>,
    baseline: &ProfiledBuild<'_>,
    scratch: &Path,
) -> Result<Option<Listing>, String> {
    let mut changed = BTreeMap::new();
    for name in candidates(current.samples, baseline.samples) {
        let size = baseline.instance(name, 0).map_or(0, |symbol| symbol.size);
        if let Some(new) = current.instance(name, size)
            && let Some(old) = baseline.instance(name, new.size)
        {
            let (old, new) = (baseline.disassemble(old)?, current.disassemble(new)?);
            if old.texts() != new.texts() {
                changed.insert(name, (old, new));
            }
        }
    }
    let is_changed = |name: &str| changed.contains_key(name);
    let [now, before] = [current, baseline].map(|it| innermost_times(it.samples, &is_changed));
    let change =
        |name: &str| (now.get(name).unwrap_or(&0.0) - before.get(name).unwrap_or(&0.0)).abs();
    let chosen = changed
        .iter()
        .max_by(|a, b| change(a.0).total_cmp(&change(b.0)));
    let Some((name, (old, new))) = chosen else {
        return Ok(None);
    };
    let hunks = diff::hunks(&old.texts(), &new.texts(), scratch)?;
    Ok(Some((
        shown_name(name),
        without_cold_parts(list(old, new, &hunks)),
    )))
}

/// Returns the frames of a sample that are functions of the executable, innermost first.
fn calls(sample: &Sample) -> impl Iterator<Item = &Frame> {
    sample.frames.iter().rev().filter(|it| it.address.is_some())
}

/// Counts each sample for the innermost function of the executable that passes `test`.
fn innermost_times<'s>(
    samples: &'s [Sample],
    test: &dyn Fn(&str) -> bool,
) -> BTreeMap<&'s str, f64> {
    let mut times = BTreeMap::new();
    for sample in samples {
        if let Some(frame) = calls(sample).find(|frame| test(&frame.function)) {
            *times.entry(&*frame.function).or_default() += sample.ns;
        }
    }
    times
}

/// Returns the functions that are on the stack for the longest time in the two builds.
fn candidates<'s>(current: &'s [Sample], baseline: &'s [Sample]) -> Vec<&'s str> {
    let mut times = BTreeMap::<&str, f64>::new();
    for sample in current.iter().chain(baseline) {
        let mut names: Vec<&str> = calls(sample).map(|frame| &*frame.function).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            *times.entry(name).or_default() += sample.ns;
        }
    }
    let mut names: Vec<&str> = times.keys().copied().collect();
    names.sort_by(|a, b| times[b].total_cmp(&times[a]));
    names.truncate(MAX_CANDIDATES);
    names
}

fn shown_name(function: &str) -> String {
    let frame = Frame {
        function: function.to_owned(),
        ..Frame::default()
    };
    if frame.is_harness() {
        TIMED_LOOP.to_owned()
    } else {
        frame.function
    }
}

impl ProfiledBuild<'_> {
    /// Returns the time at each address of `symbol`. A recursive call counts only once.
    fn times_in(&self, symbol: &Symbol) -> impl Iterator<Item = (u64, f64)> {
        let range = symbol.address..symbol.address + symbol.size;
        self.samples.iter().filter_map(move |sample| {
            let mut addresses = calls(sample).filter_map(|frame| frame.address);
            Some((addresses.find(|it| range.contains(it))?, sample.ns))
        })
    }

    /// Returns the instance of the function `name` that takes the most time. If none has a sample,
    /// it is the one whose size is nearest to `size`.
    fn instance<'s>(&'s self, name: &'s str, size: u64) -> Option<&'s Symbol> {
        let time = |symbol| self.times_in(symbol).fold(0.0, |sum, (_, ns)| sum + ns);
        let instances = self.symbols.named(name).map(|it| (it, time(it)));
        let best = instances.max_by(|(a, a_ns), (b, b_ns)| {
            let nearness = b.size.abs_diff(size).cmp(&a.size.abs_diff(size));
            f64::total_cmp(a_ns, b_ns).then(nearness)
        });
        Some(best?.0)
    }

    fn disassemble(&self, symbol: &Symbol) -> Result<Function, String> {
        let lines = disassembly::read(self.executable, symbol, self.symbols)?;
        let mut times = vec![0.0; lines.len()];
        for (address, ns) in self.times_in(symbol) {
            if let after @ 1.. = lines.partition_point(|line| line.address <= address) {
                times[after - 1] += ns;
            }
        }
        Ok(Function { lines, times })
    }
}

impl Function {
    /// Returns the text of each line. Labels have no numbers here, so that one new label does not
    /// change all the later ones.
    fn texts(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// Returns the text of a line, with the number that `labels` has for its label.
    fn text(&self, index: usize, labels: &BTreeMap<u64, usize>) -> String {
        let Line { text, label, .. } = &self.lines[index];
        let number = label.and_then(|address| labels.get(&address));
        let number = number.map(usize::to_string).unwrap_or_default();
        if text == LABEL {
            format!("{text}{number}:")
        } else {
            format!("    {text}{number}")
        }
    }
}

/// Lists both versions of a function as a diff. Labels that correspond get the same number.
fn list(old: &Function, new: &Function, hunks: &[diff::Hunk]) -> Vec<Cost> {
    let rows = diff::align(hunks, old.lines.len());
    let (mut old_labels, mut new_labels, mut number) = (BTreeMap::new(), BTreeMap::new(), 0);
    for &(old_index, new_index) in &rows {
        let old_label = old_index
            .map(|it| &old.lines[it])
            .filter(|it| it.text == LABEL);
        let new_label = new_index
            .map(|it| &new.lines[it])
            .filter(|it| it.text == LABEL);
        number += usize::from(old_label.or(new_label).is_some());
        old_labels.extend(old_label.map(|label| (label.address, number)));
        new_labels.extend(new_label.map(|label| (label.address, number)));
    }
    let mut lines = Vec::new();
    for (old_index, new_index) in rows {
        let before = old_index.map(|index| (old.text(index, &old_labels), old.times[index]));
        let now = new_index.map(|index| (new.text(index, &new_labels), new.times[index]));
        match (before, now) {
            (Some((old_text, old_ns)), Some((text, ns))) if old_text == text => {
                lines.push(cost(&format!("  {text}"), ns, Some(old_ns)));
            }
            (before, now) => {
                lines.extend(before.map(|(text, ns)| cost(&format!("- {text}"), 0.0, Some(ns))));
                lines.extend(now.map(|(text, ns)| cost(&format!("+ {text}"), ns, None)));
            }
        }
    }
    lines
}

/// Replaces each part that is far from any change and any sample with one line that counts it.
fn without_cold_parts(lines: Vec<Cost>) -> Vec<Cost> {
    let near = |test: &dyn Fn(&Cost) -> bool| -> Vec<bool> {
        let around = |index: usize| {
            let end = lines.len().min(index + CONTEXT_LINES + 1);
            lines[index.saturating_sub(CONTEXT_LINES)..end]
                .iter()
                .any(test)
        };
        (0..lines.len()).map(around).collect()
    };
    let has_samples = |line: &Cost| line.ns > 0.0 || line.baseline_ns > Some(0.0);
    let mut is_kept = near(&|line| has_samples(line) || !line.name.starts_with(' '));
    if is_kept.iter().filter(|it| **it).count() > MAX_LINES {
        is_kept = near(&has_samples);
    }
    let (mut kept, mut start) = (Vec::new(), 0);
    for part in is_kept.chunk_by(|a, b| a == b) {
        if part[0] || part.len() <= CONTEXT_LINES {
            kept.extend_from_slice(&lines[start..start + part.len()]);
        } else {
            kept.push(cost(&format!("  … {} lines", part.len()), 0.0, None));
        }
        start += part.len();
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(listing: &str) -> Function {
        let symbols = Symbols::parse("10 l F .text\t80 f\n", "");
        let lines = disassembly::parse(listing, symbols.at(0x10).unwrap(), &symbols);
        let times = vec![1.0; lines.len()];
        Function { lines, times }
    }

    #[test]
    fn a_new_label_leaves_the_other_jumps_unchanged() {
        let old = function("10:\tpush a\n11:\tinc a\n12:\tjne 11 <f+0x1>\n");
        let new = function(
            "10:\tje 21 <f+0x11>\n20:\tneg a\n21:\tpush a\n22:\tinc a\n23:\tjne 22 <f+0x12>\n",
        );
        diff::with_scratch("assembly", |scratch| {
            let hunks = diff::hunks(&old.texts(), &new.texts(), scratch).unwrap();
            let lines = list(&old, &new, &hunks);
            assert_eq!(
                lines.iter().map(|line| &line.name).collect::<Vec<_>>(),
                [
                    "+     je .L1",
                    "+     neg a",
                    "+ .L1:",
                    "      push a",
                    "  .L2:",
                    "      inc a",
                    "      jne .L2"
                ]
            );
        });
    }

    #[test]
    fn only_the_surroundings_of_changes_and_samples_are_kept() {
        let mut lines = vec![cost("  same", 0.0, Some(0.0)); 100];
        lines[0].name = "+ new".to_owned();
        lines[99].ns = 1.0;
        let kept = without_cold_parts(lines);
        assert_eq!((kept.len(), &*kept[9].name), (19, "  … 82 lines"));
    }
}
