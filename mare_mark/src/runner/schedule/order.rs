//! The order of the batches in a block: a Williams design.
//!
//! Over a whole cycle, each side takes each position equally often and follows each other side equally often.

use crate::generator::{Rng, derive_seed};

/// How many blocks make a cycle.
pub(super) fn cycle_length(sides: usize) -> usize {
    if sides > 1 && sides % 2 == 1 {
        2 * sides
    } else {
        sides.max(1)
    }
}

/// The sides in the order of block number `block`. The seed assigns the sides and the rows anew in each cycle.
pub(super) fn balanced(sides: usize, seed: u64, block: u64) -> Vec<usize> {
    let length = cycle_length(sides);
    let mut rng = Rng::new(derive_seed(seed, "cycle", (block / length as u64) as i64));
    let mut shuffled = |count: usize| {
        let mut items: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut items);
        items
    };
    let (labels, row) = (
        shuffled(sides),
        shuffled(length)[(block % length as u64) as usize],
    );
    // The first row goes 0, 1, n − 1, 2, n − 2 and so on; the others add to it, and for odd n come in reverse too.
    let first_row = (0..sides).map(|at| {
        if at % 2 == 1 {
            at.div_ceil(2)
        } else {
            sides - at / 2
        }
    });
    let mut order: Vec<usize> = first_row.map(|side| labels[(side + row) % sides]).collect();
    if row >= sides {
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
        for (sides, cycle) in (1..=9).flat_map(|sides| (0..3).map(move |cycle| (sides, cycle))) {
            let length = cycle_length(sides);
            let (mut positions, mut neighbours) = (BTreeMap::new(), BTreeMap::new());
            for block in cycle * length..(cycle + 1) * length {
                let order = balanced(sides, 7, block as u64);
                order
                    .iter()
                    .enumerate()
                    .for_each(|(at, &side)| *positions.entry((at, side)).or_insert(0) += 1);
                order
                    .windows(2)
                    .for_each(|pair| *neighbours.entry((pair[0], pair[1])).or_insert(0) += 1);
            }
            assert_eq!(
                (positions.len(), neighbours.len()),
                (sides * sides, sides * (sides - 1))
            );
            assert!(
                positions
                    .values()
                    .chain(neighbours.values())
                    .all(|&count| count == length / sides),
                "{sides} sides"
            );
        }
    }

    #[test]
    fn the_seed_decides_the_order() {
        let blocks = |seed| {
            (0..12)
                .map(|block| balanced(4, seed, block))
                .collect::<Vec<_>>()
        };
        assert_eq!(blocks(1), blocks(1));
        assert_ne!(blocks(1), blocks(2));
    }
}
