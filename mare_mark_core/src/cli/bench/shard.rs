//! Splits the cases among the shards of `--shard I/N`, so that each shard has a similar load.

use crate::generator::derive_seed;
use crate::model::{CompactSort, Suite};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::str::FromStr;

/// One of several runs that split the cases among them. Each runs one share of the cases.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug))]
pub(super) struct Shard {
    /// Counts from 0, although the command line counts from 1.
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.parse::<u32>(), count.parse())
            && (1..=count).contains(&number)
        {
            let index = number - 1;
            return Ok(Self { index, count });
        }
        Err("it must be I/N, with I from 1 to N, such as 2/4 for the second of four parts")
    }
}

impl Shard {
    /// Returns the number of the share that this shard runs.
    ///
    /// Share 0 is filled first. The numbers are rotated by a hash of the suite's name, so that many
    /// small bench targets do not all load the same shard.
    pub fn share(self, suite: &Suite) -> u64 {
        let name = format!("{}/{}", suite.package, suite.target.replace('-', "_"));
        let count = u64::from(self.count);
        (derive_seed(0, &name, 0) % count + u64::from(self.index)) % count
    }

    /// Returns the number of the share that each case falls into, given the weight of each case.
    pub fn assign_shares(self, weights: &[usize]) -> Vec<u64> {
        balance(weights, self.count)
    }
}

/// Assigns each weight to one of `count` shares. The heaviest goes first, and each goes to the
/// share that has the least so far.
fn balance(weights: &[usize], count: u32) -> Vec<u64> {
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.compact_sort_by_key(|&index| Reverse(weights[index]));
    let mut loads = BinaryHeap::new();
    for share in 0..u64::from(count).min(weights.len() as u64) {
        loads.push(Reverse((0, share)));
    }
    let mut shares = vec![0; weights.len()];
    for index in order {
        let Some(Reverse((load, share))) = loads.pop() else {
            break;
        };
        shares[index] = share;
        loads.push(Reverse((load + weights[index], share)));
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_balanced_by_weight() {
        assert_eq!(balance(&[1, 6, 2, 3, 1, 1], 2), [1, 0, 1, 1, 0, 1]);
        assert_eq!(balance(&[1, 1], u32::MAX), [0, 1]);
    }

    #[test]
    fn shards_count_from_one() {
        assert!(
            ["0/2", "3/2", "1/0", "1", "a/b", "-1/2"]
                .iter()
                .all(|text| text.parse::<Shard>().is_err())
        );
        assert_eq!("2/2".parse::<Shard>().unwrap().index, 1);
    }
}
