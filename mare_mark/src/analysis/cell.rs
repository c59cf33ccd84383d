//! The events of one case at one scale, and the rows that they come to.

use super::estimate::{self, Rules, Sample};
use super::tuned::Search;
use super::{Basis, BenchmarkResult, Checked, Comparison, Status, Tally, Throughput, Time, Warning, warnings};
use crate::model::{
    Allocations, BenchmarkPlan, Build, Calibration, CasePlan, Decision, Fingerprint, Latency, Metrics, Notice,
    NoticeKind, Observation, OutcomeKind, Phase, Pool, Role, RunProtocol, SeriesEnd, StopReason, Validation,
    ValidationFailure, ValidationStatus,
};
use crate::stats::Look;
use std::collections::{BTreeMap, HashMap};

/// What holds for a whole run.
pub(super) struct Setting<'r> {
    pub protocol: RunProtocol,
    pub seed: Option<u64>,
    pub builds: &'r [Build],
}

/// One implementation in one build.
#[derive(Default)]
struct Side {
    samples: Vec<Sample>,
    /// Whether any batch was marked as having wrong results.
    has_invalid_batch: bool,
    /// How many confirmatory batches were invalid, discarded or no real time.
    unusable: usize,
    tally: Tally,
    /// The gravest validation so far.
    verdict: Option<Validation>,
    /// The first validation that returned `Err`, raised flags or trapped.
    suspect: Option<Validation>,
    /// The fingerprints of its results, by the first dataset and the number of datasets.
    results: BTreeMap<(u64, Option<u32>), Vec<Fingerprint>>,
    calibration: Option<Calibration>,
    allocations: Option<Allocations>,
    call_times: BTreeMap<u64, u64>,
    stored_ns: Option<f64>,
}

/// Which validation speaks for a benchmark. One dataset that nothing could judge leaves it unchecked.
fn gravity(status: ValidationStatus) -> u8 {
    match status {
        ValidationStatus::Valid => 0,
        ValidationStatus::Skipped => 1,
        ValidationStatus::ExpectedDifference => 2,
        ValidationStatus::Unsupported => 3,
        ValidationStatus::Invalid | ValidationStatus::InfrastructureFailure => 4,
    }
}

impl Side {
    fn judge(&mut self, validation: &Validation) {
        if self.verdict.as_ref().is_none_or(|held| gravity(validation.status) > gravity(held.status)) {
            self.verdict = Some(validation.clone());
        }
    }

    /// Whether its batches alone show it to be wrong, as in a record that leaves its validations out.
    fn is_never_valid(&self) -> bool {
        let is_explained = self.verdict.as_ref().is_some_and(|verdict| gravity(verdict.status) > 1);
        self.has_invalid_batch && self.samples.is_empty() && !is_explained
    }

    fn standing(&self) -> (Status, Checked) {
        if self.is_never_valid() {
            return (Status::Invalid, Checked::Failed);
        }
        let Some(verdict) = &self.verdict else { return (Status::Ok, Checked::Unchecked) };
        match verdict.status {
            ValidationStatus::Valid => (Status::Ok, Checked::Passed),
            ValidationStatus::Skipped => (Status::Ok, Checked::Unchecked),
            ValidationStatus::ExpectedDifference => (Status::Ok, Checked::ExpectedDifference),
            ValidationStatus::Unsupported => (Status::Unsupported, Checked::Unchecked),
            ValidationStatus::Invalid => (Status::Invalid, Checked::Failed),
            ValidationStatus::InfrastructureFailure if verdict.actual_kind == Some(OutcomeKind::Timeout) => {
                (Status::Timeout, Checked::Failed)
            }
            ValidationStatus::InfrastructureFailure => (Status::Crashed, Checked::Failed),
        }
    }

    fn reason(&self) -> Option<String> {
        if self.is_never_valid() {
            return Some("the record marks its batches as invalid".to_owned());
        }
        self.verdict.as_ref().filter(|verdict| verdict.status != ValidationStatus::Valid)?.reason.clone()
    }

    /// Whether each side repeats its own results on some datasets, and the two differ there.
    fn differs_from(&self, other: &Self) -> bool {
        let repeats = |all: &[Fingerprint]| all.len() > 1 && all.iter().all(|one| *one == all[0]);
        let differs = |(key, ours): (_, &Vec<Fingerprint>)| {
            other.results.get(key).is_some_and(|theirs| repeats(ours) && repeats(theirs) && ours[0] != theirs[0])
        };
        self.results.iter().any(differs)
    }

