//! What it takes to repeat each run: its command, seed, protocol, environment, builds and inputs.

use super::grid::{self, Cell, Column, Line};
use super::markup::{Prose, Text, command, moment, put, term};
use crate::analysis::{MergedRuns, SourceRun};
use crate::model::{Build, EnvironmentSnapshot, Identity, Provenance, RunStart};
use crate::report::{baselines, units};
use serde_json::Value;

const INPUTS: [Column; 5] = [
    ("Case", "name"),
    ("Scale", "name"),
    ("Generator", "name"),
    ("Fixtures", "name"),
    ("First dataset", "name"),
];

pub(super) fn write(out: &mut String, merged: &MergedRuns<'_>) {
    put!(out, "\n<section id=runs><h2>Runs</h2>");
    for source in &merged.sources {
        let run = source.run;
        let known = run
            .environment
            .as_ref()
            .map(|environment| &environment.provenance);
        let suite = Some(run.suite().to_string())
            .filter(|suite| !suite.is_empty())
            .unwrap_or_else(|| run.run_id.clone());
        let facts = [
            run.timestamp().map(moment),
            known.and_then(commit),
            Some(units::counted(run.benchmarks().count(), "benchmark")),
            source.is_older.then(|| "older".to_owned()),
            (!run.complete).then(|| "unfinished".to_owned()),
        ];
        let (facts, open) = (
            joined(facts, " · "),
            if source.age == 0 { " open" } else { "" },
        );
        put!(
            out,
            "\n<details class=\"card run\" id=run-{}{open}><summary><b>{}</b> ",
            source.age,
            Text(&suite)
        );
        put!(out, "<span class=faint>{facts}</span></summary>");
        if let Some(start) = run.start.as_ref().filter(|start| !start.command.is_empty()) {
            put!(out, "<h3>Run it again</h3>{}", command(&start.command));
        }
        put!(out, "<div class=columns><div><h3>Protocol</h3><dl>");
        text(
            out,
            "run",
            Some(run.run_id.as_str()).filter(|id| !id.is_empty()),
        );
        text(
            out,
            "seed",
            run.seed.map(|seed| seed.to_string()).as_deref(),
        );
        run.start.iter().for_each(|start| protocol(out, start));
        put!(out, "</dl></div>");
        run.environment
            .iter()
            .for_each(|snapshot| environment(out, snapshot));
        put!(out, "</div>");
        run.start
            .iter()
            .filter(|start| !start.builds.is_empty())
            .for_each(|start| builds(out, start));
        inputs(out, merged, source);
        put!(out, "</details>");
    }
    put!(out, "</section>");
}

