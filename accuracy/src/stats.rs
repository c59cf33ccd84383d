//! The summaries that the rows use.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A count out of a total. It is displayed as `3 of 12 (25.0 %)`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Share {
    /// The share of `items` for which `holds` is true.
    pub fn among<T>(items: &[T], holds: impl Fn(&T) -> bool) -> Self {
        Self {
            count: items.iter().filter(|item| holds(item)).count(),
            of: items.len(),
        }
    }

    pub fn percent(self) -> f64 {
        100.0 * self.count as f64 / self.of as f64
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.of == 0 {
            return write!(f, "0 of 0");
        }
        write!(f, "{} of {} ({:.1} %)", self.count, self.of, self.percent())
    }
}

/// Whether one of two times is over one and a half times the other, given their `ratio`.
pub fn is_off_by_half(ratio: f64) -> bool {
    ratio.max(ratio.recip()) > 1.5
}

/// A 99 % confidence interval on the median of `values`, from their ranks. There is none for fewer
/// than eight values.
pub fn median_interval(values: &[f64]) -> Option<(f64, f64)> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    let count = values.len();
    // The number of values below the median has a binomial distribution.
    let (mut chance, mut tail, mut outside) = (0.5f64.powi(count as i32), 0.0, 0);
    while outside < count / 2 && tail + chance <= 0.005 {
        tail += chance;
        chance *= (count - outside) as f64 / (outside + 1) as f64;
        outside += 1;
    }
    (outside > 0).then(|| (values[outside - 1], values[count - outside]))
}

/// The median of `values`, or NaN if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        count => f64::midpoint(values[(count - 1) / 2], values[count / 2]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_on_a_median_has_the_ranks_of_the_sign_test() {
        let values: Vec<f64> = (1..=20).map(f64::from).collect();
        assert_eq!(median_interval(&values), Some((4.0, 17.0)));
        assert_eq!(median_interval(&values[..8]), Some((1.0, 8.0)));
        assert_eq!(median_interval(&values[..7]), None);
    }
}