    fn latency(&self) -> Option<Latency> {
        let (&max_ns, _) = self.call_times.last_key_value()?;
        let calls = self.call_times.values().fold(0u64, |sum, count| sum.saturating_add(*count));
        let percentile = |share: f64| {
            let mut rank = (calls as f64 * share).ceil();
            let reached = self.call_times.iter().find(|(_, count)| {
                rank -= **count as f64;
                rank <= 0.0
            });
            reached.map_or(max_ns, |(ns, _)| *ns)
        };
        let clock_ns = self.calibration.as_ref().and_then(|calibration| calibration.clock_ns).unwrap_or(0.0);
        Some(Latency {
            calls,
            p50_ns: percentile(0.5),
            p99_ns: percentile(0.99),
            p999_ns: percentile(0.999),
            max_ns,
            clock_ns,
        })
    }
}

#[derive(Default)]
pub(super) struct Cell {
    /// The current build's implementations, in the order first seen.
    order: Vec<String>,
    /// By implementation, then by build.
    sides: HashMap<String, BTreeMap<usize, Side>>,
    pools: Vec<Pool>,
    end: Option<SeriesEnd>,
    notices: Vec<Notice>,
    failures: Vec<ValidationFailure>,
}

impl Cell {
    fn side(&mut self, implementation: &str, build: usize) -> &mut Side {
        if !self.sides.contains_key(implementation) {
            self.order.push(implementation.to_owned());
            self.sides.insert(implementation.to_owned(), BTreeMap::new());
        }
        self.sides.get_mut(implementation).expect("inserted above").entry(build).or_default()
    }

    fn find(&self, implementation: &str, build: usize) -> Option<&Side> {
        self.sides.get(implementation)?.get(&build)
    }

    pub fn implementations(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(String::as_str)
    }

    pub fn failures(&self) -> impl Iterator<Item = ValidationFailure> {
        self.failures.iter().cloned()
    }

    pub fn observe(&mut self, observation: &Observation) {
        let side = self.side(&observation.implementation, observation.build);
        side.has_invalid_batch |= observation.valid == Some(false);
        match observation.phase {
            Phase::Confirmatory if observation.is_usable() => side.samples.push(observation.into()),
            Phase::Confirmatory => side.unusable += 1,
            Phase::Exploratory => {}
        }
    }

    /// Where the failure of the same culprit is held, if it is.
    fn failure_of(&mut self, validation: &Validation) -> Option<&mut ValidationFailure> {
        let shared = matches!(validation.culprit, Role::Generator | Role::Startup);
        self.failures.iter_mut().find(|held| {
            let held = &held.validation;
            held.culprit == validation.culprit && (shared || held.implementation == validation.implementation)
        })
    }

    pub fn validate(&mut self, validation: &Validation) {
        // A run killed while it shrinks an input has only this to show for the failure.
        if validation.status.is_failure() && validation.build == 0 && self.failure_of(validation).is_none() {
            self.failures.push(ValidationFailure { validation: validation.clone(), ..Default::default() });
        }
        if validation.culprit == Role::Oracle {
            return;
        }
        let side = self.side(&validation.implementation, validation.build);
        side.judge(validation);
        let datasets = u64::from(validation.datasets.unwrap_or(1));
        *match validation.status {
            ValidationStatus::Valid => &mut side.tally.passed,
            ValidationStatus::Invalid => &mut side.tally.invalid,
            ValidationStatus::Skipped => &mut side.tally.unchecked,
            ValidationStatus::ExpectedDifference => &mut side.tally.expected_difference,
            ValidationStatus::Unsupported => &mut side.tally.unsupported,
            ValidationStatus::InfrastructureFailure => &mut side.tally.infrastructure_failure,
        } += datasets;
        match validation.actual_kind {
            Some(OutcomeKind::RaisedFlags) => side.tally.raised_flags += datasets,
            Some(OutcomeKind::Trapped) => side.tally.trapped += datasets,
            _ => {}
        }
        if validation.returned_err || validation.trap.is_some() || !validation.actual_flags.is_empty() {
            side.suspect.get_or_insert_with(|| validation.clone());
        }
        if let Some(fingerprint) = &validation.result_fingerprint {
            side.results.entry((validation.dataset_id, validation.datasets)).or_default().push(fingerprint.clone());
        }
    }

    pub fn fail(&mut self, failure: &ValidationFailure) {
        let mut failure = failure.clone();
        if !failure.validation.status.is_failure() {
            failure.validation.status = ValidationStatus::Invalid;
        }
        if failure.validation.culprit != Role::Oracle {
            self.side(&failure.validation.implementation, failure.validation.build).judge(&failure.validation);
        }
        match self.failure_of(&failure.validation) {
            Some(held) if held.minimal_input.is_none() && held.replay_command.is_none() => *held = failure,
            _ => self.failures.push(failure),
        }
    }

