//! Decides by a vote which implementations are wrong, when they disagree and there is no oracle.

/// The reason for a failure ends with these words when the vote is tied. The reports recognise a
/// tie by them.
pub(crate) const TIE: &str = "no oracle or majority says which is right";

/// Finds the group of equal results that is larger than every other group, and returns its index.
/// `sizes` holds the size of each group. Returns `None` if the largest groups are tied.
pub(crate) fn majority(sizes: &[usize]) -> Option<usize> {
    let largest = sizes.iter().max()?;
    let first = sizes.iter().position(|size| size == largest)?;
    let is_tied = sizes[first + 1..].iter().any(|size| size == largest);
    (!is_tied).then_some(first)
}

/// Decides which participants to blame for `conflicts`, which are the pairs of participants whose
/// results break a relation. Returns each blamed participant with one that it conflicts with.
///
/// The participant with the most conflicts is blamed, or all of them if several are tied. Their
/// conflicts are then removed, and this repeats until none are left.
pub(crate) fn outvoted(mut conflicts: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    let mut blamed = Vec::new();
    let is_in = |blamed: &[(usize, usize)], who| blamed.iter().any(|&(other, _)| other == who);
    while !conflicts.is_empty() {
        let mut max_count = 0;
        for &(a, b) in &conflicts {
            let (count_a, count_b) = (conflict_count(&conflicts, a), conflict_count(&conflicts, b));
            max_count = max_count.max(count_a).max(count_b);
        }
        for &(a, b) in &conflicts {
            for (who, other) in [(a, b), (b, a)] {
                if conflict_count(&conflicts, who) == max_count && !is_in(&blamed, who) {
                    blamed.push((who, other));
                }
            }
        }
        conflicts.retain(|&(a, b)| !is_in(&blamed, a) && !is_in(&blamed, b));
    }
    blamed
}

/// How many of `conflicts` the participant `who` is part of.
#[inline(never)]
fn conflict_count(conflicts: &[(usize, usize)], who: usize) -> usize {
    let involves = |&&(a, b): &&(usize, usize)| a == who || b == who;
    conflicts.iter().filter(involves).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_group_wins_unless_another_is_as_large() {
        assert_eq!(majority(&[1, 2, 1]), Some(1));
        assert_eq!(majority(&[3]), Some(0));
        assert_eq!(majority(&[1, 1]), None);
        assert_eq!(majority(&[2, 1, 2]), None);
        assert_eq!(majority(&[]), None);
    }

    #[test]
    fn one_against_two_is_blamed_alone_and_a_tie_blames_both() {
        assert_eq!(outvoted(vec![(0, 1), (0, 2)]), [(0, 1)]);
        assert_eq!(outvoted(vec![(0, 1)]), [(0, 1), (1, 0)]);
        assert_eq!(
            outvoted(vec![(0, 1), (0, 2), (0, 3), (2, 3)]),
            [(0, 1), (2, 3), (3, 2)]
        );
        assert_eq!(outvoted(Vec::new()), []);
    }
}
