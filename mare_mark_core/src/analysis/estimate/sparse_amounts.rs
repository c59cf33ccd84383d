//! Evens out amounts that only some batches have, such as the allocations of a growing vector.

use super::rounds::mean_of_timed_calls;
use crate::analysis::results::Sample;

/// In each round where some batch measured an amount of zero, gives every batch the round's mean.
/// The median of such batches would miss what the others measured. Times are left as they are.
pub(crate) fn average_sparse_amounts(samples: &mut [Sample]) {
    for round in samples.chunk_by_mut(|a, b| a.round == b.round) {
        if round
            .iter()
            .any(|it| it.ns == 0.0 && it.ns_beside_amount.is_some())
        {
            let mean = mean_of_timed_calls(round);
            for sample in round {
                sample.replace_times(mean);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Observation;

    #[test]
    fn only_a_round_with_an_amount_of_zero_is_averaged() {
        let batches = [
            (0, Some(0.0)),
            (0, Some(6.0)),
            (0, Some(0.0)),
            (1, Some(2.0)),
            (1, Some(8.0)),
            (2, None),
        ];
        let mut samples = batches.map(|(round, amount)| {
            Sample::from(&Observation {
                round: Some(round),
                iterations: Some(2),
                amount,
                ..Observation::default()
            })
        });
        average_sparse_amounts(&mut samples);
        assert_eq!(samples.map(|it| it.ns), [1.0, 1.0, 1.0, 1.0, 4.0, 0.0]);
    }
}
