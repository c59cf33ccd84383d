//! The microkernels that run on any processor.

use super::tile::{SizedKernel, Tile, for_each_step};
use crate::tune_gemm::packing::Panel;

pub(super) const SCALAR: &[SizedKernel] = &[
    (2, 2, scalar),
    (2, 4, scalar),
    (2, 8, scalar),
    (4, 2, scalar),
    (4, 4, scalar),
    (4, 8, scalar),
    (8, 2, scalar),
    (8, 4, scalar),
    (8, 8, scalar),
];

pub(super) const TILED: &[SizedKernel] = &[
    (2, 2, tiled::<2, 2>),
    (2, 4, tiled::<2, 4>),
    (2, 8, tiled::<2, 8>),
    (4, 2, tiled::<4, 2>),
    (4, 4, tiled::<4, 4>),
    (4, 8, tiled::<4, 8>),
    (8, 2, tiled::<8, 2>),
    (8, 4, tiled::<8, 4>),
    (8, 8, tiled::<8, 8>),
];

/// Computes each entry of the tile as a dot product of its own.
fn scalar(a: Panel<'_>, b: Panel<'_>, mut c: Tile<'_>) {
    for row in 0..c.rows {
        for column in 0..c.columns {
            c.store(
                row,
                column,
                (0..a.depth).map(|p| a.at(row, p) * b.at(column, p)).sum(),
            );
        }
    }
}

/// Computes all `MR × NR` sums together, in one pass along k.
fn tiled<const MR: usize, const NR: usize>(a: Panel<'_>, b: Panel<'_>, mut c: Tile<'_>) {
    let mut sums = [[0.0; NR]; MR];
    for_each_step!(a, b, |x, y| {
        for i in 0..MR {
            for j in 0..NR {
                sums[i][j] += x[i] * y[j];
            }
        }
    });
    // The braces copy the sums. Borrowing only the copy lets the originals stay in registers.
    c.store_all({ sums }.as_flattened(), NR);
}
