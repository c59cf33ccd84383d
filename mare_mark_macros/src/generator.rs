//! Expands `#[generator]`.
//!
//! The expansion declares a type alias with the function's own name, so that one `use` imports
//! both. A case with `input = generator` learns the scale and input types from that alias.

use crate::closure;
use crate::options::Options;
use crate::signature::{Access, Signature, is_opaque};
use crate::tokens::{hidden_attributes, library, library_at, local, locals, unique_name};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, FnArg, ItemFn, Pat, Result};

const EXAMPLE: &str = "#[generator(id = \"uniform\", version = 1)]";

pub fn expand(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let options = Options::parse(
        options,
        "`#[generator]`",
        &["id", "version", "fingerprint", "shrink"],
    )?;
    let id = options.required("id", EXAMPLE)?;
    let version = options.required("version", EXAMPLE)?;
    let signature = Signature::read(function)?;
    let generics = &function.sig.generics;
    if generics.type_params().next().is_some() || generics.const_params().next().is_some() {
        return Err(Error::new_spanned(
            generics,
            "a generator cannot be generic; write one for each type",
        ));
    }
    let Some(input) = signature
        .returned
        .as_ref()
        .filter(|ty| !is_opaque(ty) && !signature.returns_outcome)
    else {
        return Err(Error::new(
            signature.result_span,
            "a generator must return the input that it makes, as a concrete type such as \
             `Vec<u64>`",
        ));
    };
    let (scale, generate) = scale_type_and_closure(&signature)?;

    let library = library();
    let [probe, generator, value, out, k] = locals(["probe", "generator", "value", "out", "k"]);
    let id = quote!(::std::string::String::from(#id));
    let version = quote!(::std::string::ToString::to_string(&#version));
    let new_generator = match options.expression("fingerprint")? {
        Some(fingerprint) => {
            let fingerprint = closure::with_parameters(fingerprint, "fingerprint", &["input"])?;
            quote! {
                ::mare_mark::generator::Generator::new(#id, #version, #generate, |#value: &#input| {
                    ::std::string::ToString::to_string(&#library::apply(#value, #fingerprint))
                })
            }
        }
        None => quote!(#probe.generator(#id, #version, #generate)),
    };
    let with_shrinking = match options.expression("shrink")? {
        Some(shrink) => {
            let shrink = closure::with_parameters(shrink, "shrink", &["input"])?;
            quote!(#generator.shrink_nth(|#value: &#input, #k| {
                ::core::iter::Iterator::nth(
                    &mut ::core::iter::IntoIterator::into_iter(#library::apply(#value, #shrink)),
                    #k,
                )
            }))
        }
        None => quote!(#probe.shrinking(#generator)),
    };
    let (is_async, reads_scale) = (signature.is_async, reads_scale(function));
    let (hidden, visibility, name) = (hidden_attributes(), &function.vis, &signature.name);
    let tag = unique_name("Generator");
    Ok(quote! {
        #hidden pub enum #tag {}
        #hidden #visibility type #name = #library::GeneratorTypes<#tag, #scale, #input>;
        impl #library::GeneratorTag for #tag {
            fn info() -> #library::GeneratorInfo {
                #[allow(unused_imports)]
                use #library::Fallback as _;
                let #probe = #library::Probe::<#input>::from(::core::marker::PhantomData);
                let (#generator, _) = (#new_generator, &#probe);
                let render = |#value: &#input, #out: &mut dyn ::core::fmt::Write| {
                    #library::Probe::of(#value).render(#value, #out)
                };
                #library::GeneratorInfo {
                    source: #library::InputSource::from_generator(#with_shrinking, render),
                    is_async: #is_async,
                    reads_scale: #reads_scale,
                }
            }
        }
    })
}

/// Returns the generator's scale type, and a closure that takes a `Context` and calls the
/// generator.
fn scale_type_and_closure(signature: &Signature) -> Result<(TokenStream, TokenStream)> {
    let (library, name, cx) = (library(), &signature.name, local("cx"));
    let (scale, mut call) = match &signature.parameters[..] {
        [] => (quote!(usize), quote!(#name())),
        [context] if matches!(context.access, Access::Exclusive | Access::Shared) => {
            let (library, context) = (library_at(context.span), &context.referent);
            (
                quote!(<#context as #library::ContextOf>::Scale),
                quote!(#name(#cx)),
            )
        }
        [.., last] => {
            return Err(Error::new(
                last.span,
                "a generator takes only `cx: &mut Context`; its scale is `cx.scale()`",
            ));
        }
    };
    if signature.is_async {
        call = quote!(#library::block_on(#call));
    }
    let closure = quote!(|#cx: &mut ::mare_mark::Context<#scale>| { let _ = &#cx; #call });
    Ok((scale, closure))
}

/// Whether the tokens `cx.scale` appear in the function's body, where `cx` is its parameter.
/// Looking at tokens also finds them in the arguments of a macro.
fn reads_scale(function: &ItemFn) -> bool {
    fn appears_in(tokens: TokenStream, context: &Ident) -> bool {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        (0..tokens.len()).any(|start| match &tokens[start..] {
            [TokenTree::Group(group), ..] => appears_in(group.stream(), context),
            [
                TokenTree::Ident(name),
                TokenTree::Punct(dot),
                TokenTree::Ident(method),
                ..,
            ] => name == context && dot.as_char() == '.' && method == "scale",
            _ => false,
        })
    }
    let Some(FnArg::Typed(parameter)) = function.sig.inputs.first() else {
        return false;
    };
    let Pat::Ident(context) = &*parameter.pat else {
        return false;
    };
    appears_in(function.block.to_token_stream(), &context.ident)
}

/// Declares the alias of a generator whose attribute has an error, so that the cases that use the
/// generator report no further errors.
pub fn stub(function: &ItemFn) -> TokenStream {
    let (library, hidden) = (library(), hidden_attributes());
    let (visibility, name) = (&function.vis, &function.sig.ident);
    // If only the options are wrong, expanding with valid ones gives the alias its real types.
    expand(quote!(id = "", version = 0), function)
        .unwrap_or_else(|_| quote!(#hidden #visibility type #name = #library::InvalidGenerator;))
}
