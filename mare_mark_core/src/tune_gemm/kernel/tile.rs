//! What all microkernels share: their signature, the tile of C that they write, and their loop over
//! the depth.

use crate::tune_gemm::packing::Panel;

/// A microkernel for one tile size. It multiplies a panel of A by a panel of B into a tile of C.
///
/// It is unsafe to call only because it may use instructions that the processor lacks.
pub(super) type KernelFn = unsafe fn(Panel<'_>, Panel<'_>, Tile<'_>);

/// The rows and columns of a tile, and the function that computes such a tile.
pub(super) type SizedKernel = (usize, usize, KernelFn);

/// The part of C that one call of a microkernel writes. At an edge of C it is smaller than the
/// microkernel's full tile.
pub(in crate::tune_gemm) struct Tile<'a> {
    pub data: &'a mut [f64],
    /// The distances from an entry to the next row and to the next column.
    pub strides: (usize, usize),
    pub rows: usize,
    pub columns: usize,
    /// Whether sums are added to the entries. The first block along k overwrites them instead.
    pub accumulate: bool,
}

impl Tile<'_> {
    /// Stores the sum for one entry.
    #[inline]
    pub(super) fn store(&mut self, row: usize, column: usize, sum: f64) {
        let entry = &mut self.data[row * self.strides.0 + column * self.strides.1];
        *entry = if self.accumulate { *entry + sum } else { sum };
    }

    /// Stores the sums of a full tile that is `width` wide, except those that lie outside C.
    pub(super) fn store_all(&mut self, sums: &[f64], width: usize) {
        for (row, sums) in sums.chunks_exact(width).take(self.rows).enumerate() {
            for (column, &sum) in sums[..self.columns].iter().enumerate() {
                self.store(row, column, sum);
            }
        }
    }
}

/// Runs `$step` for each position along k, with `$x` bound to a column of A's panel and `$y` to a
/// row of B's. The caller must have the constants `MR` and `NR` in scope.
///
/// This is a macro so that each of its loops is compiled with the caller's instruction set, and
/// keeps the sums in registers.
macro_rules! for_each_step {
    ($a:ident, $b:ident, |$x:ident, $y:ident| $step:block) => {
        if let (Some(a), Some(b)) = ($a.packed::<MR>(), $b.packed::<NR>()) {
            for ($x, $y) in a.iter().zip(b) $step
        } else if $b.is_contiguous(NR) {
            let a = $a.lanes::<MR>();
            for p in 0..$a.depth {
                let $x = &$crate::tune_gemm::packing::gather(&a, p * $a.depth_stride);
                let $y = $b.slice::<NR>(p);
                $step
            }
        } else {
            let (a, b) = ($a.lanes::<MR>(), $b.lanes::<NR>());
            for p in 0..$a.depth {
                let $x = &$crate::tune_gemm::packing::gather(&a, p * $a.depth_stride);
                let $y = &$crate::tune_gemm::packing::gather(&b, p * $b.depth_stride);
                $step
            }
        }
    };
}
pub(super) use for_each_step;
