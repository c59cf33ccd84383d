//! Makes rustc optimise a bench's crate as one codegen unit.
//!
//! An optimised build divides a crate into 16 *codegen units*, and what is inlined depends on which
//! functions share one. The division follows the sizes of the crate's modules, so an edit anywhere
//! can change the machine code and the speed of every benchmark. Only the user's manifest can set
//! the number of units, but a library can occupy 15 of them.
//!
//! rustc starts with one unit for each module that has code. While there are more than 16, it merges
//! a smaller one into the 16th largest. So if 15 units are each larger than all the rest together,
//! the rest end up in one. A unit's size is its number of MIR statements, which includes those in a
//! branch that is never compiled. The 15 units here are therefore large to rustc, and almost empty.
//!
//! If a crate outgrows them, or a compiler divides crates in another way, the bench is compiled in
//! several units as usual. `tests/codegen_units.rs` would show the latter.

use std::hint::black_box;

/// Repeats a statement four times for each `x`.
macro_rules! repeat {
    ([] $($statements:tt)*) => { $($statements)* };
    ([x $($more:tt)*] $($statements:tt)*) => {
        repeat!([$($more)*] $($statements)* $($statements)* $($statements)* $($statements)*)
    };
}

/// Counts as 16,384 statements, and compiles to nothing. The statements need no variable or block
/// of their own, as rustc would spend time on each of those in every copy.
#[inline]
fn unreachable_statements<const COPY: u8>(byte: &mut u8) {
    if const { COPY == u8::MAX } {
        repeat!([x x x x x x x] *byte = 0;);
    }
}

/// Adds half a million statements to the unit that calls it, since each unit gets its own copy of
/// an `#[inline]` function. Real code of that size takes about half a minute to optimise.
#[inline]
fn enlarge_unit(byte: &mut u8) {
    macro_rules! copies {
        ($($copy:literal)*) => { $(unreachable_statements::<$copy>(byte);)* };
    }
    copies!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
}

macro_rules! large_units {
    ($($module:ident)*) => {
        $(mod $module {
            /// Is generic so that it is compiled in the crate that uses it, and not in this one.
            #[expect(clippy::extra_unused_type_parameters)]
            pub fn enlarge<T>(byte: &mut u8) {
                crate::codegen_units::enlarge_unit(byte);
            }
        })*

        /// Makes one codegen unit of the crate in which this function is instantiated. `T` can be
        /// any type.
        pub fn use_one_codegen_unit<T>() {
            black_box([$($module::enlarge::<T> as fn(&mut u8)),*]);
        }
    };
}
large_units!(m1 m2 m3 m4 m5 m6 m7 m8 m9 m10 m11 m12 m13 m14 m15);
