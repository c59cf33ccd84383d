//! The microkernels, each of which computes one tile of C, and the choice among them at run time.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::{InvalidCandidate, packing::Panel};
use std::fmt;

/// What computes a tile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Microkernel {
    /// One dot product at a time.
    Scalar,
    /// A tile of sums in local variables, vectorised as far as the compiler's target allows.
    Portable,
    /// 256-bit fused multiply-adds.
    Avx2,
    /// 512-bit fused multiply-adds.
    Avx512,
}

/// Unsafe to call only because it may use instructions that the processor lacks.
type Function = unsafe fn(Panel<'_>, Panel<'_>, Tile<'_>);

/// The rows and columns of a tile, and the function for it.
type Entry = (usize, usize, Function);

impl Microkernel {
    /// Those that this processor runs, widest first.
    pub fn available() -> Vec<Self> {
        let all = [Self::Avx512, Self::Avx2, Self::Portable, Self::Scalar];
        all.into_iter()
            .filter(|microkernel| !microkernel.entries().is_empty())
            .collect()
    }

    /// The `(mr, nr)` that it has on this processor.
    pub fn tiles(self) -> Vec<(usize, usize)> {
        self.entries()
            .iter()
            .map(|&(rows, columns, _)| (rows, columns))
            .collect()
    }

    /// Only functions that this processor can run.
    fn entries(self) -> &'static [Entry] {
        match self {
            Self::Scalar => portable::SCALAR,
            Self::Portable => portable::TILED,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") => {
                x86::AVX2
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 if is_x86_feature_detected!("avx512f") => x86::AVX512,
            _ => &[],
        }
    }
}

impl fmt::Display for Microkernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        })
    }
}

/// A microkernel for one tile size, known to run on this processor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Kernel(Function);

impl Kernel {
    pub(super) fn find(
        microkernel: Microkernel,
        mr: usize,
        nr: usize,
    ) -> Result<Self, InvalidCandidate> {
        let entries = microkernel.entries();
        match entries.iter().find(|entry| (entry.0, entry.1) == (mr, nr)) {
            Some(entry) => Ok(Self(entry.2)),
            None if entries.is_empty() => Err(InvalidCandidate::Unavailable(microkernel)),
            None => Err(InvalidCandidate::Tile(microkernel, mr, nr)),
        }
    }

    /// Multiplies a panel of A's rows by a panel of B's columns.
    #[allow(unsafe_code)]
    pub(super) fn run(self, a: Panel<'_>, b: Panel<'_>, c: Tile<'_>) {
        // SAFETY: the function came from `Microkernel::entries`, which detected the instructions that it uses.
        unsafe { (self.0)(a, b, c) }
    }
}

/// Where a tile's sums go. At an edge of C it is smaller than the microkernel's tile.
pub(super) struct Tile<'a> {
    pub(super) data: &'a mut [f64],
    pub(super) strides: (usize, usize),
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// Whether to add to what is there, which the first block of the depth does not.
    pub(super) accumulate: bool,
}

impl Tile<'_> {
    #[inline]
    fn put(&mut self, row: usize, column: usize, sum: f64) {
        let entry = &mut self.data[row * self.strides.0 + column * self.strides.1];
        *entry = if self.accumulate { *entry + sum } else { sum };
    }

    /// Stores the part of a full tile, `width` wide, that lies inside C.
    fn put_all(&mut self, sums: &[f64], width: usize) {
        for (row, sums) in sums.chunks_exact(width).take(self.rows).enumerate() {
            for (column, &sum) in sums[..self.columns].iter().enumerate() {
                self.put(row, column, sum);
            }
        }
    }
}

/// Runs `$step` once per unit of depth, with `$x` a column of A's panel and `$y` a row of B's.
///
/// It is a macro so that each of its loops is compiled with the caller's instruction set and keeps the sums in registers.
macro_rules! sweep {
    ($a:ident, $b:ident, |$x:ident, $y:ident| $step:block) => {
        if let (Some(a), Some(b)) = ($a.packed::<MR>(), $b.packed::<NR>()) {
            for ($x, $y) in a.iter().zip(b) $step
        } else if $b.is_contiguous(NR) {
            let a = $a.lanes::<MR>();
            for p in 0..$a.depth {
                let ($x, $y) = (&$crate::tune_gemm::packing::gather(&a, p * $a.depth_stride), $b.slice::<NR>(p));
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
use sweep;
