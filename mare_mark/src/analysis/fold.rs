//! Sorting a stream of events into runs, cases and scales.

use super::cell::Cell;
use super::rows::Setting;
use super::tuned::Search;
use super::{CaseResults, RunResults};
use crate::model::{
    BenchmarkPlan, CasePlan, CompactSort, Event, ImplementationPlan, Notice, Observation, RunStart,
    RunSummary, Validation, ValidationFailure,
};
use std::collections::HashMap;
use std::fmt;

/// The results of each run in `events`.
pub fn analyze<'e>(events: impl IntoIterator<Item = &'e Event>) -> Vec<RunResults> {
    let mut analysis = Analysis::default();
    events.into_iter().for_each(|event| analysis.push(event));
    analysis.finish()
}

/// [`analyze`], an event at a time, for a record too large to hold.
#[derive(Default)]
pub struct Analysis {
    finished: Vec<RunResults>,
    open: Option<Run>,
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis")
            .field("finished", &self.finished.len())
            .finish_non_exhaustive()
    }
}

impl Analysis {
    /// Takes in the next event. A `run_start` opens a run, and a `summary` closes one.
    pub fn push(&mut self, event: &Event) {
        match event {
            Event::RunStart(start) => self.finished.extend(
                self.open
                    .replace(Run::planned(start))
                    .map(|run| run.close(None)),
            ),
            Event::Summary(summary) => self
                .finished
                .push(self.open.take().unwrap_or_default().close(Some(summary))),
            other => self.open.get_or_insert_default().push(other),
        }
    }

    /// The results so far of one case of the run that is still open.
    pub(crate) fn case(&self, id: &str) -> Option<CaseResults> {
        let run = self.open.as_ref()?;
        Some(run.cases[*run.index.get(id)?].results(&run.setting(None)))
    }

    /// The results of each run, in the order that they came.
    pub fn finish(mut self) -> Vec<RunResults> {
        self.finished.extend(self.open.map(|run| run.close(None)));
        self.finished
    }
}

#[derive(Default)]
struct Run {
    start: Option<RunStart>,
    cases: Vec<Case>,
    index: HashMap<String, usize>,
    notices: Vec<Notice>,
    /// In a record with no plan: the latest observation, and the checks since.
    observed: Option<Observation>,
    unplaced: Vec<Event>,
}

impl Run {
    fn planned(start: &RunStart) -> Self {
        let mut start = start.clone();
        let cases: Vec<Case> = std::mem::take(&mut start.plan)
            .into_iter()
            .map(Case::planned)
            .collect();
        let index = cases
            .iter()
            .enumerate()
            .map(|(at, case)| (case.plan.id.clone(), at))
            .collect();
        Self {
            start: Some(start),
            cases,
            index,
            ..Self::default()
        }
    }

    fn case(&mut self, id: &str) -> &mut Case {
        let at = self.index.get(id).copied().unwrap_or_else(|| {
            self.index.insert(id.to_owned(), self.cases.len());
            self.cases.push(Case {
                plan: CasePlan {
                    id: id.to_owned(),
                    ..CasePlan::default()
                },
                ..Case::default()
            });
            self.cases.len() - 1
        });
        &mut self.cases[at]
    }

    /// Files the checks that were waiting for an observation to say where they belong.
    ///
    /// The MoonBit library checks a dataset and then times it. Its checks always give the scale's text but may leave
    /// out the case and dataset, and its older observations give the dataset alone.
    fn place_checks(&mut self) {
        for mut event in std::mem::take(&mut self.unplaced) {
            let validation = match &mut event {
                Event::Validation(validation) => &mut **validation,
                Event::ValidationFailure(failure) => &mut failure.validation,
                _ => continue,
            };
            if let Some(observed) = &self.observed {
                if validation.case.is_empty() {
                    (validation.case, validation.dataset_id) =
                        (observed.case.clone(), observed.dataset_id);
                }
                if observed.scale.is_none() {
                    validation.scale = None;
                }
            }
            self.file(&event);
        }
    }

    fn push(&mut self, event: &Event) {
        match event {
            _ if self.start.is_some() => {}
            Event::Validation(_) | Event::ValidationFailure(_) => {
                return self.unplaced.push(event.clone());
            }
            Event::Observation(observation) => {
                self.observed = Some(observation.clone());
                self.place_checks();
            }
            _ => {}
        }
        self.file(event);
    }

    fn file(&mut self, event: &Event) {
        match event {
            Event::Observation(observation) => {
                let scale = observation
                    .scale
                    .clone()
                    .unwrap_or_else(|| observation.dataset_id.to_string());
                let case = self.case(&observation.case);
                case.note_observed(&observation.implementation);
                case.cell(&scale).observe(observation);
            }
            Event::Validation(validation) => self
                .case(&validation.case)
                .cell_of(validation)
                .validate(validation),
            Event::ValidationFailure(failure) => {
                self.case(&failure.validation.case)
                    .cell_of(&failure.validation)
                    .fail(failure);
            }
            Event::Calibration(calibration) => {
                if let Some(scale) = &calibration.scale {
                    self.case(&calibration.case)
                        .cell(scale)
                        .calibrate(calibration);
                }
            }
            Event::Pool(pool) => self.case(&pool.case).cell(&pool.scale).pool(pool),
            Event::Metrics(metrics) => self
                .case(&metrics.case)
                .cell(&metrics.scale)
                .measure(metrics),
            Event::SeriesEnd(end) => self.case(&end.case).cell(&end.scale).end(end),
            Event::Tuning(event) => self.case(&event.case).search.push(event),
            Event::Notice(notice) => match (&notice.case, &notice.scale) {
                (Some(case), Some(scale)) => self.case(case).cell(scale).notice(notice),
                _ => self.notices.push(notice.clone()),
            },
            Event::RunStart(_) | Event::Summary(_) => {}
        }
    }

