//! Reads from a function's signature how it takes its parameters, and what it returns.

use crate::tokens::{elide_lifetimes, mentions};
use proc_macro2::{Ident, Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericArgument, ItemFn, PathArguments, Result, ReturnType, Safety, Type};

/// How a function takes a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// By `&`.
    Shared,
    /// By `&mut`.
    Exclusive,
    /// By value.
    Owned,
    /// By value, with a type that is known to be `Copy` from its text alone. The timed loop can
    /// then read it from a shared input, and needs no copies made beforehand.
    Copied,
}

pub struct Parameter {
    pub access: Access,
    /// The parameter's type, with the function's lifetimes elided.
    pub ty: TokenStream,
    /// The same type without its outer `&` or `&mut`, unless the access is `Copied`.
    pub referent: TokenStream,
    /// The span of the type.
    pub span: Span,
}

pub struct Signature {
    pub name: Ident,
    pub is_async: bool,
    pub parameters: Vec<Parameter>,
    /// The return type, or the `T` of `ExecutionOutcome<T>`, with the function's lifetimes elided.
    /// It is `None` for `()` and `!`.
    pub returned: Option<TokenStream>,
    /// Whether the function returns an `ExecutionOutcome`.
    pub returns_outcome: bool,
    /// The span for an error about the result: the return type, or else the function's name.
    pub result_span: Span,
}

/// Removes the parentheses and invisible groups around a type.
fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        other => other,
    }
}

/// Whether a type is a primitive, a `&'static` reference, or a tuple of such types.
fn is_known_copy(ty: &Type) -> bool {
    const PRIMITIVES: &str =
        "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char";
    match ungrouped(ty) {
        Type::Path(path) => PRIMITIVES.split(' ').any(|name| path.path.is_ident(name)),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_known_copy),
        Type::Reference(reference) => {
            reference.mutability.is_none()
                && reference
                    .lifetime
                    .as_ref()
                    .is_some_and(|lifetime| lifetime.ident == "static")
        }
        _ => false,
    }
}

/// Returns the `T` of `ExecutionOutcome<T>`, or `None` for any other type.
fn outcome_value_type(ty: &Type) -> Option<&Type> {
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
        Some(ungrouped(inner))
    } else {
        None
    }
}

/// Whether a type is or contains an `impl Trait`, which generated code cannot name.
pub fn is_opaque(ty: &TokenStream) -> bool {
    mentions(ty, &|word| word == "impl")
}

impl Signature {
    pub fn read(function: &ItemFn) -> Result<Self> {
        let signature = &function.sig;
        if let Safety::Unsafe(word) = &signature.safety {
            return Err(Error::new(
                word.span,
                "the harness cannot call an `unsafe fn`; \
                 put an `unsafe` block inside a safe one",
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
            let (access, referent) = match ungrouped(&typed.ty) {
                ty if is_known_copy(ty) => (Access::Copied, ty),
                Type::Reference(reference) if reference.mutability.is_some() => {
                    (Access::Exclusive, ungrouped(&reference.elem))
                }
                Type::Reference(reference) => (Access::Shared, ungrouped(&reference.elem)),
                ty => (Access::Owned, ty),
            };
            Ok(Parameter {
                access,
                ty: elide_lifetimes(&typed.ty, &lifetimes),
                referent: elide_lifetimes(referent, &lifetimes),
                span: typed.ty.span(),
            })
        };
        let return_type = if let ReturnType::Type(_, ty) = &signature.output {
            Some(ungrouped(ty))
        } else {
            None
        };
        let is_unit_or_never = |ty: &&Type| {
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
            returned: return_type
                .map(|ty| outcome_value_type(ty).unwrap_or(ty))
                .filter(|ty| !is_unit_or_never(ty))
                .map(|ty| elide_lifetimes(ty, &lifetimes)),
            returns_outcome: return_type.and_then(outcome_value_type).is_some(),
            result_span: return_type.map_or(signature.ident.span(), Spanned::span),
        })
    }
}
