//! The xoshiro256++ algorithm, which produces the random bits behind [`Rng`](super::Rng).

use super::seed::{GOLDEN_GAMMA, mix};

/// The state of a random stream.
pub type State = [u64; 4];

/// Makes the first state of a stream from `seed`, with SplitMix64.
pub(super) fn seeded(seed: u64) -> State {
    [1, 2, 3, 4].map(|step| mix(seed.wrapping_add(GOLDEN_GAMMA.wrapping_mul(step))))
}

/// Returns the next 64 bits of the stream.
#[inline]
pub(super) fn next_u64(state: &mut State) -> u64 {
    let [a, b, c, d] = *state;
    *state = [
        a ^ d ^ b,
        b ^ c ^ a,
        c ^ a ^ (b << 17),
        (d ^ b).rotate_left(45),
    ];
    a.wrapping_add(d).rotate_left(23).wrapping_add(a)
}

/// Returns a number in `0.0..1.0`, with 53 random bits.
#[inline]
pub(super) fn next_f64(state: &mut State) -> f64 {
    (next_u64(state) >> 11) as f64 / (1u64 << 53) as f64
}

/// Returns a number in `0..=max` without bias, by Lemire's method of multiplying and rejecting.
#[inline]
pub(super) fn up_to(state: &mut State, max: u64) -> u64 {
    let Some(count) = max.checked_add(1) else {
        return next_u64(state);
    };
    loop {
        let product = u128::from(next_u64(state)) * u128::from(count);
        let fraction = product as u64;
        // The first test nearly always passes, which saves the division in the second.
        if fraction >= count || fraction >= count.wrapping_neg() % count {
            return (product >> 64) as u64;
        }
    }
}
