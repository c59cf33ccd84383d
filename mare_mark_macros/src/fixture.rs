//! `#[fixture]`. A case simply calls the function, and finds what is declared here by its name.
//!
//! Only a fixture with `reset` also gives its name to a type, to carry that function: a type would hide a crate of the
//! same name, and fixtures get called `regex`.

use crate::closure;
use crate::options::Options;
use crate::signature::{Signature, Taking};
use crate::tokens::{hidden, library, local, name_of, submit, unique};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Expr, FnArg, ItemFn, Path, PathArguments, Result, ReturnType};

const EXAMPLE: &str = "#[fixture(id = \"index\", version = 1)]";
const FREQUENCIES: [(&str, &str); 6] = [
    ("per_iteration", "PerIteration"),
    ("per_batch", "PerBatch"),
    ("per_sample", "PerSample"),
    ("per_dataset", "PerDataset"),
    ("per_implementation", "PerImplementation"),
    ("per_run", "PerRun"),
];

pub fn expand(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(
        options,
        "`#[fixture]`",
        &["id", "version", "setup", "timing", "reset"],
    )?;
    let (id, version) = (
        options.required("id", EXAMPLE)?,
        options.required("version", EXAMPLE)?,
    );
    let signature = Signature::read(function)?;
    match &signature.parameters[..] {
        [_, extra, ..] => {
            return Err(Error::new(
                extra.span,
                "a fixture takes the input, or nothing",
            ));
        }
        [input] if input.taking == Taking::Exclusive => {
            return Err(Error::new(
                input.span,
                "a fixture cannot change the input; take it by `&`, or by value for a copy",
            ));
        }
        _ => {}
    }
    let (takes_input, is_async) = (!signature.parameters.is_empty(), signature.is_async);
    let frequency = options.word("setup", &FREQUENCIES)?;
    if frequency == Some("PerRun") && takes_input {
        options.refuse(
            "setup",
            "`per_run` is for a fixture with no input; use `per_dataset`",
        )?;
    }
    let frequency = frequency.map(|name| format_ident!("{name}"));
    let frequency = frequency.map_or(
        quote!(None),
        |name| quote!(Some(::mare_mark::SetupFrequency::#name)),
    );
    let timing = options.word(
        "timing",
        &[("excluded", "Excluded"), ("included", "Included")],
    )?;
    let timing = format_ident!("{}", timing.unwrap_or("Excluded"));
    let marker = options
        .expression("reset")?
        .map(|reset| marker(reset, function, &signature))
        .transpose()?;
    let (library, name, resets) = (library(), name_of(&signature.name), marker.is_some());
    let (hidden, neighbour) = (hidden(), unique("Fixture"));
    let submission = submit(&quote!(#library::FixtureEntry {
        neighbour: ::core::any::type_name::<#neighbour>,
        function: #name,
        identity: || (::std::string::String::from(#id), ::std::string::ToString::to_string(&#version)),
        frequency: ::core::option::Option::#frequency,
        timing: ::mare_mark::SetupTiming::#timing,
        takes_input: #takes_input,
        resets: #resets,
        is_async: #is_async,
    }));
    Ok(quote!(#hidden enum #neighbour {} #marker #submission))
}

/// The type that carries `reset`, as a method with the fixture's own generics.
fn marker(reset: &Expr, function: &ItemFn, signature: &Signature) -> Result<TokenStream> {
    let ReturnType::Type(_, state_type) = &function.sig.output else {
        return Err(Error::new_spanned(
            reset,
            "this fixture returns no state to reset",
        ));
    };
    let (library, state, input, done) = (library(), local("state"), local("input"), local("done"));
    let input_type = match (
        function.sig.inputs.first(),
        signature
            .parameters
            .first()
            .map(|parameter| parameter.taking),
    ) {
        (Some(FnArg::Typed(typed)), Some(Taking::Shared)) => {
            quote::ToTokens::to_token_stream(&typed.ty)
        }
        (Some(FnArg::Typed(syn::PatType { ty, .. })), _) => quote!(&#ty),
        _ => quote!(&(impl ?::core::marker::Sized + ::core::any::Any)),
    };
    let call = match reset {
        Expr::Closure(closure) if closure.inputs.len() == 1 => {
            let closure = closure::of(reset, "reset", &["state"])?;
            quote!(#library::apply(#state, #closure))
        }
        Expr::Closure(_) => {
            let closure = closure::of(reset, "reset", &["state", "input"])?;
            quote!(#library::apply_two(#state, #input, #closure))
        }
        path => quote!({ let #done = #library::Restorer::of(#path); #done.call(#state, #input) }),
    };
    let (hidden, visibility, name) = (hidden(), &function.vis, &signature.name);
    let (generics, bounds) = (&function.sig.generics, &function.sig.generics.where_clause);
    Ok(quote! {
        #hidden #visibility enum #name { __MareMarkReset }
        impl #name {
            #hidden
            #[inline]
            pub fn reset #generics (self, #state: &mut #state_type, #input: #input_type) #bounds {
                #[allow(unused_imports)]
                use #library::Fallback as _;
                let (#done, _) = (#call, #input);
                let _ = #library::Probe::of(&#done).completion().finish(#done);
            }
        }
    })
}

/// A closure that makes a state with the fixture at `path`.
pub fn maker(path: &Path) -> TokenStream {
    let (library, maker, made) = (library(), local("maker"), local("made"));
    let input = proc_macro2::Ident::new(
        "input",
        local("input")
            .span()
            .located_at(syn::spanned::Spanned::span(path)),
    );
    quote!(|#input| {
        let #maker = #library::Maker::of(#path);
        let #made = #maker.call(#input);
        #library::Probe::of(&#made).completion().finish(#made)
    })
}

/// A closure that resets a state with the fixture at `path`, and does nothing if it has no `reset`.
///
/// The import hides the empty module only if the name means a type too, and only a marker's glob hides the constant.
pub fn resetter(path: &Path) -> TokenStream {
    let (library, state, input) = (library(), local("state"), local("input"));
    let mut path = path.clone();
    path.segments
        .iter_mut()
        .for_each(|segment| segment.arguments = PathArguments::None);
    quote!(|#state, #input| {
        #[allow(dead_code, non_snake_case)]
        mod __MareMarkFixture {}
        #[allow(dead_code, non_upper_case_globals)]
        const __MareMarkReset: #library::NoReset = #library::NoReset;
        {
            #[allow(unused_imports)]
            use #path as __MareMarkFixture;
            #[allow(unused_imports)]
            use __MareMarkFixture::*;
            __MareMarkReset.reset(#state, #input);
        }
    })
}
