//! Tests the error rates of the verdicts, including the rule for stopping early, on simulated
//! machines.
//!
//! `cargo test -p mare_mark_core --lib simulation -- --nocapture` prints them.

use super::bootstrap::normal;
use super::sample::Interval;
use super::sequential::{Look, across_rounds, decide, is_look};
use crate::generator::Rng;
use crate::model::Decision;

const RUNS: usize = 4_000;

/// The kinds of noise in the log time of a worker process. Each has a spread of about 1, and
/// affects both participants alike.
#[derive(Debug, Clone, Copy)]
enum Noise {
    Normal,
    /// Student's t with two degrees of freedom, whose variance is infinite.
    HeavyTails,
    /// A log-normal offset for each process.
    Skewed,
    /// One process in twenty is very slow.
    RareSlowProcess,
    /// The machine's speed takes a random walk, even between the two participants' batches, and the
    /// noise grows over time.
    Drift,
    /// An offset that has this correlation between one round and the next.
    Correlated(f64),
    /// Several kinds at once: drift, heavy tails, and skewed offsets that are correlated between
    /// rounds and between participants.
    Everything,
}

/// A simulated machine, which gives the error in the log ratio of each successive round.
struct Machine<'a> {
    noise: Noise,
    rng: &'a mut Rng,
    rounds: f64,
    offsets: [f64; 2],
}

impl<'a> Machine<'a> {
    fn new(noise: Noise, rng: &'a mut Rng) -> Self {
        Self {
            noise,
            rounds: 0.0,
            offsets: [normal(rng), normal(rng)],
            rng,
        }
    }

    fn round(&mut self) -> f64 {
        self.rounds += 1.0;
        let shared = normal(self.rng);
        (self.process(0, shared) - self.process(1, shared)) / 2f64.sqrt()
    }

    fn process(&mut self, participant: usize, shared: f64) -> f64 {
        match self.noise {
            Noise::Normal => normal(self.rng),
            Noise::HeavyTails => self.heavy_tail(),
            Noise::Skewed => normal(self.rng).exp() / 2.0,
            Noise::RareSlowProcess => {
                normal(self.rng) + if self.rng.chance(0.05) { 50.0 } else { 0.0 }
            }
            Noise::Drift => self.drift(),
            Noise::Correlated(correlation) => self.offset(participant, correlation),
            Noise::Everything => {
                let skewed = (0.8 * self.offset(participant, 0.5) + 0.4 * shared).exp();
                (skewed + self.drift() + self.heavy_tail() / 2.0) / 2.0
            }
        }
    }

    fn heavy_tail(&mut self) -> f64 {
        normal(self.rng) / (-self.rng.range(f64::MIN_POSITIVE..1.0).ln()).sqrt()
    }

    /// Pairing cancels the level that the random walk has reached, and leaves only the step that it
    /// takes within the round.
    fn drift(&mut self) -> f64 {
        normal(self.rng) * (0.5 + self.rounds / 20.0)
    }

    fn offset(&mut self, participant: usize, correlation: f64) -> f64 {
        let fresh = (1.0 - correlation * correlation).sqrt() * normal(self.rng);
        self.offsets[participant] = correlation * self.offsets[participant] + fresh;
        self.offsets[participant]
    }
}

/// Simulates one run. It stops at the first interim look that gives a verdict, or else after
/// `budget` rounds.
fn run(mut round: impl FnMut() -> f64, budget: usize, threshold_pct: f64) -> (Interval, Decision) {
    let mut values = Vec::new();
    loop {
        values.push(round());
        let look = if values.len() == budget {
            Look::Final
        } else {
            Look::Interim
        };
        if look == Look::Final || is_look(values.len()) {
            let interval = across_rounds(&values, look).unwrap();
            let decision = decide(&interval, threshold_pct);
            if look == Look::Final || decision != Decision::Inconclusive {
                return (interval, decision);
            }
        }
    }
}

/// Returns the percentage of intervals that cover the true change, and the percentage of unchanged
/// builds that are called changed. The runs have a threshold of 2 %, budgets of 3 to 300 rounds and
/// spreads of 0.2 % to 9 %.
fn rates(noise: Noise) -> (f64, f64) {
    let mut rng = Rng::new(1);
    let (mut covered, mut changed) = (0, 0);
    for index in 0..RUNS {
        let truth = [0.0, 0.01, 0.0, 0.02, 0.0, -0.03][index % 6];
        // One run in five is long and noisy, as a run is that gets the budget that others left.
        let (budget, spread) = match index % 5 {
            0 => (rng.range(61..=300), 0.03 * 3f64.powf(rng.next_f64())),
            _ => (rng.range(3..=60), 0.002 * 15f64.powf(rng.next_f64())),
        };
        let mut machine = Machine::new(noise, &mut rng);
        let (interval, decision) = run(|| truth + spread * machine.round(), budget, 2.0);
        covered += usize::from((interval.low..=interval.high).contains(&truth));
        changed +=
            usize::from(truth == 0.0 && matches!(decision, Decision::Faster | Decision::Slower));
    }
    let (coverage, false_changes) = (percent(covered, RUNS), percent(changed, RUNS / 2));
    println!("{noise:?}: coverage {coverage:.2} %, false changes {false_changes:.2} %");
    (coverage, false_changes)
}

fn percent(count: usize, of: usize) -> f64 {
    100.0 * count as f64 / of as f64
}

#[test]
fn the_interval_covers_the_truth_and_false_changes_are_rare() {
    use Noise::{Correlated, Drift, Everything, HeavyTails, Normal, RareSlowProcess, Skewed};
    for noise in [
        Normal,
        HeavyTails,
        Skewed,
        RareSlowProcess,
        Drift,
        Correlated(0.3),
        Everything,
    ] {
        let (coverage, false_changes) = rates(noise);
        assert!(coverage >= 98.5 && false_changes <= 0.5, "{noise:?}");
    }
}

/// A few rounds cannot reveal how strongly they are correlated. This is a known limitation of the
/// interval.
#[test]
fn strong_correlation_costs_coverage_but_gives_few_false_changes() {
    for (correlation, min_coverage) in [(0.5, 97.0), (0.7, 94.0)] {
        let (coverage, false_changes) = rates(Noise::Correlated(correlation));
        assert!(
            coverage >= min_coverage && false_changes <= 1.0,
            "{correlation}"
        );
    }
}

#[test]
fn small_changes_are_found_and_equivalence_is_confirmed() {
    let mut rng = Rng::new(2);
    for (truth, spread, budget, threshold_pct, expected) in [
        (0.01, 0.003, 10, 0.5, Decision::Slower),
        (0.01, 0.006, 20, 0.5, Decision::Slower),
        (-0.03, 0.01, 15, 2.0, Decision::Faster),
        (0.0, 0.01, 15, 2.0, Decision::Equivalent),
    ] {
        let runs =
            (0..500).map(|_| run(|| truth + spread * normal(&mut rng), budget, threshold_pct));
        let found = percent(runs.filter(|run| run.1 == expected).count(), 500);
        println!(
            "change {truth}, spread {spread}, {budget} rounds, threshold {threshold_pct} %: \
             {found} % {expected}"
        );
        assert!(found >= 85.0);
    }
}
