//! Writes the section of the HTML report that shows what `mare-mark explain` found.

use super::flame_graph;
use super::markup::{Code, Escaped, Prose, Timestamp, commit};
use super::table::{Column, Table};
use crate::analysis::{MergedRuns, RunResults};
use crate::model::{Cost, Explanation};
use crate::report::append::{Joined, put};
use crate::report::explanation::{change_or_share, instruction_counts, sampled_time};

const COLUMNS: &[Column] = &[
    ("Name", "name"),
    ("Change", ""),
    ("Share", ""),
    ("Before", ""),
    ("Now", ""),
];

/// Appends the section, unless no run has an explanation.
pub(super) fn write_section(out: &mut String, merged: &MergedRuns<'_>) {
    if merged.explained.is_empty() {
        return;
    }
    put!(out, "<section id=explanations><h2>Explanations</h2>");
    for source in &merged.explained {
        if let Some(explanation) = &source.run.explanation {
            // After a later run, the code may no longer be the one that was explained.
            let open = if source.is_older { "" } else { " open" };
            put!(out, "\n<details class=\"card explanation\"{open}>");
            write_summary(out, explanation, source.run);
            write_body(out, explanation);
            put!(out, "</details>");
        }
    }
    put!(out, "</section>\n");
}

fn write_summary(out: &mut String, explanation: &Explanation, run: &RunResults) {
    let mut parts = Joined::new(" · ");
    parts.push(&format_args!("<b>{}</b>", Escaped(&explanation.name)));
    if let Some(baseline) = &explanation.baseline {
        parts.push(&format_args!("against {}", Escaped(baseline)));
    }
    parts.push(&Escaped(&run.suite().to_string()));
    let environment = run.environment.as_ref();
    parts.push_some(environment.and_then(|it| commit(&it.provenance)).as_deref());
    if let Some(time) = run.timestamp() {
        parts.push(&Timestamp(time));
    }
    put!(out, "<summary>{parts}</summary>");
}

fn write_body(out: &mut String, explanation: &Explanation) {
    for note in &explanation.notes {
        put!(out, "<p class=caution>{}</p>", Prose(note));
    }
    if let Some(counts) = instruction_counts(explanation) {
        put!(out, "<p>{}</p>", Escaped(&counts));
    }
    if !explanation.frames.is_empty() {
        write_flame_graphs(out, explanation);
    }
    write_table(out, "Functions", &explanation.functions, explanation);
    write_table(out, "Source lines", &explanation.lines, explanation);
    if !explanation.assembly.is_empty() {
        write_assembly(out, explanation);
    }
}

fn write_flame_graphs(out: &mut String, explanation: &Explanation) {
    put!(
        out,
        "<h3>Flame graph</h3><p class=\"faint small\">The width of a frame is its time in one \
         call. Its callees are below it, and <i>italic</i> frames are inlined."
    );
    let has_baseline = explanation.baseline.is_some();
    if has_baseline {
        put!(
            out,
            " Frames that <span class=more>gained time</span> and <span class=less>lost time\
             </span> are coloured by how much."
        );
        if explanation.frames.iter().any(|it| it.baseline_ns.is_none()) {
            put!(out, " The baseline has no time for the blue ones.");
        }
    }
    put!(out, "</p>");
    flame_graph::write(out, explanation, |frame| Some(frame.ns));
    if has_baseline {
        put!(
            out,
            "<details><summary>The baseline's graph, with the frames that are gone</summary>"
        );
        flame_graph::write(out, explanation, |frame| frame.baseline_ns);
        put!(out, "</details>");
    }
}

fn write_table(out: &mut String, heading: &str, costs: &[Cost], explanation: &Explanation) {
    if costs.is_empty() {
        return;
    }
    let mut table = Table::new(COLUMNS);
    for cost in costs {
        table.start_row("");
        let (name, figure) = (&cost.name, change_or_share(cost, explanation));
        if cost.text.is_empty() {
            table.add(&Code(name));
        } else {
            let text = Code(&cost.text);
            table.add(&format_args!("{text}<small>{}</small>", Escaped(name)));
        }
        if let Some(delta) = cost.delta_ns() {
            let class = if delta > 0.0 { "more" } else { "less" };
            table.add(&format_args!("<b class={class}>{figure}</b>"));
            table.add_empty();
        } else {
            table.add_empty();
            table.add(&figure);
        }
        table.add_number(cost.baseline_ns, sampled_time);
        table.add(&sampled_time(cost.ns));
    }
    put!(out, "<h3>{heading}</h3>");
    table.write(out, "");
}

fn write_assembly(out: &mut String, explanation: &Explanation) {
    let function = Code(&explanation.assembly_of);
    put!(out, "<h3>Assembly of {function}</h3>");
    put!(out, "<pre class=assembly tabindex=0>");
    let time = |ns: Option<f64>| ns.filter(|ns| *ns > 0.0).map(sampled_time);
    let mut write_line = |class: &str, before: &str, now: &str, text: &str| {
        put!(out, "<span{class}><i>");
        if explanation.baseline.is_some() {
            put!(out, "{before:>8} ");
        }
        put!(out, "{now:>8}</i> {}\n</span>", Escaped(text));
    };
    write_line("", "before", "now", "");
    for line in &explanation.assembly {
        let class = match line.name.as_bytes().first() {
            Some(b'+') => " class=gained",
            Some(b'-') => " class=lost",
            _ => "",
        };
        let before = time(line.baseline_ns).unwrap_or_default();
        let now = time(Some(line.ns)).unwrap_or_default();
        write_line(class, &before, &now, &line.name);
    }
    put!(out, "</pre>");
}
