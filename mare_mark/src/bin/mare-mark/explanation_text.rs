//! Shows the top of an explanation in a terminal. The HTML report has all of it.

use mare_mark::__command::{Printer, Style, change_or_share, instruction_counts, sampled_time};
use mare_mark::analysis::RunResults;
use mare_mark::model::{Cost, Explanation};
use mare_mark::report::Format;

const MAX_FRAMES: usize = 10;
const MAX_TABLE_ROWS: usize = 6;
const MAX_ASSEMBLY_LINES: usize = 24;
/// One long name does not move the text of every other source line further right than this.
const MAX_NAME_COLUMN: usize = 40;
/// The most characters of a name or a source line.
const MAX_CHARACTERS: usize = 100;
/// How the paths of the standard library's functions start.
const STD_CRATES: [&str; 4] = ["core::", "alloc::", "std::", "hashbrown::"];

/// Returns the tables of `runs`, followed by their explanations.
pub(super) fn with_explanations(runs: &[RunResults], color: bool) -> String {
    let mut text = Printer::all(Format::Pretty, color, runs);
    for explanation in runs.iter().filter_map(|run| run.explanation.as_ref()) {
        let mut writer = Writer {
            explanation,
            color,
            text: &mut text,
        };
        writer.write();
    }
    text
}

struct Writer<'w> {
    explanation: &'w Explanation,
    color: bool,
    text: &'w mut String,
}

impl Writer<'_> {
    fn write(&mut self) {
        let explanation = self.explanation;
        self.heading(&match &explanation.baseline {
            Some(baseline) => format!("profile of {} against {baseline}", explanation.name),
            None => format!("profile of {}", explanation.name),
        });
        for note in &explanation.notes {
            self.line(&[(Style::Caution, "  note: "), (Style::Normal, note)]);
        }
        if let Some(counts) = instruction_counts(explanation) {
            self.line(&[(Style::Normal, "  "), (Style::Normal, &counts)]);
        }
        self.table("widest frames", &widest_frames(&explanation.frames));
        for (heading, costs) in [
            ("functions, without their callees", &explanation.functions),
            ("source lines", &explanation.lines),
        ] {
            self.table(heading, &costs[..costs.len().min(MAX_TABLE_ROWS)]);
        }
        self.assembly();
    }

    fn line(&mut self, parts: &[(Style, &str)]) {
        for (style, part) in parts {
            *self.text += &style.paint(part, self.color).to_string();
        }
        self.text.push('\n');
    }

    fn heading(&mut self, heading: &str) {
        self.line(&[]);
        self.line(&[(Style::Strong, heading)]);
    }

    fn table(&mut self, heading: &str, costs: &[Cost]) {
        let Some(first) = costs.first() else { return };
        self.heading(heading);
        let header = match first.baseline_ns {
            Some(_) => format!("{:>11} {:>9} {:>9}", "change", "before", "now"),
            None => format!("{:>11} {:>9}", "share", "time"),
        };
        self.line(&[(Style::Faint, &header)]);
        let widths = costs.iter().map(|cost| cut(&cost.name).chars().count());
        let name_width = widths.max().unwrap_or(0).min(MAX_NAME_COLUMN);
        for cost in costs {
            let style = match cost.delta_ns() {
                Some(0.0..) => Style::Bad,
                Some(_) => Style::Good,
                None => Style::Normal,
            };
            // A share in the column of changes would be taken for one.
            let has_figure = cost.baseline_ns.is_some() == first.baseline_ns.is_some();
            let figure = has_figure.then(|| change_or_share(cost, self.explanation));
            let figure = format!("{:>11}", figure.unwrap_or_default());
            let mut rest = String::new();
            if first.baseline_ns.is_some() {
                let before = cost.baseline_ns.map(sampled_time).unwrap_or_default();
                rest += &format!(" {before:>9}");
            }
            rest += &format!(" {:>9}", sampled_time(cost.ns));
            rest += &format!("  {:name_width$}  {}", cut(&cost.name), cut(&cost.text));
            self.line(&[(style, &figure), (Style::Normal, rest.trim_end())]);
        }
    }

    fn assembly(&mut self) {
        let explanation = self.explanation;
        if explanation.assembly.is_empty() {
            return;
        }
        self.heading(&format!("assembly of {}", explanation.assembly_of));
        let times = |before: &str, now: &str| match explanation.baseline {
            Some(_) => format!("{before:>11} {now:>9}"),
            None => format!("{now:>11}"),
        };
        self.line(&[(Style::Faint, &times("before", "now"))]);
        let shown = hottest_window(&explanation.assembly, MAX_ASSEMBLY_LINES);
        for line in shown {
            let time = |ns: Option<f64>| {
                let sampled = ns.filter(|ns| *ns > 0.0);
                sampled.map(sampled_time).unwrap_or_default()
            };
            let style = match line.name.chars().next() {
                Some('+') => Style::Bad,
                Some('-') => Style::Good,
                _ => Style::Normal,
            };
            let times = times(&time(line.baseline_ns), &time(Some(line.ns))) + "  ";
            self.line(&[(Style::Faint, &times), (style, &cut(&line.name))]);
        }
        if let more @ 1.. = explanation.assembly.len() - shown.len() {
            self.line(&[(Style::Faint, &format!("  and {more} more in the report"))]);
        }
    }
}

