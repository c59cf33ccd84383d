//! The attributes of [`mare_mark`](https://docs.rs/mare_mark), a benchmark harness. Depend on that
//! crate instead. It re-exports and documents them, and their expansions work only with the
//! matching version of it.
//!
//! Each attribute checks its options against the signature of its function. It leaves the function
//! unchanged, and writes a thin adapter beside it. The logic lives in the library.

mod case;
mod closure;
mod embedded_sources;
mod fixture;
mod generator;
mod libtest_bench;
mod main_fn;
mod options;
mod outline;
mod rustc_arguments;
mod signature;
mod tokens;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::ItemFn;

/// Returns the annotated function as it was written, followed by what `expand` generates.
///
/// If `expand` fails, the error and the output of `stub` follow instead. The stub declares what
/// other expansions refer to, so that one mistake does not cause more errors.
fn expand_attribute(
    name: &str,
    (options, item): (TokenStream, TokenStream),
    expand: fn(Tokens, &ItemFn) -> syn::Result<Tokens>,
    stub: fn(&ItemFn) -> Tokens,
) -> TokenStream {
    let item = Tokens::from(item);
    let generated = match syn::parse2::<ItemFn>(item.clone()) {
        Ok(function) => expand(options.into(), &function).unwrap_or_else(|error| {
            let (error, stub) = (error.into_compile_error(), stub(&function));
            quote!(#error #stub)
        }),
        Err(error) => syn::Error::new(error.span(), format!("`#[{name}]` goes on a free function"))
            .into_compile_error(),
    };
    quote!(#item #generated).into()
}

fn no_stub(_: &ItemFn) -> Tokens {
    Tokens::new()
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn case(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute("case", (options, item), case::expand_case, case::stub)
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn oracle(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute("oracle", (options, item), case::expand_oracle, no_stub)
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn generator(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(
        "generator",
        (options, item),
        generator::expand,
        generator::stub,
    )
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn fixture(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute("fixture", (options, item), fixture::expand, no_stub)
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro]
pub fn main(options: TokenStream) -> TokenStream {
    let expanded = main_fn::expand(options.into()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error fn main() {})
    });
    expanded.into()
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn libtest_bench(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = Tokens::from(item);
    let expanded = libtest_bench::expand(options.into(), item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    });
    expanded.into()
}

#[doc(hidden)]
#[proc_macro]
pub fn with_build(callback: TokenStream) -> TokenStream {
    main_fn::with_build(callback.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn embedded_sources(_: TokenStream) -> TokenStream {
    embedded_sources::expand().into()
}