    pub fn calibrate(&mut self, calibration: &Calibration) {
        self.side(&calibration.implementation, 0).calibration = Some(calibration.clone());
    }

    pub fn measure(&mut self, metrics: &Metrics) {
        let side = self.side(&metrics.implementation, metrics.build);
        side.allocations = metrics.allocations.or(side.allocations);
        side.stored_ns = metrics.stored_ns.or(side.stored_ns);
        for &(ns, calls) in &metrics.call_times {
            let count = side.call_times.entry(ns).or_default();
            *count = count.saturating_add(calls);
        }
    }

    pub fn pool(&mut self, pool: &Pool) {
        self.pools.push(pool.clone());
    }

    pub fn end(&mut self, end: &SeriesEnd) {
        self.end = Some(end.clone());
    }

    pub fn notice(&mut self, notice: &Notice) {
        self.notices.push(notice.clone());
    }

    /// A side's samples from the series that counts, in block order.
    fn series(&self, side: &Side) -> Vec<Sample> {
        let first = self.end.as_ref().map_or(0, |end| end.first_round);
        let mut samples: Vec<Sample> =
            side.samples.iter().filter(|s| s.round.is_none_or(|r| r >= first)).copied().collect();
        samples.sort_by_key(|sample| sample.block);
        samples
    }

    fn notices_for<'c>(&'c self, implementation: &'c str) -> impl Iterator<Item = &'c Notice> {
        self.notices
            .iter()
            .filter(move |notice| notice.implementation.as_deref().is_none_or(|name| name == implementation))
    }

    /// The rows of `benchmarks`, which are all at this scale.
    pub fn rows(
        &self,
        plan: &CasePlan,
        benchmarks: &[BenchmarkPlan],
        setting: &Setting<'_>,
        search: &Search,
    ) -> Vec<BenchmarkResult> {
        let rules = Rules {
            threshold_pct: setting.protocol.limits(&plan.overrides).threshold_pct,
            outliers: setting.protocol.outliers,
            look: if self.end.as_ref().is_some_and(|end| end.stop == StopReason::Clear) {
                Look::Interim
            } else {
                Look::Final
            },
            seed: setting.seed.unwrap_or(0),
        };
        let mut rows: Vec<BenchmarkResult> = Vec::new();
        let scale = plan.scale_text(benchmarks[0].scale);
        let searched = search.times(scale);
        for benchmark in benchmarks {
            let Some(mut row) = self.row(plan, benchmark, rules, &searched) else { continue };
            if plan.tuned {
                row.vs_implementation = row.time_ns.and_then(|_| search.verdict(scale, &row.implementation));
            } else if row.time_ns.is_some() {
                let first = rows.first().filter(|first| first.implementation == plan.implementations[0].name);
                row.vs_implementation = first.and_then(|first| against_first(&row, first, rules));
                let baseline = plan.baseline.and_then(|at| Some((at, setting.builds.get(at)?)));
                row.vs_build = baseline.and_then(|(at, build)| self.against_build(&row, at, build, rules));
                warnings::of_comparison(&mut row);
            }
            rows.push(row);
        }
        rows
    }

    fn row(
        &self,
        plan: &CasePlan,
        benchmark: &BenchmarkPlan,
        rules: Rules,
        searched: &HashMap<&str, f64>,
    ) -> Option<BenchmarkResult> {
        let implementation = &plan.implementations[benchmark.implementation].name;
        let side = self.find(implementation, 0)?;
        let (status, validation) = side.standing();
        let pool = self.pools.iter().find(|pool| pool.build == 0);
        let mut row = BenchmarkResult {
            name: benchmark.name.clone(),
            case: plan.id.clone(),
            implementation: implementation.clone(),
            scale: plan.scales.get(benchmark.scale).cloned(),
            status,
            validation,
            reason: side.reason(),
            fingerprint: pool.and_then(|pool| pool.fingerprint.clone()),
            content_hashed: pool.filter(|pool| pool.fingerprint.is_some() && !pool.content_hashed).map(|_| false),
            outcomes: side.tally,
            ..BenchmarkResult::default()
        };
        if status != Status::Ok {
            return Some(row);
        }
        let samples = self.series(side);
        let Some(timing) = estimate::timing(&samples, rules) else {
            let estimate = *searched.get(implementation.as_str())?;
            return Some(BenchmarkResult {
                time_ns: Some(Time { estimate, low: None, high: None }),
                exploratory: true,
                ..row
            });
        };
        row.samples = samples;
        row.time_ns = Some(timing.time);
        row.rounds = Some(timing.rounds).filter(|rounds| *rounds > 0);
        row.longest_run = row.rounds.map(|_| timing.longest_run);
        row.throughput = self.throughput(timing.time.estimate, plan.threads);
        row.allocations = side.allocations;
        row.latency = side.latency();
        row.setup_ns = side.calibration.as_ref().and_then(|calibration| calibration.setup_ns);
        let noted = self.notices_for(implementation).filter(|notice| notice.kind != NoticeKind::Incomparable);
        row.warnings = noted.map(|notice| Warning { kind: notice.kind, message: notice.message.clone() }).collect();
        row.warnings.extend(warnings::of_timing(&timing, side.calibration.as_ref(), self.end.as_ref()));
        row.warnings.extend((side.unusable > 0).then(|| warnings::of_unusable(side.unusable)));
        row.warnings.extend(side.suspect.as_ref().filter(|_| validation != Checked::Passed).map(warnings::of_suspect));
        Some(row)
    }

