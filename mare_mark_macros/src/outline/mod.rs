//! Reads the crate's source files, to report an option that names a function which lacks the
//! attribute that the option needs, as in `fixture = f` where `f` has no `#[fixture]`.
//!
//! An attribute sees only its own function, and the compiler cannot make this check for it. That
//! would take a marker with the function's own name, so that one `use` imports both, and such a
//! marker would hide a crate, a module or a macro of that name, such as `regex` or `vec`.
//!
//! A mistake is reported only if it is certain. A function that a macro writes, or that is in
//! another crate, is left to the checks that come later.

mod check;
mod modules;

pub use check::require_attribute;
