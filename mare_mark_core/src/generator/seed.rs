//! Derives many independent seeds from one.

/// The odd integer nearest to 2⁶⁴ divided by the golden ratio.
pub(super) const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// Derives a new seed from `seed`. `domain` names what the new seed is for, and `index` tells apart
/// the seeds of one domain. The result is the same in every version of this crate.
///
/// ```
/// assert_eq!(mare_mark::generator::derive_seed(42, "dataset", 0), 1155527946383391643);
/// ```
pub fn derive_seed(seed: u64, domain: &str, index: i64) -> u64 {
    let hash = domain
        .chars()
        .fold(seed ^ 0xCBF2_9CE4_8422_2325, |hash, c| {
            (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01B3)
        });
    mix((hash ^ index.cast_unsigned()).wrapping_mul(GOLDEN_GAMMA))
}

/// Derives the seed for one block of one repetition on one dataset.
pub fn measurement_seed(seed: u64, dataset: i64, repetition: i64, block: i64) -> u64 {
    let seed = derive_seed(seed, "dataset", dataset);
    let seed = derive_seed(seed, "repetition", repetition);
    derive_seed(seed, "block", block)
}

/// Derives the seed of the `index`-th dataset of a case at one scale.
///
/// The seed depends only on these arguments. So adding, reordering or filtering cases and scales
/// does not change any other input.
pub fn dataset_seed(run_seed: u64, case_id: &str, scale_text: &str, index: u64) -> u64 {
    let seed = derive_seed(run_seed, case_id, 0);
    let seed = derive_seed(seed, scale_text, 1);
    derive_seed(seed, "dataset", index.cast_signed())
}

/// Scrambles the bits of `z` with SplitMix64's finaliser. Distinct inputs give distinct outputs,
/// and every input bit affects every output bit.
pub(super) fn mix(z: u64) -> u64 {
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn derived_seeds_never_change() {
        assert_eq!(derive_seed(0, "", 0), 577409809830185139);
        assert_eq!(derive_seed(42, "dataset", 0), 1155527946383391643);
        assert_eq!(derive_seed(42, "dataset", -1), 7265270002949334482);
        assert_eq!(derive_seed(42, "é", 0), 15235119422160622447);
        assert_eq!(measurement_seed(7, 0, 1, 2), 9678118298784067243);
        assert_eq!(dataset_seed(42, "sort", "1024", 3), 8952551593345881816);
    }

    #[test]
    fn every_part_of_a_dataset_identity_changes_its_seed() {
        let mut seen = HashSet::new();
        for run in 0..4 {
            for (case, scale) in [
                ("a", "11"),
                ("a1", "1"),
                ("a11", ""),
                ("", "a11"),
                ("11", "a"),
            ] {
                for index in 0..200 {
                    assert!(
                        seen.insert(dataset_seed(run, case, scale, index)),
                        "{run} {case} {scale} {index}"
                    );
                }
            }
        }
    }
}
