//! Options whose value is a closure or a function.
//!
//! Each is rewritten as a closure with plain parameters, to be passed where their types are known. The user's own
//! parameters become `let`s, so that an unannotated one is inferred and an annotated one gets deref coercion.

use crate::tokens::{library, local, located};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprClosure, Pat, Result, Type};

fn rewritten(closure: &ExprClosure, names: &[Ident], values: &[TokenStream]) -> TokenStream {
    let (patterns, output) = (closure.inputs.iter(), &closure.output);
    // A return type demands braces, which inside ours would be warned of as needless.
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

/// `value` as a closure of as many arguments as `parameters` names.
pub fn of(value: &Expr, option: &str, parameters: &[&str]) -> Result<TokenStream> {
    let names: Vec<Ident> = parameters
        .iter()
        .map(|name| Ident::new(name, local(name).span().located_at(value.span())))
        .collect();
    match value {
        Expr::Closure(closure) if closure.inputs.len() != names.len() => Err(Error::new_spanned(
            value,
            format!("write `{option} = |{}| …`", parameters.join(", ")),
        )),
        Expr::Closure(closure) => Ok(rewritten(
            closure,
            &names,
            &names
                .iter()
                .map(ToTokens::to_token_stream)
                .collect::<Vec<_>>(),
        )),
        function => {
            Ok(quote_spanned!(located(value.span())=> |#(#names),*| (#function)(#(#names),*)))
        }
    }
}

/// Whether `tokens` apply a unary `*` to `name`.
fn dereferences(tokens: TokenStream, name: &Ident) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is_operand = |token: &TokenTree| match token {
        TokenTree::Ident(word) => !["if", "match", "return", "in", "while"]
            .iter()
            .any(|keyword| word == keyword),
        TokenTree::Punct(mark) => mark.as_char() == '?',
        _ => true,
    };
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => dereferences(group.stream(), name),
        TokenTree::Punct(mark) if mark.as_char() == '*' => {
            matches!(tokens.get(at + 1), Some(TokenTree::Ident(next)) if next == name)
                && !(at > 0 && is_operand(&tokens[at - 1]))
        }
        _ => false,
    })
}

/// How a closure that does not say gets its one argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Reference,
    /// A scale, which is most often a number: `|n| n < 100`.
    Copy,
}

/// `value` as a closure of a reference, whether it takes that reference or a copy of what it points to.
pub fn of_one(value: &Expr, option: &str, parameter: &str, usual: Passing) -> Result<TokenStream> {
    let (library, name) = (
        library(),
        Ident::new(parameter, local(parameter).span().located_at(value.span())),
    );
    let Expr::Closure(closure) = value else {
        let maker = local("maker");
        return Ok(
            quote!(|#name| { let #maker = #library::Maker::of(#value); #maker.call(#name) }),
        );
    };
    let by_reference = match closure.inputs.first().filter(|_| closure.inputs.len() == 1) {
        None => return of(value, option, &[parameter]),
        Some(Pat::Type(typed)) => matches!(*typed.ty, Type::Reference(_)),
        Some(Pat::Reference(_)) => true,
        Some(Pat::Ident(plain)) if dereferences(closure.body.to_token_stream(), &plain.ident) => {
            true
        }
        Some(_) => usual == Passing::Reference || dereferences_a_field(closure),
    };
    let argument = if by_reference {
        quote!(#name)
    } else {
        quote!(::core::clone::Clone::clone(#name))
    };
    Ok(rewritten(closure, &[name], &[argument]))
}

/// Whether a closure that takes a tuple apart applies `*` to one of the parts.
fn dereferences_a_field(closure: &ExprClosure) -> bool {
    crate::tokens::mentions(&closure.inputs, &|name| {
        dereferences(closure.body.to_token_stream(), name)
    })
}
