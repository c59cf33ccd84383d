//! Names the *key* of a case: the type alias from which its other functions learn the case's types.

use crate::tokens::{hidden_attributes, library, name_of, unique_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemFn, Path};

/// Returns the name of the key that is declared beside a function.
///
/// The key cannot have the function's own name. A type hides a crate of the same name, and
/// functions are often called `std` or `memchr`. The compiler shows this name when it cannot find
/// the key, so the name says how to fix that.
pub fn key_name(function: &Ident) -> Ident {
    format_ident!(
        "{}_needs_a_case_attribute_and_its_module_path",
        name_of(function),
        span = function.span()
    )
}

/// Returns the path to the key of the function at `function`.
pub fn key_path(function: &Path) -> Path {
    let mut path = function.clone();
    if let Some(last) = path.segments.last_mut() {
        *last = key_name(&last.ident).into();
    }
    path
}

/// Declares the key of a function whose `#[case]` has an error. Any function fits this key, so
/// those that join the case report no further errors.
pub fn stub(item: &ItemFn) -> TokenStream {
    let (library, hidden, visibility) = (library(), hidden_attributes(), &item.vis);
    let (key, tag) = (key_name(&item.sig.ident), unique_name("Case"));
    quote! {
        #hidden pub enum #tag {}
        #hidden #visibility type #key = #library::Key<
            #tag,
            #library::InferredTypes,
            #library::OwnedResult<#library::NoResult>,
            #library::SingleThreaded,
            #library::Named,
        >;
    }
}
