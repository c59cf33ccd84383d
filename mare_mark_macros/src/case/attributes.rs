//! The entry points of `#[case]` and `#[oracle]`. They parse the options, and expand the function
//! according to its role in its case.

use super::first;
use super::function::{Function, Role};
use super::key::{key_name, key_path};
use super::register::register;
use crate::options::{Options, function_path};
use crate::outline::require_attribute;
use crate::tokens::{generated_at, hidden_attributes, library_at};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, Path, Result};

/// The options that describe a whole case, and so belong on its first function.
const CASE_OPTIONS: [&str; 15] = [
    "id",
    "input",
    "scales",
    "pool",
    "bytes",
    "elements",
    "compare",
    "check",
    "steps",
    "threads",
    "exclusive",
    "budget",
    "timeout",
    "threshold",
    "candidates",
];
/// The options that describe one implementation.
const FUNCTION_OPTIONS: [&str; 15] = [
    "against",
    "name",
    "version",
    "ignore",
    "when",
    "fixture",
    "types",
    "consts",
    "map",
    "unchecked",
    "fold",
    "synchronize",
    "manual",
    "latency",
    "runtime",
];
const ORACLE_OPTIONS: [&str; 6] = ["of", "name", "when", "fixture", "map", "runtime"];
/// The attribute of the function that `against` or `of` names, and an example of it.
const CASE_ATTRIBUTE: (&str, &str) = ("case", "#[case(id = \"…\")]");

pub fn expand_case(options: TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let known = [&CASE_OPTIONS[..], &FUNCTION_OPTIONS[..]].concat();
    let options = Options::parse(options, "`#[case]`", &known)?;
    match options.path("against")? {
        None => first::expand(&Function::read(&options, item, Role::First)?),
        Some(against) => expand_joining(&options, item, &against),
    }
}

/// Expands a function that joins the case of the function at `against`.
fn expand_joining(options: &Options, item: &ItemFn, against: &Path) -> Result<TokenStream> {
    for option in CASE_OPTIONS {
        let message = format!(
            "`{option}` applies to all the functions that are compared; move it to the one that \
             has the `id`"
        );
        options.reject(option, &message)?;
    }
    if against.is_ident(&item.sig.ident) {
        return Err(Error::new_spanned(
            against,
            "a function cannot be `against` itself; name the function to compare it with",
        ));
    }
    require_attribute(&item.sig.ident, ("against", against), CASE_ATTRIBUTE)?;
    let function = Function::read(options, item, Role::Joining)?;
    let library = library_at(against.span());
    let require_id = quote_spanned! {generated_at(against.span())=>
        const _: fn() = #library::joinable::<__MareMarkCase>;
    };
    // This function gets an alias of the key too, so that others can name it to join the same case.
    let (own_key, case_key) = (key_name(&item.sig.ident), key_path(against));
    let registration = register(&function, &own_key, &require_id, &quote!(Joining))?;
    let (hidden, visibility) = (hidden_attributes(), &item.vis);
    Ok(quote!(#hidden #visibility type #own_key = #case_key; #registration))
}

pub fn expand_oracle(options: TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(options, "`#[oracle]`", &ORACLE_OPTIONS)?;
    let of = options.required("of", "#[oracle(of = first_function)]")?;
    let of = function_path(of, "of")?;
    require_attribute(&item.sig.ident, ("of", &of), CASE_ATTRIBUTE)?;
    let key = key_path(&of);
    let function = Function::read(&options, item, Role::Oracle)?;
    register(&function, &key, &TokenStream::new(), &quote!(Oracle))
}
