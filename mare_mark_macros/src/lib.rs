//! The attributes of [`mare_mark`](https://docs.rs/mare_mark), a benchmark harness. Depend on that crate instead: it
//! re-exports and documents them, and what they expand to works only with its matching version.
//!
//! Each attribute checks its options against its function's signature, and writes a thin adapter beside the function,
//! which it leaves as it is. The logic lives in the library.

mod case;
mod closure;
mod entry;
mod fixture;
mod generator;
mod options;
mod signature;
mod tokens;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::ItemFn;

/// The function as written and what `expand` adds. After an error, what `stub` adds keeps it from causing others.
fn attribute(
    name: &str,
    (options, item): (TokenStream, TokenStream),
    expand: fn(Tokens, &ItemFn) -> syn::Result<Tokens>,
    stub: fn(&ItemFn) -> Tokens,
) -> TokenStream {
    let item = Tokens::from(item);
    let added = match syn::parse2::<ItemFn>(item.clone()) {
        Ok(function) => expand(options.into(), &function).unwrap_or_else(|error| {
            let (error, stub) = (error.into_compile_error(), stub(&function));
            quote!(#error #stub)
        }),
        Err(error) => syn::Error::new(error.span(), format!("`#[{name}]` goes on a free function"))
            .into_compile_error(),
    };
    quote!(#item #added).into()
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn case(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute("case", (options, item), case::expand_case, case::stub)
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn oracle(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute("oracle", (options, item), case::expand_oracle, |_| {
        Tokens::new()
    })
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn generator(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(
        "generator",
        (options, item),
        generator::expand,
        generator::stub,
    )
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn fixture(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute("fixture", (options, item), fixture::expand, |_| {
        Tokens::new()
    })
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro]
pub fn main(options: TokenStream) -> TokenStream {
    let expanded = entry::expand(options.into()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error fn main() {})
    });
    expanded.into()
}

#[doc(hidden)]
#[proc_macro]
pub fn with_build(callback: TokenStream) -> TokenStream {
    entry::with_build(callback.into()).into()
}
