//! Expands `main!`, which writes the `main` function of a bench target.

use crate::options::Options;
use crate::rustc_arguments;
use crate::tokens::library;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

pub fn expand(options: TokenStream) -> Result<TokenStream> {
    let options = Options::parse(options, "`main!`", &["init", "align", "spec"])?;
    let arguments = rustc_arguments::read();
    reject_test_harness(&arguments)?;

    let library = library();
    let init = options
        .expression("init")?
        .map(|init| quote!(let () = (#init)();));
    let spec = options
        .expression("spec")?
        .map_or(quote!(::core::convert::identity), |extend| quote!(#extend));
    let settings = rustc_arguments::build_settings(&arguments);
    let link_arguments = rustc_arguments::link_arguments(&arguments);
    let align = options
        .flag("align")?
        .unwrap_or(true)
        .then(|| quote!(::mare_mark::__align! { #(#link_arguments)* }));
    let package = cargo_variable("CARGO_PKG_NAME", &quote!(""));
    let crate_name = cargo_variable("CARGO_CRATE_NAME", &quote!(::core::module_path!()));
    let manifest_dir = cargo_variable("CARGO_MANIFEST_DIR", &quote!("."));
    let libraries = rustc_arguments::libraries_with_cases(&arguments);
    let libraries = libraries.iter().map(|(name, own)| quote!((#name, #own)));
    Ok(quote! {
        #align
        fn main() -> ::std::process::ExitCode {
            // The comparison of builds skips a static with this name.
            static __MARE_MARK_NOT_COMPARED: #library::Origin = #library::Origin {
                package: #package,
                crate_name: #crate_name,
                manifest_dir: #manifest_dir,
                target_tmpdir: ::core::option_env!("CARGO_TARGET_TMPDIR"),
                rustc_arguments: &[#(#settings),*],
            };
            #library::use_one_codegen_unit::<()>();
            #library::use_tokio_by_default();
            let origin = ::core::hint::black_box(&__MARE_MARK_NOT_COMPARED);
            #library::main(origin, ::core::file!(), &[#(#libraries),*], || { #init }, #spec)
        }
    })
}

/// Writes a constant expression for one of Cargo's variables, which another build system may not set.
fn cargo_variable(name: &str, default: &TokenStream) -> TokenStream {
    quote!(match ::core::option_env!(#name) {
        ::core::option::Option::Some(__mare_mark_text) => __mare_mark_text,
        ::core::option::Option::None => #default,
    })
}

/// Fails if the target lacks `harness = false`, because its `main` would then never be called.
pub fn reject_test_harness(arguments: &[String]) -> Result<()> {
    // Cargo sets this variable for benches and integration tests. It does not set it when it builds
    // a binary for its unit tests, where the test harness is no mistake.
    let is_bench_or_test = std::env::var_os("CARGO_TARGET_TMPDIR").is_some();
    if is_bench_or_test && arguments.iter().any(|argument| argument == "--test") {
        let name = std::env::var("CARGO_CRATE_NAME").unwrap_or_default();
        let message = format!(
            "this target is built with the test harness, which would never call `main`; \
             add `harness = false` to it in Cargo.toml:\n\n\
             [[bench]]\nname = \"{name}\"\nharness = false\n"
        );
        return Err(Error::new(Span::call_site(), message));
    }
    Ok(())
}

/// Expands to `CALLBACK! { [BUILD_SETTINGS] [LINK_ARGUMENTS] }`. With this, a macro in another
/// crate can write its own `main`: it needs the first list for an `Origin`, and the second for
/// `__align!`.
pub fn with_build(callback: TokenStream) -> TokenStream {
    let arguments = rustc_arguments::read();
    let settings = rustc_arguments::build_settings(&arguments);
    let link_arguments = rustc_arguments::link_arguments(&arguments);
    quote!(#callback! { [#(#settings)*] [#(#link_arguments)*] })
}
