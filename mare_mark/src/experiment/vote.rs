//! Who is wrong, when implementations disagree and no oracle says.

/// How the reason for a failure ends when no class has the most members. Reports know a tie by it.
pub(crate) const TIE: &str = "no oracle or majority says which is right";

/// The class of equal results with more members than any other. `sizes` holds each class's number of members.
pub(crate) fn majority(sizes: &[usize]) -> Option<usize> {
    let most = sizes.iter().max()?;
    let mut largest = sizes.iter().enumerate().filter(|(_, size)| *size == most);
    let (class, _) = largest.next()?;
    largest.next().is_none().then_some(class)
}

/// Who to blame for the `broken` pairs, each with a partner that it broke one with.
///
/// Those in the most broken pairs are blamed, all of them in a tie, until no pair is left among the rest.
pub(crate) fn outvoted(mut broken: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    let mut blamed: Vec<(usize, usize)> = Vec::new();
    while !broken.is_empty() {
        let conflicts = |who: usize| {
            broken
                .iter()
                .filter(|&&(a, b)| a == who || b == who)
                .count()
        };
        let both_ways = || broken.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let most = both_ways().map(|(who, _)| conflicts(who)).max();
        for (who, partner) in both_ways().filter(|&(who, _)| Some(conflicts(who)) == most) {
            if blamed.iter().all(|&(other, _)| other != who) {
                blamed.push((who, partner));
            }
        }
        broken.retain(|&(a, b)| blamed.iter().all(|&(who, _)| who != a && who != b));
    }
    blamed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_class_wins_unless_another_is_as_large() {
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
