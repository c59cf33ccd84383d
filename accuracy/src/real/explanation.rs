//! Reads what mare_mark says beyond its verdict: whether the code changed, and the causes.

use crate::error::Result;
use crate::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Changed,
    Unknown,
    Same,
}

/// What a run said about the code of one benchmark.
#[derive(Default, Serialize, Deserialize)]
pub struct Explanation {
    /// It is `None` if the run had no row for the benchmark, or no such field in it.
    pub code: Option<Code>,
    pub changed_functions: Vec<String>,
    /// The functions of the causes, the largest first.
    pub causes: Vec<String>,
    /// Why the code is `unknown` or the causes are missing.
    pub reasons: Vec<String>,
}

impl Explanation {
    /// Reads a JSON row, and the [`events`] of its run.
    pub fn read(row: &Value, events: &[Value]) -> Self {
        let versus = &row["vs_build"];
        let list = |field: &str| versus[field].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let is_about_row = |event: &&Value| {
            let mut parts = ["case", "implementation", "scale"].into_iter();
            event["type"] == "code" && parts.all(|it| row[it].is_null() || event[it] == row[it])
        };
        let own_reasons = events.iter().filter(is_about_row).map(|it| &it["reason"]);
        let mut reasons: Vec<String> = own_reasons.filter_map(text).collect();
        if reasons.is_empty() {
            reasons.extend(events.iter().filter_map(|it| text(&it["message"])));
        }
        Self {
            code: Code::deserialize(&versus["code"]).ok(),
            changed_functions: list("changed_functions").filter_map(text).collect(),
            causes: list("causes")
                .filter_map(|it| text(&it["function"]))
                .collect(),
            reasons,
        }
    }

    /// The answer about the code, with the changed functions or the reasons, as a table's cell.
    pub fn describe_code(&self) -> String {
        match self.code {
            Some(Code::Same) => "same".to_owned(),
            Some(Code::Changed) => format!("changed: {}", names(&self.changed_functions)),
            Some(Code::Unknown) => {
                format!("unknown: {}", self.reasons.join("; ").replace('\n', " "))
            }
            None => "no answer".to_owned(),
        }
    }
}

/// The first few of `functions`, as a table's cell.
pub fn names(functions: &[String]) -> String {
    const SHOWN: usize = 3;
    let mut parts: Vec<String> = functions
        .iter()
        .take(SHOWN)
        .map(|it| format!("`{it}`"))
        .collect();
    if functions.len() > SHOWN {
        parts.push(format!("and {} more", functions.len() - SHOWN));
    }
    parts.join(", ")
}

/// The `code` events and `unexplained` notices in the records under `home`.
pub fn events(home: &Path) -> Result<Vec<Value>> {
    let mut events = Vec::new();
    if !home.join("runs").exists() {
        return Ok(events);
    }
    for record in files::read(home, &["runs"])?.values() {
        let record = String::from_utf8_lossy(record);
        let lines = record.lines().filter(|line| {
            line.contains(r#""type":"code""#) || line.contains(r#""kind":"unexplained""#)
        });
        events.extend(lines.filter_map(|line| serde_json::from_str::<Value>(line).ok()));
    }
    Ok(events)
}
