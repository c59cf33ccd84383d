//! Writes the page's "Runs" section, which holds what is needed to repeat each run: its command,
//! seed, protocol, environment, builds and inputs.

use super::markup::{self, Code, Escaped, Timestamp, write_deferred, write_term};
use super::table::{Column, Table};
use crate::analysis::{Entry, MergedRuns, RunResults, SourceRun};
use crate::model::{Build, EnvironmentSnapshot, Identity, Overrides, RunStart, json};
use crate::report::append::{Joined, comma_separated, put};
use crate::report::escape::shell_words;
use crate::report::{baselines, units};
use serde_json::Value;

const INPUT_COLUMNS: &[Column] = &[
    ("Case", "name"),
    ("Scale", "name"),
    ("Generator", "name"),
    ("Fixtures", "name"),
    ("Hash of the first input", "name"),
];

/// The record's names and values that do not explain themselves, and the page's words for them.
const PLAIN_WORDS: &[(&str, &str)] = &[
    ("design", "inputs that are timed"),
    ("coverage", "inputs that are checked"),
    ("order", "order of turns"),
    ("batch", "size of a batch"),
    ("schedule", "way of taking turns"),
    ("budget", "time per benchmark"),
    ("gate", "slowdown that fails"),
    ("dtype_abi", "word size, byte order"),
    ("concurrency", "hardware threads"),
    ("frequency_policy", "CPU frequency policy"),
    ("gc", "garbage collector"),
    ("hierarchical", "new ones in each round"),
    ("fixed_dataset", "always the first"),
    ("multiple_datasets", "a new one in each turn"),
    ("every_dataset", "each, before it is timed"),
    ("confirmatory_only", "those that count towards a verdict"),
    ("every_measurement", "each, before and after it is timed"),
    ("balanced_blocks", "shuffled evenly"),
    ("similar_cost", "the same for similar times"),
    ("report_only", "counted, and kept"),
];

pub(super) fn write_section(out: &mut String, merged: &MergedRuns<'_>) {
    put!(out, "\n<section id=runs><h2>Runs</h2>");
    for source in &merged.sources {
        let (run, age) = (source.run, source.age);
        put!(out, "\n<details class=\"card run\" id=run-{age}>");
        write_summary(out, source);
        if let Some(start) = run.start.as_ref().filter(|start| !start.command.is_empty()) {
            let command = markup::command(&shell_words(&start.command));
            put!(out, "<h3>Run it again</h3>{command}");
        }
        put!(out, "<div class=columns>");
        write_protocol(out, run);
        if let Some(environment) = &run.environment {
            write_environment(out, environment);
        }
        put!(out, "</div>");
        if let Some(start) = &run.start {
            write_builds(out, start);
        }
        write_inputs(out, merged, source);
        put!(out, "</details>");
    }
    put!(out, "</section>");
}

/// Appends the line that stands for a run while it is collapsed.
fn write_summary(out: &mut String, source: &SourceRun<'_>) {
    let run = source.run;
    let mut facts = Joined::new(" · ");
    if let Some(timestamp) = run.timestamp() {
        facts.push(&Timestamp(timestamp));
    }
    if let Some(environment) = &run.environment {
        facts.push_some(markup::commit(&environment.provenance).as_deref());
    }
    facts.push(&units::counted(run.benchmarks().count(), "benchmark"));
    facts.push_some(source.is_older.then_some("older"));
    facts.push_some((!run.complete).then_some("unfinished"));
    let suite = run.suite().to_string();
    let name = Escaped(non_empty(&suite).unwrap_or(&run.run_id));
    put!(
        out,
        "<summary><b>{name}</b> <span class=faint>{facts}</span></summary>"
    );
}

fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// Turns one of the record's identifiers into words.
#[inline(never)]
fn as_words(identifier: &str) -> String {
    let plain = PLAIN_WORDS.iter().find(|(known, _)| *known == identifier);
    plain
        .map_or(identifier, |(_, words)| words)
        .replace('_', " ")
}

/// Appends a term whose value is text, if there is a value.
#[inline(never)]
fn write_text_term(out: &mut String, name: &str, value: Option<&str>) {
    if let Some(value) = value {
        write_term(out, &as_words(name), &Escaped(value));
    }
}

/// Appends the run's id and seed, and the settings with which it measured.
fn write_protocol(out: &mut String, run: &RunResults) {
    put!(out, "<div><h3>Settings</h3><dl>");
    write_text_term(out, "run", non_empty(&run.run_id));
    if let Some(seed) = run.seed {
        write_term(out, "seed", &seed);
    }
    if let Some(start) = &run.start {
        let limits = start.protocol.limits(&Overrides::default());
        // The limits include the fewest rounds, so the protocol must not repeat them.
        let mut protocol = start.protocol;
        protocol.fewest_rounds = None;
        write_json_fields(out, &json::to_value(&protocol));
        write_json_fields(out, &json::to_value(&limits));
        write_text_term(out, "hash of the settings", start.protocol_id.as_deref());
        write_text_term(out, "written by", non_empty(&start.producer));
    }
    put!(out, "</dl></div>");
}

