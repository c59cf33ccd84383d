//! Reads from a record the settings that the analysis of its cases depends on.

use crate::model::{Build, RunProtocol, RunStart, RunSummary, json};

/// The settings that apply to every case of a run.
pub(crate) struct RunSettings<'r> {
    pub protocol: RunProtocol,
    pub seed: Option<u64>,
    /// The current build, followed by the baselines.
    pub builds: &'r [Build],
}

impl<'r> RunSettings<'r> {
    /// Reads the settings from the first and the last event of a run. This crate writes them in
    /// `start`. The MoonBit library writes them in `summary`, under its own names.
    pub fn new(start: Option<&'r RunStart>, summary: Option<&RunSummary>) -> Self {
        let mut protocol = start.map(|start| start.protocol).unwrap_or_default();
        if let Some(moonbit) = summary.and_then(|summary| summary.protocol.as_ref()) {
            protocol.overrides.threshold_pct = moonbit["practical_delta_pct"]
                .as_f64()
                .filter(|pct| *pct >= 0.0);
            protocol.outliers = json::from_value(&moonbit["outlier_policy"]).unwrap_or_default();
        }
        let summary_seed = summary.and_then(|summary| summary.seed);
        Self {
            protocol,
            seed: start.and_then(|start| start.seed).or(summary_seed),
            builds: start.map_or(&[], |start| &start.builds),
        }
    }
}