fn joined(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> String {
    parts
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(separator)
}

fn text(out: &mut String, name: &str, value: Option<&str>) {
    term(
        out,
        &name.replace('_', " "),
        value.map(Text).as_ref().map(|value| value as _),
    );
}

/// The branch and commit, as markup.
pub(super) fn commit(known: &Provenance) -> Option<String> {
    let id = known.revision.as_ref().map(|id| {
        format!(
            "<code>{}</code>",
            Text(&id.chars().take(9).collect::<String>())
        )
    });
    let dirty = (known.dirty == Some(true)).then(|| "with changes".to_owned());
    Some(joined(
        [
            known.branch.as_deref().map(|name| Text(name).to_string()),
            id,
            dirty,
        ],
        " ",
    ))
    .filter(|all| !all.is_empty())
}

fn protocol(out: &mut String, start: &RunStart) {
    let limits = crate::model::json::to_value(&start.protocol.limits(&Default::default()));
    for fields in [crate::model::json::to_value(&start.protocol), limits]
        .iter()
        .filter_map(Value::as_object)
    {
        // The limits repeat the overrides, filled in from the preset.
        for (name, value) in fields
            .iter()
            .filter(|(name, _)| fields.get("overrides").is_none() || *name != "fewest_rounds")
        {
            let (name, unit) = match name.rsplit_once('_') {
                Some((name, "secs")) => (name, " s"),
                Some((name, "pct")) => (name, "%"),
                _ => (name.as_str(), ""),
            };
            let number = value.as_f64().map(|number| format!("{number}{unit}"));
            text(
                out,
                name,
                value
                    .as_str()
                    .map(|word| word.replace('_', " "))
                    .or(number)
                    .as_deref(),
            );
        }
    }
    text(out, "identity", start.protocol_id.as_deref());
    text(
        out,
        "written by",
        Some(start.producer.as_str()).filter(|producer| !producer.is_empty()),
    );
}

fn environment(out: &mut String, snapshot: &EnvironmentSnapshot) {
    put!(out, "<div><h3>Environment</h3><dl>");
    for (name, value) in snapshot.compatibility_fields() {
        text(
            out,
            name,
            Some(value.as_deref().map_or(
                "unknown",
                |value| if value.is_empty() { "none" } else { value },
            )),
        );
    }
    let known = &snapshot.provenance;
    for (name, value) in [
        ("os", &known.os),
        ("host", &known.hostname),
        ("commit", &known.revision),
    ] {
        text(out, name, value.as_deref());
    }
    put!(out, "</dl></div>");
}

fn builds(out: &mut String, start: &RunStart) {
    let facts = |build: &Build| {
        let facts = [
            Some(build.id.clone()),
            build.toolchain.clone(),
            build.flags.clone().filter(|flags| !flags.is_empty()),
            (!build.features.is_empty()).then(|| format!("features {}", build.features.join(", "))),
            Some(
                if build.optimized {
                    "optimised"
                } else {
                    "not optimised"
                }
                .to_owned(),
            ),
            Some(
                if build.aligned {
                    "aligned"
                } else {
                    "not aligned"
                }
                .to_owned(),
            ),
        ];
        joined(facts, " · ")
    };
    put!(out, "<h3>Builds</h3><ul class=plain>");
    let described = [(start.builds[0].label.clone(), Vec::new())]
        .into_iter()
        .chain(baselines::describe(start));
    for (build, (origin, differences)) in start.builds.iter().zip(described) {
        put!(
            out,
            "<li>{}<p class=\"faint small\">{}</p>",
            Text(&origin),
            Text(&facts(build))
        );
        differences
            .iter()
            .for_each(|text| put!(out, "<p class=caution>{}</p>", Prose(text)));
        put!(out, "</li>");
    }
    put!(out, "</ul>");
}

/// The generator and fingerprint of each scale whose results on the page come from this run.
fn inputs(out: &mut String, merged: &MergedRuns<'_>, source: &SourceRun<'_>) {
    let identity = |made: &Identity| format!("{} v{}", Text(&made.id), Text(&made.version));
    let mut entries: Vec<_> = merged
        .entries()
        .filter(|entry| entry.source.index == source.index)
        .collect();
    entries
        .retain(|entry| entry.result.fingerprint.is_some() || entry.case.plan.generator.is_some());
    entries.dedup_by_key(|entry| (&entry.result.case, &entry.result.scale));
    let mut lines: Vec<Line> = Vec::new();
    for entry in entries {
        let (plan, result) = (&entry.case.plan, entry.result);
        let mut fixtures: Vec<String> = plan
            .implementations
            .iter()
            .filter_map(|own| own.fixture.as_ref())
            .map(identity)
            .collect();
        fixtures.dedup();
        let origin = if result.content_hashed == Some(false) {
            " (not from its content)"
        } else {
            ""
        };
        let cells = [
            Text(&plan.id).to_string(),
            Text(result.scale.as_deref().unwrap_or_default()).to_string(),
            plan.generator.as_ref().map(identity).unwrap_or_default(),
            fixtures.join(", "),
            result
                .fingerprint
                .as_ref()
                .map(|hash| format!("<code>{}</code>{origin}", Text(hash)))
                .unwrap_or_default(),
        ];
        lines.push((String::new(), cells.map(Cell::from).into()));
    }
    if !lines.is_empty() {
        put!(
            out,
            "<details><summary>Generators and fingerprints</summary>"
        );
        grid::write(out, "", &INPUTS, &lines);
        put!(out, "</details>");
    }
}