    fn setting<'r>(&'r self, summary: Option<&RunSummary>) -> Setting<'r> {
        let mut protocol = self
            .start
            .as_ref()
            .map(|start| start.protocol)
            .unwrap_or_default();
        if let Some(foreign) = summary.and_then(|summary| summary.protocol.as_ref()) {
            protocol.overrides.threshold_pct = foreign["practical_delta_pct"]
                .as_f64()
                .filter(|pct| *pct >= 0.0);
            protocol.outliers =
                crate::model::json::from_value(&foreign["outlier_policy"]).unwrap_or_default();
        }
        Setting {
            protocol,
            seed: self
                .start
                .as_ref()
                .and_then(|start| start.seed)
                .or(summary.and_then(|summary| summary.seed)),
            builds: self.start.as_ref().map_or(&[], |start| &start.builds),
        }
    }

    fn close(mut self, summary: Option<&RunSummary>) -> RunResults {
        self.place_checks();
        let cases = std::mem::take(&mut self.cases);
        let setting = self.setting(summary);
        let cases = cases.into_iter().map(|case| case.results(&setting));
        RunResults {
            cases: cases
                .filter(|case| {
                    !(case.benchmarks.is_empty()
                        && case.failures.is_empty()
                        && case.tuning.is_none())
                })
                .collect(),
            run_id: self
                .start
                .as_ref()
                .map(|s| &s.run_id)
                .or(summary.map(|s| &s.run_id))
                .cloned()
                .unwrap_or_default(),
            environment: self
                .start
                .as_ref()
                .map(|s| &s.environment)
                .or(summary.and_then(|s| s.environment.as_ref()))
                .cloned(),
            seed: setting.seed,
            complete: summary.is_some_and(|summary| summary.complete != Some(false)),
            start: self.start,
            notices: self.notices,
        }
    }
}

#[derive(Default)]
struct Case {
    plan: CasePlan,
    is_planned: bool,
    /// Each scale's text and events, in the order first seen.
    cells: Vec<(String, Cell)>,
    index: HashMap<String, usize>,
    first_observed: Option<String>,
    search: Search,
}

impl Case {
    fn planned(mut plan: CasePlan) -> Self {
        plan.benchmarks
            .retain(|benchmark| benchmark.implementation < plan.implementations.len());
        Self {
            plan,
            is_planned: true,
            ..Self::default()
        }
    }

    fn note_observed(&mut self, implementation: &str) {
        self.first_observed
            .get_or_insert_with(|| implementation.to_owned());
    }

    fn cell(&mut self, scale: &str) -> &mut Cell {
        let at = self.index.get(scale).copied().unwrap_or_else(|| {
            self.index.insert(scale.to_owned(), self.cells.len());
            self.cells.push((scale.to_owned(), Cell::default()));
            self.cells.len() - 1
        });
        &mut self.cells[at].1
    }

    fn cell_of(&mut self, validation: &Validation) -> &mut Cell {
        self.cell(
            &validation
                .scale
                .clone()
                .unwrap_or_else(|| validation.dataset_id.to_string()),
        )
    }

    /// The plan that the events imply, for a record that states none.
    fn implied_plan(&self) -> CasePlan {
        let mut plan = self.plan.clone();
        let mut positions: HashMap<&str, usize> = HashMap::new();
        let seen = self
            .cells
            .iter()
            .flat_map(|(_, cell)| cell.implementations());
        for name in self.first_observed.as_deref().into_iter().chain(seen) {
            positions.entry(name).or_insert_with(|| {
                plan.implementations.push(ImplementationPlan {
                    name: name.to_owned(),
                    ..Default::default()
                });
                plan.implementations.len() - 1
            });
        }
        for (scale, (text, cell)) in self.cells.iter().enumerate() {
            plan.scales.push(text.clone());
            let mut present: Vec<(usize, &str)> = cell
                .implementations()
                .map(|name| (positions[name], name))
                .collect();
            present.compact_sort_by(Ord::cmp);
            plan.benchmarks
                .extend(present.into_iter().map(|(implementation, name)| {
                    let parts: Vec<&str> = [self.plan.id.as_str(), name, text]
                        .into_iter()
                        .filter(|p| !p.is_empty())
                        .collect();
                    BenchmarkPlan {
                        name: parts.join("/"),
                        implementation,
                        scale,
                        unsupported: false,
                    }
                }));
        }
        plan
    }

    fn results(&self, setting: &Setting<'_>) -> CaseResults {
        let plan = if self.is_planned {
            self.plan.clone()
        } else {
            self.implied_plan()
        };
        let mut benchmarks = Vec::new();
        for at_scale in plan.benchmarks.chunk_by(|a, b| a.scale == b.scale) {
            if let Some(&at) = self.index.get(plan.scale_text(at_scale[0].scale)) {
                benchmarks.extend(
                    self.cells[at]
                        .1
                        .rows(&plan, at_scale, setting, &self.search),
                );
            }
        }
        let failures: Vec<ValidationFailure> = self
            .cells
            .iter()
            .flat_map(|(_, cell)| cell.failures())
            .collect();
        CaseResults {
            threshold_pct: setting.protocol.limits(&plan.overrides).threshold_pct,
            plan,
            benchmarks,
            failures,
            tuning: self.search.tuning.clone(),
            standings: self.search.standings.clone(),
        }
    }
}
