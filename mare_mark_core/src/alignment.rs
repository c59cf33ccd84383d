//! Makes every function of a bench executable start on a 64-byte boundary.
//!
//! A loop's speed depends on where it falls within a cache line, and any edit can move unrelated
//! functions. Aligning all functions removes that difference between two builds.
//!
//! The build script writes a linker script that does the aligning, and tests it by linking an empty
//! program, the *probe*. If that works, `main!` names the library `mare_mark_align`, which brings the
//! script into the link. `build/linker.rs` says how it does that with each linker.

use std::hint::black_box;

/// The source with which the build script tries the linker. The `mare-mark` command tries it in the
/// same way.
pub const LINKER_TRIAL_SOURCE: &str = include_str!("../build/linker.rs");

// Defines `__if_probed!`, which knows whether the probe worked and which flags it was linked with.
include!(concat!(env!("OUT_DIR"), "/if_probed.rs"));

/// Aligns the functions of the executable in which it is invoked. It does nothing if aligning might
/// make linking fail.
///
/// Its arguments are those of the running rustc that choose the linker or affect its layout, as
/// string literals without separators. If the probe was linked without one of them, then the probe
/// does not show that this link will work, and the macro does nothing.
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

/// Aligns the functions of every executable that links the library in which it is invoked.
///
/// A library cannot see which linker an executable will use, so it must not add an argument that
/// another linker would reject. It names the script in a section that only LLD reads.
#[cfg(not(aligns_with_gnu_ld))]
#[doc(hidden)]
#[macro_export]
macro_rules! __align_dependents {
    () => {
        $crate::__if_probed! {
            []
            #[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
            #[allow(unsafe_code)]
            mod align_dependents {
                /// Makes the linker load the object file that holds the section.
                #[used]
                static IS_LOADED: bool = true;

                ::core::arch::global_asm!(
                    ".pushsection .deplibs,\"MS\",%llvm_dependent_libraries,1",
                    ".asciz \"mare_mark_align\"",
                    ".popsection",
                );
            }
        }
    };
}

/// Aligns the functions of every executable that links the library in which it is invoked. With GNU
/// ld the named library is empty, so any other linker accepts it too.
#[cfg(aligns_with_gnu_ld)]
#[doc(hidden)]
#[macro_export]
macro_rules! __align_dependents {
    () => {
        $crate::__align! {}
    };
}

/// Whether the running executable's functions are aligned, by the linker script or in any other
/// way.
#[inline(never)]
pub(crate) fn is_aligned() -> bool {
    /// A function of a few bytes. Its code differs for each `N`, so the linker cannot merge any
    /// two.
    #[inline(never)]
    fn marker<const N: u8>() -> u8 {
        N
    }

    // Without alignment, neighbouring functions this small share a cache line. Even if the linker
    // shuffles them, all 16 start on a boundary by chance in only one of 4¹⁶ builds.
    macro_rules! markers {
        ($($n:literal)*) => { [$(marker::<$n> as fn() -> u8),*] };
    }
    let markers = black_box(markers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15));
    // On 32-bit Arm, the lowest bit of a function's address selects its instruction set.
    markers
        .into_iter()
        .all(|marker| (marker as usize & !1).is_multiple_of(64))
}
