//! Shows the top of an explanation in a terminal. The HTML report has all of it.

use mare_mark::__command::{Printer, Style, change_or_share, instruction_counts, sampled_time};
use mare_mark::analysis::RunResults;
use mare_mark::model::{Cost, Explanation};
use mare_mark::report::Format;

const MAX_FRAMES: usize = 10;
const MAX_TABLE_ROWS: usize = 6;
const MAX_ASSEMBLY_LINES: usize = 24;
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
        let name_width = widths.max().unwrap_or(0);
        for cost in costs {
            let style = match cost.delta_ns() {
                Some(0.0..) => Style::Bad,
                Some(_) => Style::Good,
                None => Style::Normal,
            };
            let figure = format!("{:>11}", change_or_share(cost, self.explanation));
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
/// callers. What is inlined from the standard library is left out, because there is so much of it.
fn widest_frames(frames: &[Cost]) -> Vec<Cost> {
    let is_std = |frame: &Cost| {
        let path = frame.name.trim_start_matches(['<', '&']);
        let of_trait = path.split_once(" as ").map_or("", |(_, name)| name);
        // A type with no path, such as `[T]`, is taken to be where its trait is.
        let is_bare = !path.split(' ').next().unwrap_or_default().contains("::");
        let path = if is_bare { of_trait } else { path };
        STD_CRATES.iter().any(|name| path.starts_with(name))
    };
    let width = |index: usize| {
        frames[index]
            .ns
            .max(frames[index].baseline_ns.unwrap_or(0.0))
    };
    let mut chosen: Vec<usize> = (0..frames.len()).collect();
    chosen.retain(|&index| !(frames[index].inlined && is_std(&frames[index])));
    chosen.sort_by(|&a, &b| width(b).total_cmp(&width(a)));
    chosen.truncate(MAX_FRAMES);

    let (mut shown, mut caller_depths) = (Vec::new(), Vec::new());
    for (index, frame) in frames.iter().enumerate() {
        caller_depths.retain(|depth| *depth < frame.depth);
        if chosen.contains(&index) {
            let indent = "  ".repeat(caller_depths.len());
            let mark = if frame.inlined { " (inlined)" } else { "" };
            let mut row = frame.clone();
            row.name = format!("{indent}{}{mark}", frame.name);
            shown.push(row);
            caller_depths.push(frame.depth);
        }
    }
    shown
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
