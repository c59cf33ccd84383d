//! Tunes two parameters: the length below which a merge sort switches to insertion sort, and the
//! number of partial sums in a dot product.
//!
//! Run it with `cargo run --release --example tuning -- --bench`.

use mare_mark::tune::{Budget, CandidateSpace, Holdout};
use mare_mark::{Context, case, generator, oracle};

mare_mark::main!();

#[generator(id = "keys", version = 1)]
fn keys(cx: &mut Context) -> Vec<u64> {
    (0..cx.scale()).map(|_| cx.rng().next_u64()).collect()
}

// The candidates can be a plain list. Each of them is then measured at every scale.
#[case(input = keys, scales = [64, 4_096], candidates = [1, 2, 4, 8, 16, 32, 64, 128, 256])]
fn merge_sort(cutoff: &usize, keys: &mut [u64]) {
    if keys.len() <= *cutoff {
        for next in 1..keys.len() {
            let (key, mut at) = (keys[next], next);
            while at > 0 && keys[at - 1] > key {
                keys[at] = keys[at - 1];
                at -= 1;
            }
            keys[at] = key;
        }
        return;
    }
    let middle = keys.len() / 2;
    let mut left = keys[..middle].to_vec();
    merge_sort(cutoff, &mut left);
    merge_sort(cutoff, &mut keys[middle..]);
    let (mut from_left, mut from_right) = (0, middle);
    while from_left < middle {
        let takes_right = keys
            .get(from_right)
            .is_some_and(|right| *right < left[from_left]);
        keys[from_left + from_right - middle] = if takes_right {
            keys[from_right]
        } else {
            left[from_left]
        };
        *(if takes_right {
            &mut from_right
        } else {
            &mut from_left
        }) += 1;
    }
}

#[oracle(of = merge_sort)]
fn sorted(keys: &mut [u64]) {
    keys.sort_unstable();
}

#[generator(id = "samples", version = 1)]
fn samples(cx: &mut Context) -> Vec<f64> {
    (0..cx.scale()).map(|_| cx.rng().range(-1.0..1.0)).collect()
}

// A `CandidateSpace` gives more control. Here the smaller workspace breaks a tie, and the scale
// 3,000 is left out of the search so that it can confirm the policy.
fn lanes() -> CandidateSpace<usize> {
    CandidateSpace::new(1..=256)
        .constraint(|lanes: &usize| *lanes == 1 || lanes.is_multiple_of(4))
        .workspace(|lanes, _| 8 * *lanes as u64)
        .budget(Budget::default().seconds(5.0))
        .holdout(Holdout::measurements().and(Holdout::shapes([3_000])))
}

#[case(
    input = samples,
    scales = [256, 3_000, 16_384],
    candidates = lanes(),
    compare = |a, b| (a - b).abs() < 1e-6
)]
fn dot(lanes: &usize, samples: &[f64]) -> f64 {
    let mut sums = vec![0.0; *lanes];
    for chunk in samples.chunks(*lanes) {
        sums.iter_mut()
            .zip(chunk)
            .for_each(|(sum, sample)| *sum += sample * sample);
    }
    sums.iter().sum()
}