    fn throughput(&self, ns: f64, threads: Option<u32>) -> Option<Throughput> {
        let calls = Some(f64::from(threads.unwrap_or(1)) * 1e9 / ns).filter(|calls| calls.is_finite())?;
        let rate = |amount: fn(&Pool) -> Option<f64>| {
            let pools = self.pools.iter().filter(|pool| pool.build == 0);
            let amounts = pools.filter_map(|pool| Some((amount(pool)?, f64::from(pool.datasets))));
            let (sum, datasets) =
                amounts.fold((0.0, 0.0), |(sum, all), (mean, datasets)| (sum + mean * datasets, all + datasets));
            Some(sum / datasets * calls).filter(|rate| rate.is_finite())
        };
        let throughput = Throughput {
            bytes_per_second: rate(|pool| pool.bytes),
            elements_per_second: rate(|pool| pool.elements),
            calls_per_second: threads.map(|_| calls),
        };
        (throughput != Throughput::default()).then_some(throughput)
    }

    fn against_build(&self, row: &BenchmarkResult, at: usize, build: &Build, rules: Rules) -> Option<Comparison> {
        let (ours, theirs) = (self.find(&row.implementation, 0)?, self.find(&row.implementation, at));
        let excuse = self.notices_for(&row.implementation).find(|notice| notice.kind == NoticeKind::Incomparable);
        let broken = theirs.filter(|side| side.standing().0 != Status::Ok);
        let mut comparison = if let Some(notice) = excuse {
            let mut comparison = Comparison::bare(Decision::Incomparable, Some(notice.message.clone()));
            if let Some((stored, time)) = theirs.and_then(|side| side.stored_ns).filter(|ns| *ns > 0.0).zip(row.time_ns)
            {
                comparison.delta_pct = Some((time.estimate / stored - 1.0) * 100.0);
                comparison.basis = Some(Basis::Unpaired);
            }
            comparison
        } else if let Some(side) = broken {
            let reason = side.reason().unwrap_or_else(|| "it failed".to_owned());
            Comparison::bare(Decision::Incomparable, Some(format!("the baseline has no time: {reason}")))
        } else {
            let theirs = theirs?;
            let mut comparison = estimate::assess(&row.samples, &self.series(theirs), rules)?.comparison;
            comparison.result_changed = ours.differs_from(theirs);
            comparison.allocations_delta = ours.allocations.zip(theirs.allocations).map(|(ours, theirs)| Allocations {
                count: ours.count - theirs.count,
                bytes: ours.bytes - theirs.bytes,
                peak_bytes: ours.peak_bytes - theirs.peak_bytes,
            });
            comparison
        };
        comparison.baseline = Some(build.label.clone());
        Some(comparison)
    }
}

fn against_first(row: &BenchmarkResult, first: &BenchmarkResult, rules: Rules) -> Option<Comparison> {
    first.time_ns?;
    let differing = [row, first].into_iter().find(|side| side.validation == Checked::ExpectedDifference);
    let mut comparison = if let Some(side) = differing {
        let why = side.reason.as_deref().unwrap_or("no reason given");
        Comparison::bare(
            Decision::Incomparable,
            Some(format!("`{}` gives a different result: {why}", side.implementation)),
        )
    } else if let Some(assessment) = estimate::assess(&row.samples, &first.samples, rules) {
        assessment.comparison
    } else if row.samples.iter().chain(&first.samples).any(|sample| sample.block.is_none()) {
        return None;
    } else {
        Comparison::bare(Decision::Inconclusive, Some("no block holds a usable batch of both".to_owned()))
    };
    comparison.against = Some(first.implementation.clone());
    Some(comparison)
}
