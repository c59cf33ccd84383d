//! Writes what `mare-mark explain` found: a flame graph, functions, source lines and assembly.

use super::flame_graph;
use super::markup::{Code, Escaped, Prose, Timestamp, commit};
use super::table::{Column, Table};
use crate::analysis::{MergedRuns, RunResults, SourceRun};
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

/// Appends a section with the explanations that are not `shown_elsewhere`, if there are any. Those
/// are of benchmarks that did not change, or are from older runs.
pub(super) fn write_section(
    out: &mut String,
    merged: &MergedRuns<'_>,
    shown_elsewhere: &dyn Fn(&SourceRun<'_>) -> bool,
) {
    let mut cards = String::new();
    for source in &merged.explained {
        if let Some(explanation) = &source.run.explanation
            && !shown_elsewhere(source)
        {
            // After a later run, the code may no longer be the one that was explained.
            let open = if source.is_older { "" } else { " open" };
            put!(&mut cards, "\n<details class=card{open}>");
            write_summary(&mut cards, explanation, source.run);
            write_explanation(&mut cards, explanation);
            put!(&mut cards, "</details>");
        }
    }
    if !cards.is_empty() {
        put!(
            out,
            "<section id=explanations><h2>Profiles</h2>{cards}</section>\n"
        );
    }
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

/// Appends the flame graph and the source line that matters most. The rest starts collapsed.
pub(super) fn write_explanation(out: &mut String, explanation: &Explanation) {
    put!(out, "<div class=explanation>");
    for note in &explanation.notes {
        put!(out, "<p class=caution>{}</p>", Prose(note));
    }
    if let Some(line) = explanation.lines.first().filter(|it| !it.text.is_empty()) {
        let role = match line.baseline_ns {
            Some(_) => "whose time changed most",
            None => "that takes the most time",
        };
        put!(
            out,
            "<p>The line {role} is {} ({}): {}</p>",
            Escaped(&line.name),
            change_or_share(line, explanation),
            Code(line.text.trim())
        );
    }
    if !explanation.frames.is_empty() {
        flame_graph::write(out, explanation, |frame| Some(frame.ns));
        write_legend(out, explanation);
    }
    if !explanation.frames.is_empty() && explanation.baseline.is_some() {
        put!(
            out,
            "<details><summary>The baseline's flame graph</summary>"
        );
        flame_graph::write(out, explanation, |frame| frame.baseline_ns);
        put!(out, "</details>");
    }
    put!(
        out,
        "<details><summary>Functions, source lines and assembly</summary>"
    );
    if let Some(counts) = instruction_counts(explanation) {
        put!(out, "<p>{}</p>", Escaped(&counts));
    }
    let heading = "Functions, without what they call";
    write_table(out, heading, &explanation.functions, explanation);
    write_table(out, "Source lines", &explanation.lines, explanation);
    if !explanation.assembly.is_empty() {
        write_assembly(out, explanation);
    }
    put!(out, "</details></div>");
}

/// Appends the sentences that say how to read the flame graph.
fn write_legend(out: &mut String, explanation: &Explanation) {
    put!(
        out,
        "<p class=\"faint small\">A bar is a function, as wide as its time, above those that it \
         calls. <i>Italic</i> ones are inlined."
    );
    if explanation.baseline.is_some() {
        put!(
            out,
            " Colour shows how much <span class=more>slower (+)</span> or \
             <span class=less>faster (-)</span> each became."
        );
        if explanation.frames.iter().any(|it| it.baseline_ns.is_none()) {
            put!(out, " The baseline has no time for the blue ones.");
        }
    }
    put!(out, "</p>");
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
    put!(out, "<h4>{heading}</h4>");
    table.write(out, "");
}

fn write_assembly(out: &mut String, explanation: &Explanation) {
    let function = Code(&explanation.assembly_of);
    put!(out, "<h4>Assembly of {function}</h4>");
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