/// Shortens `text` to [`MAX_CHARACTERS`]. An ellipsis marks a cut.
fn cut(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Returns the frames that are widest in either build, with their names indented below their
/// callers.
fn widest_frames(frames: &[Cost]) -> Vec<Cost> {
    let mut shown = without_inlined_std(frames);
    let width = |frame: &Cost| frame.ns.max(frame.baseline_ns.unwrap_or(0.0));
    // Of equally narrow frames the last goes first, so that no caller goes before its callee.
    while shown.len() > MAX_FRAMES {
        let indices = (0..shown.len()).rev();
        let narrowest = indices.min_by(|&a, &b| width(&shown[a]).total_cmp(&width(&shown[b])));
        shown.remove(narrowest.unwrap_or(0));
    }
    for frame in &mut shown {
        let mark = if frame.inlined { " (inlined)" } else { "" };
        frame.name = format!("{}{}{mark}", "  ".repeat(frame.depth), frame.name);
    }
    shown
}

/// Leaves out what is inlined from the standard library, because there is so much of it. Frames of
/// one function that then have the same caller are merged.
fn without_inlined_std(frames: &[Cost]) -> Vec<Cost> {
    let mut shown: Vec<Cost> = Vec::new();
    // Each caller of the next frame, as its depth in `frames` and its index in `shown`.
    let mut callers: Vec<(usize, usize)> = Vec::new();
    for frame in frames {
        callers.retain(|(depth, _)| *depth < frame.depth);
        if frame.inlined && is_std(&frame.name) {
            continue;
        }
        let (depth, start) = (callers.len(), callers.last().map_or(0, |it| it.1 + 1));
        let end = start
            + shown[start..]
                .iter()
                .take_while(|it| it.depth >= depth)
                .count();
        let same =
            (start..end).find(|&it| shown[it].depth == depth && shown[it].name == frame.name);
        if let Some(known) = same.map(|index| &mut shown[index]) {
            known.ns += frame.ns;
            known.baseline_ns = known.baseline_ns.zip(frame.baseline_ns).map(|(a, b)| a + b);
        } else {
            shown.insert(end, frame.clone());
            shown[end].depth = depth;
        }
        callers.push((frame.depth, same.unwrap_or(end)));
    }
    shown
}

fn is_std(function: &str) -> bool {
    let is_in_std = |path: &str| STD_CRATES.iter().any(|name| path.starts_with(name));
    let Some(method) = function.strip_prefix('<') else {
        return is_in_std(function);
    };
    let own_type = method.split(['<', '>']).next().unwrap_or_default();
    match own_type.split_once(" as ") {
        // A type with no path, such as `u8` or `T`, is taken to be where its trait is.
        Some((own_type, of_trait)) if !own_type.contains("::") => is_in_std(of_trait),
        _ => !own_type.contains("::") || is_in_std(own_type.trim_start_matches('&')),
    }
}

/// Returns the `length` consecutive lines that take the most time. If any lines differ between the
/// builds, it has at least one of those.
fn hottest_window(lines: &[Cost], length: usize) -> &[Cost] {
    let score = |window: &[Cost]| {
        let is_changed = window.iter().any(|line| line.name.starts_with(['+', '-']));
        let times = window
            .iter()
            .map(|it| it.ns + it.baseline_ns.unwrap_or(0.0));
        (is_changed, times.sum::<f64>())
    };
    let mut best = &lines[..length.min(lines.len())];
    for window in lines.windows(length) {
        if score(window) > score(best) {
            best = window;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_through_different_parts_of_std_become_one_frame() {
        let frames = [
            (0, "all"),
            (1, "~core::iter::fold"),
            (2, "k::f"),
            (1, "~<k::A as core::ops::Add>::add"),
            (1, "~<u8>::max"),
            (2, "k::f"),
            (3, "~<T as core::convert::From<T>>::from"),
            (3, "core::str::from_utf8"),
        ];
        let frames = frames.map(|(depth, name)| {
            let mut frame = Cost::default();
            (frame.depth, frame.ns, frame.inlined) = (depth, 1.0, name.starts_with('~'));
            frame.name = name.trim_start_matches('~').to_owned();
            frame
        });
        let row = |frame: &Cost| format!("{} {}", frame.name, frame.ns);
        assert_eq!(
            widest_frames(&frames).iter().map(row).collect::<Vec<_>>(),
            [
                "all 1",
                "  k::f 2",
                "    core::str::from_utf8 1",
                "  <k::A as core::ops::Add>::add (inlined) 1"
            ]
        );
    }
}
