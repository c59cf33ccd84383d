//! Chooses a microkernel at run time, from those that this processor can run.

use super::portable;
use super::tile::{KernelFn, SizedKernel, Tile};
#[cfg(target_arch = "x86_64")]
use super::x86;
use crate::tune_gemm::packing::Panel;
use std::fmt;

/// The innermost routine of the multiplication, which computes one tile of C.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Microkernel {
    /// Computes one dot product at a time.
    Scalar,
    /// Keeps a tile of sums in local variables. The compiler vectorises it as far as its target
    /// allows.
    Portable,
    /// Uses 256-bit fused multiply-adds.
    Avx2,
    /// Uses 512-bit fused multiply-adds.
    Avx512,
}

impl Microkernel {
    /// The microkernels that this processor can run, with the widest vectors first.
    pub fn available() -> Vec<Self> {
        let all = [Self::Avx512, Self::Avx2, Self::Portable, Self::Scalar];
        all.into_iter()
            .filter(|microkernel| !microkernel.runnable_kernels().is_empty())
            .collect()
    }

    /// The tile sizes of this microkernel, as `(mr, nr)`. There are none if this processor cannot
    /// run it.
    pub fn tiles(self) -> Vec<(usize, usize)> {
        self.runnable_kernels()
            .iter()
            .map(|&(rows, columns, _)| (rows, columns))
            .collect()
    }

    /// The microkernel's function for each tile size, or none if this processor cannot run them.
    fn runnable_kernels(self) -> &'static [SizedKernel] {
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

/// A microkernel for one tile size, which is known to run on this processor.
#[derive(Debug, Clone, Copy)]
pub(in crate::tune_gemm) struct Kernel(KernelFn);

impl Kernel {
    /// Finds the function for tiles of `mr` rows and `nr` columns. Returns `None` if the
    /// microkernel has no such tile, or if this processor cannot run it.
    pub(in crate::tune_gemm) fn find(
        microkernel: Microkernel,
        mr: usize,
        nr: usize,
    ) -> Option<Self> {
        let mut kernels = microkernel.runnable_kernels().iter();
        let &(_, _, function) = kernels.find(|&&(rows, columns, _)| (rows, columns) == (mr, nr))?;
        Some(Self(function))
    }

    /// Multiplies a panel of A's rows by a panel of B's columns, into the tile `c`.
    #[allow(unsafe_code)]
    pub(in crate::tune_gemm) fn run(self, a: Panel<'_>, b: Panel<'_>, c: Tile<'_>) {
        // SAFETY: the function came from `Microkernel::runnable_kernels`, which checked that the
        // processor has the instructions that it uses.
        unsafe { (self.0)(a, b, c) }
    }
}
