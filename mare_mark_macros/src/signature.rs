//! What a function's signature says about how to call it.

use crate::tokens::{elide, mentions};
use proc_macro2::{Ident, Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericArgument, ItemFn, PathArguments, Result, ReturnType, Safety, Type};

/// How a parameter is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taking {
    Shared,
    Exclusive,
    Owned,
    /// By value, and so plainly `Copy` that it can be read from a shared input in the timed loop.
    Copied,
}

pub struct Parameter {
    pub taking: Taking,
    /// Its whole type, and what that refers to if it is a reference; both with their lifetimes elided.
    pub whole: TokenStream,
    pub referent: TokenStream,
    pub span: Span,
}

pub struct Signature {
    pub name: Ident,
    pub is_async: bool,
    pub parameters: Vec<Parameter>,
    /// What it returns, out of any `ExecutionOutcome` and with its lifetimes elided; `None` for `()`.
    pub returned: Option<TokenStream>,
    pub reports_outcome: bool,
    /// Where an error about its result belongs.
    pub result_span: Span,
}

fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        other => other,
    }
}

fn is_plainly_copy(ty: &Type) -> bool {
    const PRIMITIVES: &str =
        "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char";
    match bare(ty) {
        Type::Path(path) => PRIMITIVES.split(' ').any(|name| path.path.is_ident(name)),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plainly_copy),
        Type::Reference(to) => {
            to.mutability.is_none()
                && to
                    .lifetime
                    .as_ref()
                    .is_some_and(|lifetime| lifetime.ident == "static")
        }
        _ => false,
    }
}

/// The `T` of `ExecutionOutcome<T>`.
fn outcome_of(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == "ExecutionOutcome")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    if let GenericArgument::Type(inner) = arguments.args.first()? {
        Some(bare(inner))
    } else {
        None
    }
}

/// Whether a type is, or holds, one that has no name.
pub fn is_opaque(ty: &TokenStream) -> bool {
    mentions(ty, &|word| word == "impl")
}

impl Signature {
    pub fn read(function: &ItemFn) -> Result<Self> {
        let signature = &function.sig;
        if let Safety::Unsafe(word) = &signature.safety {
            return Err(Error::new(
                word.span,
                "the harness cannot call an `unsafe fn`; put an `unsafe` block inside a safe one",
            ));
        }
        let lifetimes: Vec<Ident> = signature
            .generics
            .lifetimes()
            .map(|declared| declared.lifetime.ident.clone())
            .collect();
        let parameter = |argument: &FnArg| {
            let FnArg::Typed(typed) = argument else {
                return Err(Error::new_spanned(
                    argument,
                    "a method cannot be annotated; call it from a free function",
                ));
            };
            let (taking, referent) = match bare(&typed.ty) {
                ty if is_plainly_copy(ty) => (Taking::Copied, ty),
                Type::Reference(to) if to.mutability.is_some() => {
                    (Taking::Exclusive, bare(&to.elem))
                }
                Type::Reference(to) => (Taking::Shared, bare(&to.elem)),
                ty => (Taking::Owned, ty),
            };
            Ok(Parameter {
                taking,
                whole: elide(&typed.ty, &lifetimes),
                referent: elide(referent, &lifetimes),
                span: typed.ty.span(),
            })
        };
        let written = if let ReturnType::Type(_, ty) = &signature.output {
            Some(bare(ty))
        } else {
            None
        };
        let is_nothing = |ty: &&Type| {
            matches!(ty, Type::Never(_))
                || matches!(ty, Type::Tuple(tuple) if tuple.elems.is_empty())
        };
        Ok(Self {
            name: signature.ident.clone(),
            is_async: signature.asyncness.is_some(),
            parameters: signature
                .inputs
                .iter()
                .map(parameter)
                .collect::<Result<_>>()?,
            returned: written
                .map(|ty| outcome_of(ty).unwrap_or(ty))
                .filter(|ty| !is_nothing(ty))
                .map(|ty| elide(ty, &lifetimes)),
            reports_outcome: written.and_then(outcome_of).is_some(),
            result_span: written.map_or(signature.ident.span(), Spanned::span),
        })
    }
}
