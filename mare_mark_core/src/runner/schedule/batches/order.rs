//! The order of the batches in a block, which follows a Williams design.
//!
//! Blocks come in cycles. Over a whole cycle, each participant takes each position equally often, and
//! directly follows each other participant equally often. So neither the position in a block nor the
//! state that a predecessor leaves behind favours anyone.

use crate::generator::{Rng, derive_seed};

/// Returns how many blocks make a cycle for this many participants.
pub fn cycle_length(participants: usize) -> usize {
    if participants > 1 && participants % 2 == 1 {
        2 * participants
    } else {
        participants.max(1)
    }
}

/// Returns the participants' indices in the order in which they run in block number `block`.
///
/// The design is a table with one row for each block of a cycle. For each cycle, the seed decides anew
/// which participant each number in the table stands for, and in which order the rows are used.
pub fn balanced_order(participants: usize, seed: u64, block: u64) -> Vec<usize> {
    let length = cycle_length(participants);
    let mut rng = Rng::new(derive_seed(seed, "cycle", (block / length as u64) as i64));
    let mut shuffled = |count: usize| {
        let mut items: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut items);
        items
    };
    let participant_of = shuffled(participants);
    let row = shuffled(length)[(block % length as u64) as usize];
    // For n participants, the first row is 0, 1, n − 1, 2, n − 2 and so on. Row r adds r to each
    // entry, modulo n. If n is odd, n more rows follow, which are the same rows reversed.
    let mut order = Vec::with_capacity(participants);
    for position in 0..participants {
        let in_first_row = match position % 2 {
            1 => position.div_ceil(2),
            _ => participants - position / 2,
        };
        order.push(participant_of[(in_first_row + row) % participants]);
    }
    if row >= participants {
        order.reverse();
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn every_cycle_balances_positions_and_predecessors() {
        for (participants, cycle) in
            (1..=9).flat_map(|participants| (0..3).map(move |cycle| (participants, cycle)))
        {
            let length = cycle_length(participants);
            let (mut positions, mut neighbours) = (BTreeMap::new(), BTreeMap::new());
            for block in cycle * length..(cycle + 1) * length {
                let order = balanced_order(participants, 7, block as u64);
                order.iter().enumerate().for_each(|(at, &participant)| {
                    *positions.entry((at, participant)).or_insert(0) += 1
                });
                order
                    .windows(2)
                    .for_each(|pair| *neighbours.entry((pair[0], pair[1])).or_insert(0) += 1);
            }
            assert_eq!(
                (positions.len(), neighbours.len()),
                (
                    participants * participants,
                    participants * (participants - 1)
                )
            );
            assert!(
                positions
                    .values()
                    .chain(neighbours.values())
                    .all(|&count| count == length / participants),
                "{participants} participants"
            );
        }
    }

    #[test]
    fn the_seed_decides_the_order() {
        let blocks = |seed| {
            (0..12)
                .map(|block| balanced_order(4, seed, block))
                .collect::<Vec<_>>()
        };
        assert_eq!(blocks(1), blocks(1));
        assert_ne!(blocks(1), blocks(2));
    }
}
