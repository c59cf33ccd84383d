//! The AVX2 and AVX-512 microkernels. At each step along k, they copy an entry of A into every
//! element of a vector, and multiply that by vectors from a row of B.
#![allow(unsafe_code)]

use super::tile::{SizedKernel, Tile, for_each_step};
use crate::tune_gemm::packing::Panel;
use std::arch::x86_64::*;

// A tile's sums, one row of B and one entry of A must all fit in the vector registers. AVX2 has 16
// of them, and AVX-512 has 32.
pub(super) const AVX2: &[SizedKernel] = &[
    (4, 4, avx2::<4, 4, 1>),
    (4, 8, avx2::<4, 8, 2>),
    (4, 12, avx2::<4, 12, 3>),
    (6, 8, avx2::<6, 8, 2>),
    (8, 4, avx2::<8, 4, 1>),
];

pub(super) const AVX512: &[SizedKernel] = &[
    (4, 32, avx512::<4, 32, 4>),
    (6, 32, avx512::<6, 32, 4>),
    (8, 8, avx512::<8, 8, 1>),
    (8, 16, avx512::<8, 16, 2>),
    (8, 24, avx512::<8, 24, 3>),
    (12, 16, avx512::<12, 16, 2>),
];

/// Defines the microkernel for one instruction set, whose vectors hold `$width` numbers.
macro_rules! microkernel {
    (
        $name:ident, $features:literal, $width:literal,
        $splat:ident, $load:ident, $store:ident, $add:ident, $fma:ident
    ) => {
        /// Computes a tile of `MR × NR`, each row of which takes `VECTORS` registers.
        #[target_feature(enable = $features)]
        fn $name<const MR: usize, const NR: usize, const VECTORS: usize>(
            a: Panel<'_>,
            b: Panel<'_>,
            mut c: Tile<'_>,
        ) {
            const { assert!(NR == VECTORS * $width) };
            // SAFETY: the array is as long as the vector, and the load needs no alignment.
            let load = |from: &[f64; $width]| unsafe { $load(from.as_ptr()) };
            // SAFETY: the array is as long as the vector, and the store needs no alignment.
            let store = |to: &mut [f64; $width], vector| unsafe { $store(to.as_mut_ptr(), vector) };

            let mut sums = [[$splat(0.0); VECTORS]; MR];
            for_each_step!(a, b, |x, y| {
                let y = y.as_chunks().0;
                for i in 0..MR {
                    for v in 0..VECTORS {
                        sums[i][v] = $fma($splat(x[i]), load(&y[v]), sums[i][v]);
                    }
                }
            });

            let mut spilled = [[[0.0; $width]; VECTORS]; MR];
            for i in 0..MR {
                for v in 0..VECTORS {
                    store(&mut spilled[i][v], sums[i][v]);
                }
            }
            if c.columns < NR || c.strides.1 != 1 {
                return c.store_all(spilled.as_flattened().as_flattened(), NR);
            }
            for (i, sums) in spilled.iter().enumerate().take(c.rows) {
                for (to, sum) in c.data[i * c.strides.0..][..NR]
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(sums)
                {
                    let total = if c.accumulate {
                        $add(load(to), load(sum))
                    } else {
                        load(sum)
                    };
                    store(to, total);
                }
            }
        }
    };
}

microkernel!(
    avx2,
    "avx2,fma",
    4,
    _mm256_set1_pd,
    _mm256_loadu_pd,
    _mm256_storeu_pd,
    _mm256_add_pd,
    _mm256_fmadd_pd
);
microkernel!(
    avx512,
    "avx512f",
    8,
    _mm512_set1_pd,
    _mm512_loadu_pd,
    _mm512_storeu_pd,
    _mm512_add_pd,
    _mm512_fmadd_pd
);
