//! Makes random operands from a seed, and checks a product against a simple reference.

use super::scale::Scale;
use crate::generator::Rng;
use serde::{Serialize, Serializer};
use std::{fmt, sync::Arc};

/// The operands of a multiplication, with entries in [−1, 1). Clones share the same memory.
#[derive(Clone)]
pub struct Problem {
    scale: Scale,
    seed: u64,
    a: Arc<[f64]>,
    b: Arc<[f64]>,
}

impl Problem {
    /// Fills both operands with random numbers from `seed`.
    pub fn seeded(scale: Scale, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let mut draw = |length| (0..length).map(|_| 2.0 * rng.next_f64() - 1.0).collect();
        let [a, b, _] = scale.lengths();
        Self {
            scale,
            seed,
            a: draw(a),
            b: draw(b),
        }
    }

    /// The size of the multiplication.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The batch's A matrices, one after another.
    pub fn a(&self) -> &[f64] {
        &self.a
    }

    /// The batch's B matrices, one after another.
    pub fn b(&self) -> &[f64] {
        &self.b
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.scale.to_string(), self.a(), self.b()).serialize(serializer)
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Problem({}, seed {})", self.scale, self.seed)
    }
}

/// The result of a multiplication: the batch's C matrices, one after another. Comparing with `==`
/// allows for rounding, as [`agrees_with`](Self::agrees_with) does.
#[derive(Debug, Clone)]
pub struct Product {
    scale: Scale,
    values: Vec<f64>,
}

impl Product {
    /// Makes a product of zeros with the size that `scale` needs.
    pub fn zeros(scale: Scale) -> Self {
        Self {
            scale,
            values: vec![0.0; scale.lengths()[2]],
        }
    }

    /// The entries, in the layout that the scale gives C.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The entries, so that another library can write its result into them.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Whether the scales match and every entry is within [`tolerance`] of the other's. A NaN
    /// agrees with nothing.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let tolerance = tolerance(self.scale.k);
        self.scale == other.scale
            && self
                .values
                .iter()
                .zip(&other.values)
                .all(|(a, b)| (a - b).abs() <= tolerance)
    }
}

impl PartialEq for Product {
    fn eq(&self, other: &Self) -> bool {
        self.agrees_with(other)
    }
}

/// The most that rounding can make two sums of the same `k` products differ, if they are added in
/// different orders and the entries are in [−1, 1]. It is `2k·g`, where `g = ku / (1 − ku)` and
/// `u = 2⁻⁵³`.
pub fn tolerance(k: usize) -> f64 {
    let ku = k as f64 * f64::EPSILON / 2.0;
    2.0 * k as f64 * ku / (1.0 - ku)
}

/// Computes the product with three simple loops. Each entry's terms are added in order along k.
pub fn reference(problem: &Problem) -> Product {
    let scale @ Scale { m, n, k, .. } = problem.scale;
    let [(a_row, a_column), (b_row, b_column), (c_row, c_column)] = scale.strides();
    let mut product = Product::zeros(scale);
    let mut sums = vec![0.0; n];
    for item in 0..scale.batch {
        let (a, b) = (&problem.a[item * m * k..], &problem.b[item * k * n..]);
        for i in 0..m {
            sums.fill(0.0);
            for p in 0..k {
                let factor = a[i * a_row + p * a_column];
                // Validation calls this in every round, so it must be reasonably fast. The usual
                // layout gets a loop that the compiler can vectorise.
                if b_column == 1 {
                    sums.iter_mut()
                        .zip(&b[p * b_row..])
                        .for_each(|(sum, b)| *sum += factor * b);
                } else {
                    sums.iter_mut()
                        .enumerate()
                        .for_each(|(j, sum)| *sum += factor * b[p * b_row + j * b_column]);
                }
            }
            for (j, sum) in sums.iter().enumerate() {
                product.values[item * m * n + i * c_row + j * c_column] = *sum;
            }
        }
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune_gemm::Layout::{ColumnMajor, RowMajor};

    #[test]
    fn the_reference_matches_a_product_worked_out_on_paper() {
        let counting = |scale| {
            let (a, b) = (
                [1., 2., 3., 4., 5., 6.].into(),
                [7., 8., 9., 10., 11., 12.].into(),
            );
            reference(&Problem {
                scale,
                seed: 0,
                a,
                b,
            })
            .values
        };
        let scale = Scale::new(2, 2, 3);
        assert_eq!(counting(scale), [58., 64., 139., 154.]);
        assert_eq!(
            counting(scale.layouts(RowMajor, RowMajor, ColumnMajor)),
            [58., 139., 64., 154.]
        );
        assert_eq!(
            counting(scale.layouts(ColumnMajor, ColumnMajor, RowMajor)),
            [76., 103., 100., 136.]
        );
        assert_eq!(counting(Scale::new(1, 1, 3).batch(2)), [50., 167.]);
    }

    #[test]
    fn agreement_ends_at_the_tolerance() {
        let right = reference(&Problem::seeded(Scale::square(8), 1));
        for (error, agrees) in [
            (tolerance(8) / 2.0, true),
            (tolerance(8) * 2.0, false),
            (f64::NAN, false),
        ] {
            let mut other = right.clone();
            other.values[63] += error;
            assert_eq!(other.agrees_with(&right), agrees);
        }
        assert!((tolerance(512) / 2f64.powi(-34) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn operands_follow_the_seed_and_span_their_range() {
        let [one, again, other] = [1, 1, 2].map(|seed| Problem::seeded(Scale::square(16), seed));
        assert!(one.a == again.a && one.a != other.a && one.a != one.b);
        assert!(one.a.iter().all(|x| x.abs() <= 1.0) && one.a.iter().any(|&x| x < -0.9));
    }
}
