//! Decides from repeated ratios of two times whether the first is really the longer.
//!
//! On a shared machine, one ratio in three exceeds a small tolerance by chance. Acting on a difference
//! that is not there takes time away from measuring, so nearly all ratios must agree.

/// This many ratios above the tolerance show a difference, unless two within it come first.
const RATIOS_TO_CONFIRM: usize = 7;
/// A ratio above this is a large difference.
pub const LARGE_RATIO: f64 = 1.3;
/// This many ratios are enough to show a difference if all of them are large.
const LARGE_RATIOS_TO_CONFIRM: usize = 4;

/// Returns whether the ratios are really above `tolerance`, or `None` if more of them are needed.
pub fn are_above(ratios: &[f64], tolerance: f64) -> Option<bool> {
    let above = |limit: f64| ratios.iter().filter(|&&ratio| ratio > limit).count();
    if ratios.len() - above(tolerance) >= 2 {
        return Some(false);
    }
    let are_all_large =
        ratios.len() >= LARGE_RATIOS_TO_CONFIRM && above(LARGE_RATIO) == ratios.len();
    (are_all_large || above(tolerance) >= RATIOS_TO_CONFIRM).then_some(true)
}

#[cfg(test)]
mod tests {
    use super::are_above;

    #[test]
    fn a_difference_needs_many_small_excesses_or_a_few_large_ones() {
        let are_above = |ratios: &[f64]| are_above(ratios, 1.03);
        assert_eq!(are_above(&[1.1; 6]), None);
        assert_eq!(
            are_above(&[1.1, 1.1, 0.9, 1.1, 1.1, 1.1, 1.1, 1.1]),
            Some(true)
        );
        assert_eq!(are_above(&[2.0, 1.0, 2.0, 1.02]), Some(false));
        assert_eq!(are_above(&[2.0, 1.5, 3.0, 1.4]), Some(true));
    }
}
