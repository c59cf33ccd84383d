//! Expands `#[fixture]`, and writes the closures through which a case uses a fixture.
//!
//! A case calls the fixture's function directly, and looks up its options at run time by the
//! function's type. Only a fixture with `reset` also declares a type with the function's name, to
//! carry the reset function. The others do not, because such a type hides a crate of the same name,
//! and fixtures are often named after a crate, such as `regex`.

use crate::closure;
use crate::options::Options;
use crate::signature::{Access, Signature, is_opaque};
use crate::tokens::{hidden_attributes, library, local_at, locals, name_of, submit, unique_name};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Error, Expr, FnArg, ItemFn, Path, PathArguments, Result, ReturnType};

pub const EXAMPLE: &str = "#[fixture(id = \"index\", version = 1)]";
/// The values of `setup`, each with its variant of `SetupFrequency`.
const FREQUENCIES: [(&str, &str); 6] = [
    ("per_iteration", "PerIteration"),
    ("per_batch", "PerBatch"),
    ("per_sample", "PerSample"),
    ("per_dataset", "PerDataset"),
    ("per_implementation", "PerImplementation"),
    ("per_run", "PerRun"),
];
/// The values of `timing`, each with its variant of `SetupTiming`.
const TIMINGS: [(&str, &str); 2] = [("excluded", "Excluded"), ("included", "Included")];

