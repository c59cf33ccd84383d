//! `main!`.

use crate::options::Options;
use crate::tokens::library;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

pub fn expand(options: TokenStream) -> Result<TokenStream> {
    let options = Options::parse(options, "`main!`", &["init", "align", "spec"])?;
    let arguments = compiler_arguments();
    // Cargo sets the variable for benches and integration tests, and not for a binary built for its unit tests.
    if arguments.iter().any(|argument| argument == "--test")
        && std::env::var_os("CARGO_TARGET_TMPDIR").is_some()
    {
        let name = std::env::var("CARGO_CRATE_NAME").unwrap_or_default();
        let message = format!(
            "this target is built with the test harness, which would never call `main`; add `harness = false` to it \
             in Cargo.toml:\n\n[[bench]]\nname = \"{name}\"\nharness = false\n"
        );
        return Err(Error::new(Span::call_site(), message));
    }

    let library = library();
    let init = options
        .expression("init")?
        .map(|init| quote!(let () = (#init)();));
    let spec = options
        .expression("spec")?
        .map_or(quote!(::core::convert::identity), |extend| quote!(#extend));
    let (settings, linking) = (
        settings(&arguments),
        arguments
            .iter()
            .filter(|argument| shapes_the_link(argument)),
    );
    let align = options
        .flag("align")?
        .unwrap_or(true)
        .then(|| quote!(::mare_mark::__align! { #(#linking)* }));
    Ok(quote! {
        #align
        fn main() -> ::std::process::ExitCode {
            let origin = #library::Origin {
                package: ::core::env!("CARGO_PKG_NAME"),
                crate_name: ::core::env!("CARGO_CRATE_NAME"),
                manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
                target_tmpdir: ::core::option_env!("CARGO_TARGET_TMPDIR"),
                rustc_arguments: &[#(#settings),*],
            };
            #library::main(&origin, ::core::file!(), || { #init }, #spec)
        }
    })
}

/// `CALLBACK! { [SETTINGS] [LINKING] }`, for a macro elsewhere that needs an `Origin` or `__align!`.
pub fn with_build(callback: TokenStream) -> TokenStream {
    let arguments = compiler_arguments();
    let (settings, linking) = (
        settings(&arguments),
        arguments
            .iter()
            .filter(|argument| shapes_the_link(argument)),
    );
    quote!(#callback! { [#(#settings)*] [#(#linking)*] })
}

/// A macro runs inside the compiler, whose command line is the only account of how this very crate is built.
fn compiler_arguments() -> Vec<String> {
    std::env::args_os()
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect()
}

/// The options that say how the crate is built, each as one word, without those that differ from build to build.
fn settings(arguments: &[String]) -> Vec<String> {
    let mut words = arguments.iter();
    let mut settings = Vec::new();
    while let Some(word) = words.next() {
        let mut next = || words.next().map_or("", String::as_str);
        let setting = match word.as_str() {
            "-C" | "-Z" => format!("{word}{}", next()),
            "--codegen" => format!("-C{}", next()),
            "--cfg" | "--target" | "--out-dir" => format!("{word}={}", next()),
            "-O" => "-Copt-level=3".to_owned(),
            word => word.replacen("--codegen=", "-C", 1),
        };
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| setting.starts_with(prefix));
        if starts(&["-C", "-Z", "--cfg=", "--target=", "--out-dir="])
            && !starts(&["-Cmetadata=", "-Cextra-filename=", "-Cincremental="])
        {
            settings.push(setting);
        }
    }
    settings
}

/// Whether an argument chooses the linker or its layout, so that alignment is safe only if it was probed with it.
fn shapes_the_link(argument: &str) -> bool {
    const LAYOUT: [&str; 8] = [
        "@",
        "-fuse-ld",
        "--ld-path",
        "-B",
        "-T",
        "--script",
        "-nostartfiles",
        "-nostdlib",
    ];
    let option = ["-C", "-Z", "--codegen="]
        .iter()
        .find_map(|prefix| argument.strip_prefix(prefix));
    let option = option.unwrap_or(argument).replace('_', "-");
    let (name, value) = option.split_once('=').unwrap_or((&option, ""));
    match name {
        "linker" | "linker-flavor" | "linker-features" | "link-self-contained" => true,
        "link-arg" | "link-args" | "pre-link-arg" | "pre-link-args" => value
            .split([' ', ','])
            .any(|word| LAYOUT.iter().any(|prefix| word.starts_with(prefix))),
        // A file of arguments could hold anything.
        _ => argument.starts_with('@'),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn settings_are_single_words_that_repeat_between_builds() {
        let line = "rustc --crate-name b -C opt-level=3 -Clto=fat -C metadata=1f --cfg test --target=x --out-dir /t -L d";
        let arguments: Vec<String> = line.split(' ').map(str::to_owned).collect();
        assert_eq!(
            super::settings(&arguments),
            [
                "-Copt-level=3",
                "-Clto=fat",
                "--cfg=test",
                "--target=x",
                "--out-dir=/t"
            ]
        );
    }
}