/// Appends a term for each field of a JSON object that holds a string or a number. The suffixes
/// `_secs` and `_pct` of a field's name become the unit of its number.
#[inline(never)]
fn write_json_fields(out: &mut String, object: &Value) {
    let Value::Object(fields) = object else {
        return;
    };
    for (name, value) in fields {
        let (name, unit) = match name.rsplit_once('_') {
            Some((name, "secs")) => (name, " s"),
            Some((name, "pct")) => (name, "%"),
            _ => (name.as_str(), ""),
        };
        if let Some(word) = value.as_str() {
            write_text_term(out, name, Some(&as_words(word)));
        } else if let Some(number) = value.as_f64() {
            write_text_term(out, name, Some(&format!("{number}{unit}")));
        }
    }
}

fn write_environment(out: &mut String, environment: &EnvironmentSnapshot) {
    put!(out, "<div><h3>Environment</h3><dl>");
    for (name, value) in &environment.compatibility_fields() {
        let value = match value.as_deref() {
            None => "unknown",
            Some("") => "none",
            Some(value) => value,
        };
        write_text_term(out, name, Some(value));
    }
    let provenance = &environment.provenance;
    write_text_term(out, "os", provenance.os.as_deref());
    write_text_term(out, "host", provenance.hostname.as_deref());
    write_text_term(out, "commit", provenance.revision.as_deref());
    put!(out, "</dl></div>");
}

/// Appends the list of the run's builds: the current one, and then its baselines.
fn write_builds(out: &mut String, start: &RunStart) {
    let [current, others @ ..] = &start.builds[..] else {
        return;
    };
    put!(out, "<h3>Builds</h3><ul class=plain>");
    write_build(out, current, &current.label, &[]);
    for (build, baseline) in others.iter().zip(&baselines::describe(start)) {
        write_build(out, build, &baseline.title, &baseline.differences);
    }
    put!(out, "</ul>");
}

#[inline(never)]
fn write_build(out: &mut String, build: &Build, title: &str, differences: &[String]) {
    let mut facts = Joined::new(" · ");
    facts.push(&build.id);
    facts.push_some(build.toolchain.as_deref());
    facts.push_some(build.flags.as_deref().and_then(non_empty));
    if !build.features.is_empty() {
        let features = comma_separated(&build.features);
        facts.push(&format_args!("features {features}"));
    }
    let not_unless = |is_so: bool| if is_so { "" } else { "not " };
    facts.push(&format_args!("{}optimised", not_unless(build.optimized)));
    facts.push(&format_args!(
        "functions {}aligned to 64 bytes",
        not_unless(build.aligned)
    ));
    let (title, facts) = (Escaped(title), Escaped(&facts.text));
    put!(out, "<li>{title}<p class=\"faint small\">{facts}</p>");
    markup::write_build_differences(out, differences);
    put!(out, "</li>");
}

/// Appends a table of generators, fixtures and fingerprints. It has a row for each case and scale
/// whose results on the page come from this run.
fn write_inputs(out: &mut String, merged: &MergedRuns<'_>, source: &SourceRun<'_>) {
    let mut table = Table::new(INPUT_COLUMNS);
    let mut last_input = None;
    for entry in merged.entries() {
        let result = entry.result;
        let input = Some((&result.case, &result.scale));
        if entry.source.index == source.index
            && (result.fingerprint.is_some() || entry.case.plan.generator.is_some())
            && input != last_input
        {
            add_input_row(&mut table, entry);
            last_input = input;
        }
    }
    if table.row_count() > 0 {
        put!(
            out,
            "<details><summary>Where the inputs came from</summary>"
        );
        let mut markup = String::new();
        table.write(&mut markup, "");
        write_deferred(out, &markup);
        put!(out, "</details>");
    }
}

/// Adds a row with a cell for each of [`INPUT_COLUMNS`].
fn add_input_row(table: &mut Table, entry: &Entry<'_>) {
    let (plan, result) = (&entry.case.plan, entry.result);
    table.start_row("");
    table.add(&Escaped(&plan.id));
    table.add(&Escaped(result.scale.as_deref().unwrap_or_default()));
    table.add(
        &plan
            .generator
            .as_ref()
            .map(id_and_version)
            .unwrap_or_default(),
    );

    let mut fixtures = Joined::new(", ");
    let mut last_fixture = None;
    for implementation in &plan.implementations {
        if let Some(fixture) = &implementation.fixture
            && last_fixture.replace(fixture) != Some(fixture)
        {
            fixtures.push(&id_and_version(fixture));
        }
    }
    table.add(&fixtures);

    let Some(fingerprint) = result.fingerprint.as_deref() else {
        return table.add_empty();
    };
    let caveat = match result.content_hashed {
        Some(false) => " (not from its content)",
        _ => "",
    };
    table.add(&format_args!("{}{caveat}", Code(fingerprint)));
}

/// The markup that names a generator or a fixture, such as `uniform v1`.
#[inline(never)]
fn id_and_version(identity: &Identity) -> String {
    format!("{} v{}", Escaped(&identity.id), Escaped(&identity.version))
}
