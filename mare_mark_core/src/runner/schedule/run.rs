//! One run, from the first line of its record to the last. The caller gives it each case in turn.

use super::case_io::CaseIo;
use super::causes::Profiling;
use super::error::RunError;
use super::measure::{AcrossCases, measure_case, test_case};
use super::participants::{BuildCases, CURRENT_BUILD, Roster, select_participants};
use super::scaled_case::ScaledCase;
use super::summary::CountingSink;
use super::tuning::{test_candidates, tune_case};
use crate::event::Sink;
use crate::generator::stable_fingerprint;
use crate::model::{CasePlan, Event, RunProtocol, RunStart, RunSummary, json};
use crate::runner::clock::Clock;
use crate::runner::connection::Launcher;
use crate::runner::spec::SearchSpaces;
use crate::runner::wire::Manifest;
use std::mem;

/// A run that has written the first line of its record, and not yet the last.
pub(crate) struct Run<'r, 'l> {
    /// What each of the run's builds offers.
    offers: Vec<BuildCases>,
    /// The search spaces of the current build.
    search_spaces: SearchSpaces,
    launcher: &'r mut dyn Launcher<'l>,
    sink: CountingSink<'r>,
    clock: &'r dyn Clock,
    protocol: RunProtocol,
    seed: u64,
    across_cases: AcrossCases,
}

impl<'r, 'l> Run<'r, 'l> {
    /// Writes the first line. `manifests` has one entry for each of `start.builds`. The manifest of a
    /// baseline that cannot run is empty.
    pub fn start(
        mut start: RunStart,
        manifests: Vec<Manifest>,
        launcher: &'r mut dyn Launcher<'l>,
        sink: &'r mut dyn Sink,
        clock: &'r dyn Clock,
    ) -> Result<Self, RunError> {
        start.producer = concat!("mare_mark ", env!("CARGO_PKG_VERSION")).to_owned();
        start.protocol_id = Some(stable_fingerprint(&json::to_string(&start.protocol)));
        let summary = RunSummary {
            run_id: start.run_id.clone(),
            seed: start.seed,
            environment: Some(start.environment.clone()),
            ..RunSummary::default()
        };
        let search_spaces = manifests[CURRENT_BUILD].search_spaces.clone();
        let mut offers = Vec::new();
        for manifest in manifests {
            offers.push(BuildCases::new(manifest.cases));
        }
        let mut run = Self {
            offers,
            search_spaces,
            launcher,
            sink: CountingSink {
                inner: sink,
                summary,
            },
            clock,
            protocol: start.protocol,
            seed: start.seed.unwrap_or_default(),
            across_cases: AcrossCases::default(),
        };
        run.emit(Event::RunStart(Box::new(start)))?;
        Ok(run)
    }

    /// Chooses which benchmarks are profiled after they have been measured.
    pub fn set_profiling(&mut self, profiling: Profiling) {
        self.across_cases.profiling = profiling;
    }

    /// Appends an event to the record, where it stays even if the process dies in the next step.
    pub fn emit(&mut self, event: Event) -> Result<(), RunError> {
        self.sink.emit(&event)?;
        Ok(self.sink.flush()?)
    }

    /// Validates and measures the selected benchmarks of a case at one scale.
    pub fn measure(&mut self, plan: &CasePlan, scale: usize) -> Result<(), RunError> {
        if self.record_earlier_events(plan, scale)? {
            return Ok(());
        }
        let (clock, mut across_cases) = (self.clock, mem::take(&mut self.across_cases));
        let (mut io, roster) = self.prepare(plan, scale)?;
        measure_case(&mut io, roster, clock, &mut across_cases)?;
        self.across_cases = across_cases;
        Ok(())
    }

    /// Validates the selected benchmarks of a case at one scale on the first dataset.
    pub fn test(&mut self, plan: &CasePlan, scale: usize) -> Result<(), RunError> {
        if self.record_earlier_events(plan, scale)? {
            return Ok(());
        }
        let clock = self.clock;
        if plan.tuned {
            let (io, case) = self.open_case(plan, scale);
            return test_candidates(io, case, clock);
        }
        let (mut io, roster) = self.prepare(plan, scale)?;
        test_case(&mut io, roster, clock)
    }

    /// Searches the selected candidates of a tuned case, at all of its selected scales.
    pub fn tune(&mut self, plan: &CasePlan) -> Result<(), RunError> {
        let Some(space) = self.search_spaces.of(&plan.id) else {
            return Ok(());
        };
        let clock = self.clock;
        let (io, case) = self.open_case(plan, 0);
        tune_case(io, case, &space, clock)
    }

    /// Writes the last line. `complete` says whether the run did everything that it planned.
    pub fn finish(mut self, complete: bool) -> Result<RunSummary, RunError> {
        self.sink.summary.complete = Some(complete && !self.launcher.has_ended_early());
        self.emit(Event::Summary(Box::new(self.sink.summary.clone())))?;
        Ok(self.sink.summary)
    }

    /// Records what a case did at one scale, if it has run already. Returns whether it has.
    fn record_earlier_events(&mut self, plan: &CasePlan, scale: usize) -> Result<bool, RunError> {
        let scale = plan.scale_text(scale);
        let Some(events) = self.launcher.take_earlier_events(&plan.id, scale) else {
            return Ok(false);
        };
        for event in &events {
            self.sink.emit(event)?;
        }
        Ok(true)
    }

    fn open_case<'a>(
        &'a mut self,
        plan: &'a CasePlan,
        scale: usize,
    ) -> (CaseIo<'a, 'l>, ScaledCase<'a>) {
        let case = ScaledCase::new(plan, scale, &self.protocol, self.seed);
        let io = CaseIo::new(
            self.launcher,
            &mut self.sink,
            self.clock,
            case.limits.timeout(),
        );
        (io, case)
    }

    /// Opens a case that is not tuned, and selects its participants.
    fn prepare<'a>(
        &'a mut self,
        plan: &'a CasePlan,
        scale: usize,
    ) -> Result<(CaseIo<'a, 'l>, Roster<'a>), RunError> {
        let case = ScaledCase::new(plan, scale, &self.protocol, self.seed);
        let roster = select_participants(case, &self.offers, &mut self.sink)?;
        let io = CaseIo::new(
            self.launcher,
            &mut self.sink,
            self.clock,
            case.limits.timeout(),
        );
        Ok((io, roster))
    }
}
