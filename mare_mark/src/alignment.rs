//! Starting every function of a bench executable on a 64-byte boundary.
//!
//! Any edit can move unrelated functions, and where a loop falls within a cache line changes its speed. The build
//! script writes a linker script that aligns them all, and tries it on an empty program. `main!` then links it in.

use std::hint::black_box;

include!(concat!(env!("OUT_DIR"), "/if_probed.rs"));

/// Aligns the functions of the executable it is invoked in, or does nothing where that might break the link.
///
/// It takes, as string literals with nothing between them, those arguments of the running rustc that choose the linker
/// or its layout. One that the build script's probe did not have makes it do nothing: the probe says nothing of this link.
#[doc(hidden)]
#[macro_export]
macro_rules! __align {
    ($($argument:tt)*) => {
        $crate::__if_probed! {
            [$($argument)*]
            #[link(name = "mare_mark_align", kind = "dylib")]
            unsafe extern "C" {}
        }
    };
}

/// Whether the running executable's functions are aligned, by whatever means.
#[inline(never)]
pub(crate) fn is_aligned() -> bool {
    /// A few bytes long, and different for each `N`, so that no two are merged.
    #[inline(never)]
    fn marker<const N: u8>() -> u8 {
        N
    }

    // Without alignment, neighbours this small share a cache line. Even if shuffled, all pass only once in 4¹⁶ builds.
    macro_rules! markers {
        ($($n:literal)*) => { [$(marker::<$n> as fn() -> u8),*] };
    }
    let markers = black_box(markers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15));
    // On 32-bit Arm, the lowest bit of a function's address names its instruction set.
    markers
        .into_iter()
        .all(|marker| (marker as usize & !1).is_multiple_of(64))
}
