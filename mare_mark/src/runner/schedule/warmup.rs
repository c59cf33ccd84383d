//! Lengthening the warm-up of a side that the others slow down, as they do by evicting its data from the caches.
//!
//! In each turn a side runs an ordinary batch, then a long way alone, then a second batch. A needless warm-up takes
//! its time from the evidence, and on a shared machine one such pair in three differs by the tolerance, so it takes
//! nearly all of them to agree.

use super::crew::Crew;
use super::pace::{MAX_ITERATIONS, Pace};
use super::trial::{Halt, Trial};
use crate::runner::wire::BatchRequest;
use crate::stats;

/// By how much a side may be slower between the others than alone.
const TOLERANCE: f64 = 1.03;
/// So many turns beyond the tolerance settle it, unless two within it come first.
const TURNS: usize = 7;
/// So many turns settle it if each is beyond this.
const GLARING: (usize, f64) = (4, 1.3);

/// The longest warm-up for a penalty that is not glaring. It keeps a pair's batches apart, which soon costs more in
/// precision than the penalty does in accuracy, so past this the result is flagged instead.
const MILD_WARMUP_NS: f64 = 400_000.0;
/// Caches are as warm as they get once the calls have been round a pool this often. More passes only teach it to the
/// branch predictor: 55 of them halved the time to sort 16 words, by an amount that differed in every process.
const MAX_PASSES: u64 = 2;
/// The smallest penalty that is worth a flag.
pub(super) const NOTABLE: f64 = 1.05;

/// Whether these ratios of the time between the others to the time alone show a penalty; `None` until they can say.
fn is_penalised(ratios: &[f64]) -> Option<bool> {
    let beyond = |limit: f64| ratios.iter().filter(|&&ratio| ratio > limit).count();
    if ratios.len() - beyond(TOLERANCE) >= 2 {
        Some(false)
    } else {
        (beyond(TOLERANCE) >= TURNS
            || (ratios.len() >= GLARING.0 && beyond(GLARING.1) == ratios.len()))
        .then_some(true)
    }
}

impl<'l> Trial<'_, '_, 'l> {
    /// Lengthens each warm-up until its side is no slower between the others than alone, or the budget allows no more.
    pub fn lengthen_warmups(
        &mut self,
        crew: &mut Crew<'l>,
        paces: &mut [Pace],
    ) -> Result<(), Halt> {
        let budget_ns = self.limits.budget().as_nanos() as f64;
        let (longest_warmup, least_solo, most_solo) =
            (budget_ns / 100.0, budget_ns / 400.0, budget_ns / 50.0);
        // A call that is longer than any warm-up could be has time to warm itself.
        let takes_part = |pace: &Pace| pace.wall_ns <= longest_warmup;
        let is_tested = paces.len() > 1 && self.plan.threads.is_none();
        let (deadline, pool, mut start) = (
            self.spent() + self.budget / 3,
            crew.draw.datasets as usize,
            0,
        );
        // A function with one input may go through data of its own.
        let most_calls = if pool > 1 {
            MAX_PASSES * pool as u64
        } else {
            16 * MAX_ITERATIONS
        };
        let may_grow = |pace: &Pace| is_tested && takes_part(pace) && pace.warmup < most_calls;
        let mut trials: Vec<Option<Vec<f64>>> = paces
            .iter()
            .map(|pace| may_grow(pace).then(Vec::new))
            .collect();
        while trials.iter().any(Option::is_some) && self.spent() < deadline {
            for (pace, trial) in paces
                .iter_mut()
                .zip(&mut trials)
                .filter(|(pace, _)| takes_part(pace))
            {
                start = (start + pace.iterations as usize) % pool;
                let calls = pace.calls(start);
                let between = self.time(crew, pace.side, calls)?.ns as f64;
                let Some(ratios) = trial else { continue };
                let solo_calls = (8 * pace.warmup).max(MAX_PASSES * pool as u64);
                let solo_ns = (solo_calls as f64 * pace.wall_ns).clamp(least_solo, most_solo);
                let warmup = ((solo_ns / pace.wall_ns) as u64).clamp(2, most_calls);
                let alone = self
                    .time(crew, pace.side, BatchRequest { warmup, ..calls })?
                    .ns as f64;
                ratios.push(between.max(1.0) / alone.max(1.0));

                let Some(penalised) = is_penalised(ratios) else {
                    continue;
                };
                // It stands until a longer warm-up is seen to cure it.
                pace.penalty = stats::median(ratios).filter(|&ratio| penalised && ratio > NOTABLE);
                let is_glaring = pace.penalty > Some(GLARING.1);
                let (factor, longest) = if is_glaring {
                    (8, longest_warmup)
                } else {
                    (4, MILD_WARMUP_NS.min(longest_warmup))
                };
                let longer = (factor * pace.warmup)
                    .max(1)
                    .min((longest / pace.wall_ns) as u64)
                    .min(most_calls);
                *trial = (penalised && longer > pace.warmup).then(|| {
                    pace.warmup = longer;
                    Vec::new()
                });
            }
        }
        // The two builds are to be asked the same question.
        for twins in paces
            .chunk_by_mut(|a, b| a.side.implementation == b.side.implementation && a.is_similar(b))
        {
            let longest = twins.iter().map(|pace| pace.warmup).max().unwrap_or(0);
            twins.iter_mut().for_each(|pace| pace.warmup = longest);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::is_penalised;

    #[test]
    fn it_takes_many_small_excesses_or_a_few_glaring_ones() {
        assert_eq!(is_penalised(&[1.1; 6]), None);
        assert_eq!(
            is_penalised(&[1.1, 1.1, 0.9, 1.1, 1.1, 1.1, 1.1, 1.1]),
            Some(true)
        );
        assert_eq!(is_penalised(&[2.0, 1.0, 2.0, 1.02]), Some(false));
        assert_eq!(is_penalised(&[2.0, 1.5, 3.0, 1.4]), Some(true));
    }
}
