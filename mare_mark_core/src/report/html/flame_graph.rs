//! Draws a flame graph as positioned HTML elements, with the callers above their callees.

use super::markup::Escaped;
use crate::model::{Cost, Explanation};
use crate::report::append::put;
use crate::report::explanation::{change_or_share, sampled_time};

/// A change gets the strongest colour only if it is at least this share of the whole call. That
/// keeps the noise between two equal builds pale.
const MIN_STRONGEST_CHANGE: f64 = 0.1;
/// The percentage of colour in a frame with the largest change. Text stays readable on it.
const STRONGEST_TINT_PCT: f64 = 55.0;

/// A graph is at first only as high as its frames of this width, in percent, need. The narrow ones
/// below them are reached by scrolling or zooming.
const MIN_WIDE_FRAME_PCT: f64 = 10.0;

/// A frame whose callees are being placed.
struct Caller {
    depth: usize,
    /// Where its next callee starts, in percent of the graph's width.
    next_left_pct: f64,
}

/// Appends a graph in which `width_ns` gives the width of each frame. A frame that has no width is
/// left out, and its callees take its row.
pub(super) fn write(
    out: &mut String,
    explanation: &Explanation,
    width_ns: fn(&Cost) -> Option<f64>,
) {
    let frames = &explanation.frames;
    let Some(whole_ns) = frames.first().and_then(width_ns).filter(|ns| *ns > 0.0) else {
        return;
    };
    let mut strongest_ns = MIN_STRONGEST_CHANGE * whole_ns;
    for frame in frames {
        strongest_ns = strongest_ns.max(frame.delta_ns().unwrap_or(0.0).abs());
    }

    let (mut boxes, mut rows, mut callers) = (String::new(), 0, Vec::<Caller>::new());
    let mut wide_rows = 0;
    for frame in frames {
        while callers.last().is_some_and(|it| it.depth >= frame.depth) {
            callers.pop();
        }
        let Some(ns) = width_ns(frame).filter(|ns| *ns > 0.0) else {
            continue;
        };
        let (row, width_pct, mut left_pct) = (callers.len(), 100.0 * ns / whole_ns, 0.0);
        if let Some(caller) = callers.last_mut() {
            left_pct = caller.next_left_pct;
            caller.next_left_pct += width_pct;
        }
        callers.push(Caller {
            depth: frame.depth,
            next_left_pct: left_pct,
        });
        rows = rows.max(row + 1);
        if width_pct >= MIN_WIDE_FRAME_PCT {
            wide_rows = wide_rows.max(row + 1);
        }

        let (tone, tint_pct) = match frame.delta_ns() {
            Some(delta) => (
                if delta > 0.0 { "gained" } else { "lost" },
                STRONGEST_TINT_PCT * delta.abs() / strongest_ns,
            ),
            None => ("alone", 12.0),
        };
        let inlined = if frame.inlined { " inlined" } else { "" };
        let name = Escaped(&frame.name);
        let figure = match frame.baseline_ns {
            Some(_) => change_or_share(frame, explanation),
            None => sampled_time(frame.ns),
        };
        put!(
            &mut boxes,
            "\n<div class=\"{tone}{inlined}\" style=\"--row:{row};--tint:{tint_pct:.0}%;\
             left:{left_pct:.2}%;width:{width_pct:.2}%\" title=\"{name}&#10;{}",
            sampled_time(frame.ns)
        );
        if let Some(before) = frame.baseline_ns {
            put!(&mut boxes, ", before {}", sampled_time(before));
        }
        let label = Escaped(short_name(frame));
        put!(&mut boxes, "\"><span><b>{label}</b> {figure}</span></div>");
    }
    put!(
        out,
        "<div class=graph style=--rows:{rows};--wide-rows:{wide_rows}>\
         <div class=flames>{boxes}</div></div>"
    );
}

/// Returns the last two parts of a function's path, which is what fits in most frames. Closures have
/// no names, so they count as one part.
fn short_name(frame: &Cost) -> &str {
    let (name, mut brackets, mut separators) = (frame.name.as_bytes(), 0, 0);
    let function = frame.name.trim_end_matches("::{{closure}}");
    if function.len() < name.len() {
        separators = 1;
    }
    for index in (1..function.len()).rev() {
        match &name[index - 1..=index] {
            [before, b'>'] if *before != b'-' => brackets += 1,
            [_, b'<'] => brackets -= 1,
            b"::" if brackets == 0 && frame.depth > 0 => separators += 1,
            _ => {}
        }
        if separators == 2 {
            return &frame.name[index + 1..];
        }
    }
    &frame.name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(name: &str, depth: usize, ns: f64, baseline_ns: Option<f64>) -> Cost {
        Cost {
            name: name.to_owned(),
            depth,
            ns,
            baseline_ns,
            ..Cost::default()
        }
    }

    #[test]
    fn each_graph_has_the_frames_of_its_own_build() {
        let explanation = Explanation {
            frames: vec![
                frame("all", 0, 200.0, Some(100.0)),
                frame("inlined", 1, 150.0, None),
                frame("<grew>", 2, 150.0, Some(50.0)),
                frame("gone", 1, 0.0, Some(25.0)),
                frame("new", 1, 50.0, Some(0.0)),
            ],
            ..Explanation::default()
        };
        let (mut current, mut baseline) = (String::new(), String::new());
        write(&mut current, &explanation, |frame| Some(frame.ns));
        write(&mut baseline, &explanation, |frame| frame.baseline_ns);
        for (graph, expected) in [
            (
                &current,
                "--row:2;--tint:55%;left:0.00%;width:75.00%\" title=\"&lt;grew&gt;",
            ),
            (&current, "left:75.00%;width:25.00%\" title=\"new"),
            (
                &baseline,
                "--row:1;--tint:55%;left:0.00%;width:50.00%\" title=\"&lt;grew&gt;",
            ),
            (
                &baseline,
                "lost\" style=\"--row:1;--tint:14%;left:50.00%;width:25.00%\" title=\"gone",
            ),
        ] {
            assert!(graph.contains(expected), "no {expected} in {graph}");
        }
        assert!(current.contains("--rows:3;--wide-rows:3"));
        assert!(!current.contains("gone") && !baseline.contains("new"));
    }

    #[test]
    fn a_label_is_never_cut_inside_brackets() {
        for (name, expected) in [
            ("a::b::c::d", "c::d"),
            (
                "a::b::{{closure}}::{{closure}}",
                "b::{{closure}}::{{closure}}",
            ),
            ("<a::B as c::D>::e", "<a::B as c::D>::e"),
            ("a::B<fn() -> c::D>::e", "B<fn() -> c::D>::e"),
        ] {
            assert_eq!(short_name(&frame(name, 1, 0.0, None)), expected);
        }
    }
}
