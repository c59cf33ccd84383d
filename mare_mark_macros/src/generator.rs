//! `#[generator]`: the function's name also comes to mean a type, so that one `use` imports both.

use crate::closure;
use crate::options::Options;
use crate::signature::{Signature, Taking, is_opaque};
use crate::tokens::{hidden, library, library_at, local, unique};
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
    let (id, version) = (
        options.required("id", EXAMPLE)?,
        options.required("version", EXAMPLE)?,
    );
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
        .filter(|ty| !is_opaque(ty) && !signature.reports_outcome)
    else {
        return Err(Error::new(
            signature.result_span,
            "a generator returns its input, as a type that has a name",
        ));
    };
    let (library, name, cx) = (library(), &signature.name, local("cx"));
    let (scale, mut call) = match &signature.parameters[..] {
        [] => (quote!(usize), quote!(#name())),
        [context] if matches!(context.taking, Taking::Exclusive | Taking::Shared) => {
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
    let (is_async, reads_scale) = (signature.is_async, reads_scale(function));
    if is_async {
        call = quote!(#library::block_on(#call));
    }

    let (probe, generator, value, out, k) = (
        local("probe"),
        local("generator"),
        local("value"),
        local("out"),
        local("k"),
    );
    let (id, version) = (
        quote!(::std::string::String::from(#id)),
        quote!(::std::string::ToString::to_string(&#version)),
    );
    let make = quote!(|#cx: &mut ::mare_mark::Context<#scale>| { let _ = &#cx; #call });
    let made = match options.expression("fingerprint")? {
        Some(function) => {
            let function = closure::of(function, "fingerprint", &["input"])?;
            quote!(::mare_mark::generator::Generator::new(#id, #version, #make, |#value: &#input| {
                ::std::string::ToString::to_string(&#library::apply(#value, #function))
            }))
        }
        None => quote!(#probe.generator(#id, #version, #make)),
    };
    let shrinking = match options.expression("shrink")? {
        Some(function) => {
            let function = closure::of(function, "shrink", &["input"])?;
            quote!(#generator.shrink_nth(|#value: &#input, #k| {
                ::core::iter::Iterator::nth(&mut ::core::iter::IntoIterator::into_iter(#library::apply(#value, #function)), #k)
            }))
        }
        None => quote!(#probe.shrinking(#generator)),
    };
    let (hidden, visibility, tag) = (hidden(), &function.vis, unique("Generator"));
    Ok(quote! {
        #hidden pub enum #tag {}
        #hidden #visibility type #name = #library::Generated<#tag, #scale, #input>;
        impl #library::Describe for #tag {
            fn describe() -> #library::Described {
                #[allow(unused_imports)]
                use #library::Fallback as _;
                let #probe = #library::Probe::<#input>::from(::core::marker::PhantomData);
                let (#generator, _) = (#made, &#probe);
                let render = |#value: &#input, #out: &mut dyn ::core::fmt::Write| #library::Probe::of(#value).render(#value, #out);
                #library::Described { source: #library::Source::generated(#shrinking, render), is_async: #is_async, reads_scale: #reads_scale }
            }
        }
    })
}

/// Whether the body has `cx.scale`, in a macro's arguments or anywhere else.
fn reads_scale(function: &ItemFn) -> bool {
    fn within(tokens: TokenStream, context: &Ident) -> bool {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        (0..tokens.len()).any(|at| match &tokens[at..] {
            [TokenTree::Group(group), ..] => within(group.stream(), context),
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
    matches!(&*parameter.pat, Pat::Ident(context) if within(function.block.to_token_stream(), &context.ident))
}

/// What stands for a generator after an error, so that the cases that use it raise no more.
pub fn stub(function: &ItemFn) -> TokenStream {
    let (library, hidden, visibility, name) =
        (library(), hidden(), &function.vis, &function.sig.ident);
    // If only the options are wrong, its types are known.
    expand(quote!(id = "", version = 0), function)
        .unwrap_or_else(|_| quote!(#hidden #visibility type #name = #library::Misdeclared;))
}
