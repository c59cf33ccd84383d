//! `#[case]` and `#[oracle]`.
//!
//! A function becomes a `model::Function`. Each of its instantiations expands to an adapter (`member`), and the first
//! function of a case also to the case's key and description (`first`).

mod first;
mod instances;
mod member;
mod model;

use crate::options::{Options, path};
use crate::tokens::{hidden, library, library_at, located, location, name_of, submit, unique};
use model::{Function, Part};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, Path, Result};

/// The options that describe a whole case, and so go on its first function.
const OF_THE_CASE: [&str; 14] = [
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
    "budget",
    "timeout",
    "threshold",
    "candidates",
];
const OF_A_FUNCTION: [&str; 15] = [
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

/// The name of the type that stands for a function's case.
///
/// A type of the function's own name would hide a crate, as functions get called `std` or `memchr`. The compiler shows
/// this name when it cannot find it, so it says what to do.
fn key_of(function: &Ident) -> Ident {
    format_ident!(
        "{}_needs_a_case_attribute_and_its_module_path",
        name_of(function),
        span = function.span()
    )
}

/// The key of the function at `path`.
fn key_at(path: &Path) -> Path {
    let mut path = path.clone();
    if let Some(last) = path.segments.last_mut() {
        *last = key_of(&last.ident).into();
    }
    path
}

/// Registers a function as `kind`, in the case that `__MareMarkCase` is then the key of.
fn register(
    function: &Function<'_>,
    key: &dyn quote::ToTokens,
    items: &TokenStream,
    kind: &TokenStream,
) -> Result<TokenStream> {
    let (library, location, members) = (
        library(),
        location(&function.signature.name),
        member::all(function)?,
    );
    let submission = submit(&quote!(#library::Registration {
        location: #location,
        case: ::core::any::TypeId::of::<<__MareMarkCase as #library::CaseKey>::Tag>,
        members: __mare_mark_members,
        kind: #library::Kind::#kind,
    }));
    Ok(quote! {
        const _: () = {
            #[allow(unused_imports)]
            use #library::{Fallback as _, TakesValue as _};
            type __MareMarkCase = #key;
            type __MareMarkFamily = <__MareMarkCase as #library::CaseKey>::Family;
            fn __mare_mark_members() -> ::std::boxed::Box<dyn ::core::any::Any> {
                ::std::boxed::Box::new(#members)
            }
            #items
            #submission
        };
    })
}

pub fn expand_case(options: TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(
        options,
        "`#[case]`",
        &[&OF_THE_CASE[..], &OF_A_FUNCTION[..]].concat(),
    )?;
    let Some(against) = options.path("against")? else {
        return first::expand(&Function::read(&options, item, Part::First)?);
    };
    for option in OF_THE_CASE {
        options.refuse(
            option,
            &format!("`{option}` describes the whole case; move it to the function that this one is `against`"),
        )?;
    }
    if against.is_ident(&item.sig.ident) {
        return Err(Error::new_spanned(
            against,
            "a function cannot be `against` itself; name the case's first function",
        ));
    }
    let function = Function::read(&options, item, Part::Joining)?;
    let (hidden, visibility, ours, theirs) = (
        hidden(),
        &item.vis,
        key_of(&item.sig.ident),
        key_at(&against),
    );
    let (library, here) = (library_at(against.span()), located(against.span()));
    let joins = quote_spanned!(here=> const _: fn() = #library::joinable::<__MareMarkCase>;);
    let registration = register(&function, &ours, &joins, &quote!(Joining))?;
    Ok(quote!(#hidden #visibility type #ours = #theirs; #registration))
}

pub fn expand_oracle(options: TokenStream, item: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(
        options,
        "`#[oracle]`",
        &["of", "name", "when", "fixture", "map", "runtime"],
    )?;
    let of = path(
        options.required("of", "#[oracle(of = first_function)]")?,
        "of",
    )?;
    register(
        &Function::read(&options, item, Part::Oracle)?,
        &key_at(&of),
        &TokenStream::new(),
        &quote!(Oracle),
    )
}

/// A case that any function can join, so that those which do raise no error of their own.
pub fn stub(item: &ItemFn) -> TokenStream {
    let (library, hidden, visibility, key, tag) = (
        library(),
        hidden(),
        &item.vis,
        key_of(&item.sig.ident),
        unique("Case"),
    );
    quote! {
        #hidden pub enum #tag {}
        #hidden #visibility type #key =
            #library::Key<#tag, #library::Inferred, #library::Owned<#library::Nothing>, #library::Solo, #library::Named>;
    }
}
