//! The rows that the events of one case at one scale come to.

use super::cell::Cell;
use super::estimate::{self, EstimateSettings, Sample};
use super::side::Side;
use super::tuned::Search;
use super::{
    Basis, BenchmarkResult, Checked, Comparison, Status, Throughput, Time, Warning, warnings,
};
use crate::model::{
    Allocations, BenchmarkPlan, Build, CasePlan, CompactSort, Decision, Notice, NoticeKind, Pool,
    RunProtocol, StopReason,
};
use crate::stats::Look;
use std::collections::HashMap;

/// What holds for a whole run.
pub(super) struct Setting<'r> {
    pub protocol: RunProtocol,
    pub seed: Option<u64>,
    pub builds: &'r [Build],
}

impl Cell {
    /// A side's samples from the series that counts, in block order.
    fn series(&self, side: &Side) -> Vec<Sample> {
        let first = self.end.as_ref().map_or(0, |end| end.first_round);
        let mut samples: Vec<Sample> = side
            .samples
            .iter()
            .filter(|s| s.round.is_none_or(|r| r >= first))
            .copied()
            .collect();
        samples.compact_sort_by_key(|sample| sample.block);
        samples
    }

    fn notices_for<'c>(&'c self, implementation: &'c str) -> impl Iterator<Item = &'c Notice> {
        self.notices.iter().filter(move |notice| {
            notice
                .implementation
                .as_deref()
                .is_none_or(|name| name == implementation)
        })
    }