pub fn expand(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(
        options,
        "`#[fixture]`",
        &["id", "version", "setup", "timing", "reset"],
    )?;
    let id = options.required("id", EXAMPLE)?;
    let version = options.required("version", EXAMPLE)?;
    let signature = Signature::read(function)?;
    check_parameters(&signature)?;
    let (takes_input, is_async) = (!signature.parameters.is_empty(), signature.is_async);
    let frequency = options.one_of("setup", &FREQUENCIES)?;
    if frequency == Some("PerRun") && takes_input {
        options.reject(
            "setup",
            "`per_run` is for a fixture with no input; use `per_dataset`",
        )?;
    }
    let frequency = frequency.map(|name| format_ident!("{name}"));
    let frequency = frequency.map_or(
        quote!(None),
        |name| quote!(Some(::mare_mark::SetupFrequency::#name)),
    );
    let timing = options.one_of("timing", &TIMINGS)?;
    let timing = format_ident!("{}", timing.unwrap_or("Excluded"));
    let reset_type = options
        .expression("reset")?
        .map(|reset| reset_type(reset, function, &signature))
        .transpose()?;
    let (library, name, resets) = (library(), name_of(&signature.name), reset_type.is_some());
    let function_name = &signature.name;
    let (sibling, type_function, fixture_type) = if is_generic(function, &signature) {
        let (hidden, sibling) = (hidden_attributes(), unique_name("Fixture"));
        let name_of_sibling = quote!(fn __mare_mark_type() -> &'static ::core::primitive::str {
            ::core::any::type_name::<#sibling>()
        });
        (
            quote!(#hidden enum #sibling {}),
            name_of_sibling,
            quote!(Generic),
        )
    } else {
        let id = quote!(#[allow(deprecated)] fn __mare_mark_type() -> ::core::any::TypeId {
            ::core::any::Any::type_id(&#function_name)
        });
        (TokenStream::new(), id, quote!(Single))
    };
    let submission = submit(
        &type_function,
        &quote!(#library::FixtureEntry {
            fixture_type: #library::FixtureType::#fixture_type(__mare_mark_type),
            function: #name,
            options: __mare_mark_options,
        }),
    );
    Ok(quote! {
        #sibling
        #reset_type
        const _: () = {
            fn __mare_mark_options() -> #library::FixtureOptions {
                #library::FixtureOptions {
                    id: ::std::string::String::from(#id),
                    version: ::std::string::ToString::to_string(&#version),
                    frequency: ::core::option::Option::#frequency,
                    timing: ::mare_mark::SetupTiming::#timing,
                    takes_input: #takes_input,
                    resets: #resets,
                    is_async: #is_async,
                }
            }
            #submission
        };
    })
}

/// Returns whether the function has several types, one for each choice of its generic arguments.
fn is_generic(function: &ItemFn, signature: &Signature) -> bool {
    let generics = &function.sig.generics;
    generics.params.len() > generics.lifetimes().count()
        || signature.parameters.iter().any(|it| is_opaque(&it.ty))
}

fn check_parameters(signature: &Signature) -> Result<()> {
    match &signature.parameters[..] {
        [_, extra, ..] => Err(Error::new(
            extra.span,
            "a fixture's only parameter is the case's input; remove this one",
        )),
        [input] if input.access == Access::Exclusive => Err(Error::new(
            input.span,
            "a fixture cannot change the input; take it by `&`, or by value for a copy",
        )),
        _ => Ok(()),
    }
}

/// Declares the type that carries `reset`. It is an enum with the fixture's name and one variant,
/// and its method `reset` has the fixture's own generic parameters.
fn reset_type(reset: &Expr, function: &ItemFn, signature: &Signature) -> Result<TokenStream> {
    let ReturnType::Type(_, state_type) = &function.sig.output else {
        return Err(Error::new_spanned(
            reset,
            "this fixture returns no state to reset",
        ));
    };
    let library = library();
    let [state, input, reset_fn, returned] = locals(["state", "input", "reset_fn", "returned"]);
    let input_type = match function.sig.inputs.first() {
        Some(FnArg::Typed(syn::PatType { ty, .. })) => match signature.parameters[0].access {
            Access::Shared => quote!(#ty),
            _ => quote!(&#ty),
        },
        _ => quote!(&(impl ?::core::marker::Sized + ::core::any::Any)),
    };
    let call = match reset {
        Expr::Closure(closure) if closure.inputs.len() == 1 => {
            let closure = closure::with_parameters(reset, "reset", &["state"])?;
            quote!(#library::apply(#state, #closure))
        }
        Expr::Closure(_) => {
            let closure = closure::with_parameters(reset, "reset", &["state", "input"])?;
            quote!(#library::apply_two(#state, #input, #closure))
        }
        path => quote!({
            let #reset_fn = #library::ResetFn::of(#path);
            #reset_fn.call(#state, #input)
        }),
    };
    let (hidden, visibility, name) = (hidden_attributes(), &function.vis, &signature.name);
    let (generics, bounds) = (&function.sig.generics, &function.sig.generics.where_clause);
    Ok(quote! {
        #hidden #visibility enum #name { __MareMarkReset }
        impl #name {
            #hidden
            #[inline]
            pub fn reset #generics (self, #state: &mut #state_type, #input: #input_type) #bounds {
                #[allow(unused_imports)]
                use #library::Fallback as _;
                let (#returned, _) = (#call, #input);
                let _ = #library::Probe::of(&#returned).completion().finish(#returned);
            }
        }
    })
}

/// Writes a closure that makes a state with the fixture at `path`, and awaits it if it is async.
pub fn make_closure(path: &Path) -> TokenStream {
    let library = library();
    let [fixture, returned] = locals(["fixture", "returned"]);
    let input = local_at("input", path.span());
    quote!(|#input| {
        let #fixture = #library::InputFn::of(#path);
        let #returned = #fixture.call(#input);
        #library::Probe::of(&#returned).completion().finish(#returned)
    })
}

/// Writes a closure that resets a state with the fixture at `path`, or does nothing if that fixture
/// has no `reset`.
///
/// The macro cannot know which is the case, so it lets name resolution choose. The outer block
/// declares an empty module and a constant that does nothing. If the fixture's name is also a type,
/// importing it shadows the module, and the glob import of its variant then shadows the constant.
pub fn reset_closure(path: &Path) -> TokenStream {
    let library = library();
    let [state, input] = locals(["state", "input"]);
    // A `use` item cannot have generic arguments.
    let mut path = path.clone();
    for segment in &mut path.segments {
        segment.arguments = PathArguments::None;
    }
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
