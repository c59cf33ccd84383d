//! Rewrites the options whose value is a closure or the name of a function.
//!
//! Each becomes a closure with plain parameters, which the expansion passes to a function that
//! fixes their types. The user's own parameters become `let` statements in its body. In that way, a
//! parameter with no type annotation is inferred, and one with an annotation gets deref coercion.

use crate::tokens::{generated_at, library, local, local_at, mentions};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Pat, Result, Type};

/// Rewrites `value`, which was given for `option`, as a closure with the given parameters. It is an
/// error if `value` is a closure with a different number of them.
pub fn with_parameters(value: &Expr, option: &str, parameters: &[&str]) -> Result<TokenStream> {
    let names: Vec<Ident> = parameters
        .iter()
        .map(|name| local_at(name, value.span()))
        .collect();
    match value {
        Expr::Closure(closure) if closure.inputs.len() != names.len() => Err(Error::new_spanned(
            value,
            format!("write `{option} = |{}| …`", parameters.join(", ")),
        )),
        Expr::Closure(closure) => {
            let values: Vec<TokenStream> = names.iter().map(ToTokens::to_token_stream).collect();
            Ok(rewrite(closure, &names, &values))
        }
        function => Ok(quote_spanned! {generated_at(value.span())=>
            |#(#names),*| (#function)(#(#names),*)
        }),
    }
}

/// How a closure receives its one argument when its text does not show which way it expects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Reference,
    /// As a clone. This suits a scale, which is most often a number: `|n| n < 100`.
    Copy,
}

/// Rewrites `value`, which was given for `option`, as a closure that takes one reference. The
/// user's own closure or function may take either that reference, or a clone of what it points to.
pub fn taking_reference(
    value: &Expr,
    option: &str,
    parameter: &str,
    default: Passing,
) -> Result<TokenStream> {
    let (library, name) = (library(), local_at(parameter, value.span()));
    let Expr::Closure(closure) = value else {
        let function = local("function");
        return Ok(quote!(|#name| {
            let #function = #library::InputFn::of(#value);
            #function.call(#name)
        }));
    };
    let by_reference = match closure.inputs.first().filter(|_| closure.inputs.len() == 1) {
        // This reports the wrong number of parameters.
        None => return with_parameters(value, option, &[parameter]),
        Some(Pat::Type(typed)) => matches!(*typed.ty, Type::Reference(_)),
        Some(Pat::Reference(_)) => true,
        Some(_) => default == Passing::Reference || dereferences_a_parameter(closure),
    };
    let argument = if by_reference {
        quote!(#name)
    } else {
        quote!(::core::clone::Clone::clone(#name))
    };
    Ok(rewrite(closure, &[name], &[argument]))
}

/// Writes a closure with the parameters `names`, which binds the parameters of `closure` to
/// `values` and then runs its body.
fn rewrite(closure: &ExprClosure, names: &[Ident], values: &[TokenStream]) -> TokenStream {
    let (patterns, output) = (closure.inputs.iter(), &closure.output);
    // A closure with a return type must have braces. Inside the new braces, they would cause a
    // warning that they are unnecessary, so they are removed.
    let body = match &*closure.body {
        Expr::Block(syn::ExprBlock {
            label: None,
            block: syn::Block { stmts, .. },
            ..
        }) => quote!(#(#stmts)*),
        other => other.to_token_stream(),
    };
    quote!(|#(#names),*| #output { #(let #patterns = #values;)* #body })
}

/// Whether the body of a closure applies `*` to its parameter, or to a name in its pattern.
fn dereferences_a_parameter(closure: &ExprClosure) -> bool {
    mentions(&closure.inputs, &|name| {
        dereferences(closure.body.to_token_stream(), name)
    })
}

/// Whether `tokens` apply a unary `*` to `name`.
fn dereferences(tokens: TokenStream, name: &Ident) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    // A `*` that follows an operand is a multiplication.
    let ends_operand = |token: &TokenTree| match token {
        TokenTree::Ident(word) => !["if", "match", "return", "in", "while"]
            .iter()
            .any(|keyword| word == keyword),
        TokenTree::Punct(punct) => punct.as_char() == '?',
        _ => true,
    };
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Group(group) => dereferences(group.stream(), name),
        TokenTree::Punct(punct) if punct.as_char() == '*' => {
            matches!(tokens.get(index + 1), Some(TokenTree::Ident(next)) if next == name)
                && !(index > 0 && ends_operand(&tokens[index - 1]))
        }
        _ => false,
    })
}