    /// The rows of `benchmarks`, which are all at this scale.
    pub fn rows(
        &self,
        plan: &CasePlan,
        benchmarks: &[BenchmarkPlan],
        setting: &Setting<'_>,
        search: &Search,
    ) -> Vec<BenchmarkResult> {
        let rules = EstimateSettings {
            threshold_pct: setting.protocol.limits(&plan.overrides).threshold_pct,
            outliers: setting.protocol.outliers,
            look: if self
                .end
                .as_ref()
                .is_some_and(|end| end.stop == StopReason::Clear)
            {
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
            let Some(mut row) = self.row(plan, benchmark, rules, &searched) else {
                continue;
            };
            if plan.tuned {
                row.vs_implementation = row
                    .time_ns
                    .and_then(|_| search.verdict(scale, &row.implementation));
            } else if row.time_ns.is_some() {
                let first = rows
                    .first()
                    .filter(|first| first.implementation == plan.implementations[0].name);
                row.vs_implementation = first.and_then(|first| against_first(&row, first, rules));
                let baseline = plan
                    .baseline
                    .and_then(|at| Some((at, setting.builds.get(at)?)));
                row.vs_build =
                    baseline.and_then(|(at, build)| self.against_build(&row, at, build, rules));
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
        rules: EstimateSettings,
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
            content_hashed: pool
                .filter(|pool| pool.fingerprint.is_some() && !pool.content_hashed)
                .map(|_| false),
            outcomes: side.tally,
            ..BenchmarkResult::default()
        };
        if status != Status::Ok {
            return Some(row);
        }
        let samples = self.series(side);
        let Some(timing) = estimate::estimate_time(&samples, rules) else {
            let estimate = *searched.get(implementation.as_str())?;
            return Some(BenchmarkResult {
                time_ns: Some(Time {
                    estimate,
                    low: None,
                    high: None,
                }),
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
        row.setup_ns = side
            .calibration
            .as_ref()
            .and_then(|calibration| calibration.setup_ns);
        let noted = self
            .notices_for(implementation)
            .filter(|notice| notice.kind != NoticeKind::Incomparable);
        row.warnings = noted
            .map(|notice| Warning {
                kind: notice.kind,
                message: notice.message.clone(),
            })
            .collect();
        row.warnings.extend(warnings::of_timing(
            &timing,
            side.calibration.as_ref(),
            self.end.as_ref(),
        ));
        row.warnings
            .extend((side.unusable > 0).then(|| warnings::of_unusable(side.unusable)));
        row.warnings.extend(
            side.suspect
                .as_ref()
                .filter(|_| validation != Checked::Passed)
                .map(warnings::of_suspect),
        );
        Some(row)
    }

    fn throughput(&self, ns: f64, threads: Option<u32>) -> Option<Throughput> {
        let calls =
            Some(f64::from(threads.unwrap_or(1)) * 1e9 / ns).filter(|calls| calls.is_finite())?;
        let rate = |amount: fn(&Pool) -> Option<f64>| {
            let pools = self.pools.iter().filter(|pool| pool.build == 0);
            let amounts = pools.filter_map(|pool| Some((amount(pool)?, f64::from(pool.datasets))));
            let (sum, datasets) = amounts.fold((0.0, 0.0), |(sum, all), (mean, datasets)| {
                (sum + mean * datasets, all + datasets)
            });
            Some(sum / datasets * calls).filter(|rate| rate.is_finite())
        };
        let throughput = Throughput {
            bytes_per_second: rate(|pool| pool.bytes),
            elements_per_second: rate(|pool| pool.elements),
            calls_per_second: threads.map(|_| calls),
        };
        (throughput != Throughput::default()).then_some(throughput)
    }

    fn against_build(
        &self,
        row: &BenchmarkResult,
        at: usize,
        build: &Build,
        rules: EstimateSettings,
    ) -> Option<Comparison> {
        let (ours, theirs) = (
            self.find(&row.implementation, 0)?,
            self.find(&row.implementation, at),
        );
        let excuse = self
            .notices_for(&row.implementation)
            .find(|notice| notice.kind == NoticeKind::Incomparable);
        let broken = theirs.filter(|side| side.standing().0 != Status::Ok);
        let mut comparison = if let Some(notice) = excuse {
            let mut comparison =
                Comparison::bare(Decision::Incomparable, Some(notice.message.clone()));
            if let Some((stored, time)) = theirs
                .and_then(|side| side.stored_ns)
                .filter(|ns| *ns > 0.0)
                .zip(row.time_ns)
            {
                comparison.delta_pct = Some((time.estimate / stored - 1.0) * 100.0);
                comparison.basis = Some(Basis::Unpaired);
            }
            comparison
        } else if let Some(side) = broken {
            let reason = side.reason().unwrap_or_else(|| "it failed".to_owned());
            Comparison::bare(
                Decision::Incomparable,
                Some(format!("the baseline has no time: {reason}")),
            )
        } else {
            let theirs = theirs?;
            let mut comparison =
                estimate::compare_samples(&row.samples, &self.series(theirs), rules)?.comparison;
            comparison.result_changed = ours.differs_from(theirs);
            comparison.allocations_delta =
                ours.allocations
                    .zip(theirs.allocations)
                    .map(|(ours, theirs)| Allocations {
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

fn against_first(
    row: &BenchmarkResult,
    first: &BenchmarkResult,
    rules: EstimateSettings,
) -> Option<Comparison> {
    first.time_ns?;
    let differing = [row, first]
        .into_iter()
        .find(|side| side.validation == Checked::ExpectedDifference);
    let mut comparison = if let Some(side) = differing {
        let why = side.reason.as_deref().unwrap_or("no reason given");
        Comparison::bare(
            Decision::Incomparable,
            Some(format!(
                "`{}` gives a different result: {why}",
                side.implementation
            )),
        )
    } else if let Some(assessment) = estimate::compare_samples(&row.samples, &first.samples, rules)
    {
        assessment.comparison
    } else if row
        .samples
        .iter()
        .chain(&first.samples)
        .any(|sample| sample.block.is_none())
    {
        return None;
    } else {
        Comparison::bare(
            Decision::Inconclusive,
            Some("no block holds a usable batch of both".to_owned()),
        )
    };
    comparison.against = Some(first.implementation.clone());
    Some(comparison)
}
