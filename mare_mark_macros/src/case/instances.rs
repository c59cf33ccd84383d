//! The instantiations that `types` and `consts` ask for.

use crate::options::{Options, ungrouped};
use crate::tokens::{mentions, spelled, with_static};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Expr, GenericParam, Generics, Result, Type};

/// One choice of a function's type and const arguments.
#[derive(Default)]
pub struct Instance {
    /// Items that give each parameter's name to its argument, so that options can use them: `fixture = filled::<T>`.
    pub aliases: TokenStream,
    /// The turbofish to call it with.
    pub arguments: TokenStream,
    /// The arguments as a name shows them.
    pub text: Option<String>,
}

/// The choices that a list gives for `wanted` parameters: for several, each entry is a tuple.
fn choices<T: ToTokens>(
    entries: &[T],
    wanted: usize,
    parts: impl Fn(&T) -> Option<Vec<TokenStream>>,
) -> Result<Vec<Vec<TokenStream>>> {
    let choice = |entry: &T| match parts(entry) {
        _ if wanted == 1 => Ok(vec![entry.to_token_stream()]),
        Some(parts) if parts.len() == wanted => Ok(parts),
        _ => Err(Error::new_spanned(
            entry,
            format!("the function has {wanted} such parameters, so write a tuple of {wanted}"),
        )),
    };
    entries.iter().map(choice).collect()
}

/// Checks that the option `name` is there, and not empty, exactly when the function has parameters for it.
fn check(
    options: &Options,
    name: &str,
    entries: Option<usize>,
    parameter: Option<&dyn ToTokens>,
) -> Result<()> {
    match (entries, parameter) {
        (None, Some(parameter)) => Err(Error::new_spanned(
            parameter,
            format!("say what to run this with: `{name} = […]`"),
        )),
        (Some(_), None) => options.refuse(
            name,
            &format!("the function has no generic parameter for `{name}`; add one, or remove this"),
        ),
        (Some(0), _) => options.refuse(name, &format!("`{name}` is empty; list at least one")),
        _ => Ok(()),
    }
}

pub fn all(options: &Options, generics: &Generics) -> Result<Vec<Instance>> {
    let types = options.types()?;
    let consts: Option<Vec<Expr>> = match options.expression("consts")? {
        Some(Expr::Array(list)) => Some(list.elems.iter().cloned().map(ungrouped).collect()),
        Some(other) => {
            return Err(Error::new_spanned(
                other,
                "`consts` needs a list written out: `consts = [4, 8]`",
            ));
        }
        None => None,
    };
    check(
        options,
        "types",
        types.map(<[Type]>::len),
        generics
            .type_params()
            .next()
            .map(|first| &first.ident as &dyn ToTokens),
    )?;
    check(
        options,
        "consts",
        consts.as_ref().map(Vec::len),
        generics
            .const_params()
            .next()
            .map(|first| &first.ident as &dyn ToTokens),
    )?;
    if types.is_none() && consts.is_none() {
        return Ok(vec![Instance::default()]);
    }

    let type_parts = |ty: &Type| {
        if let Type::Tuple(t) = ty {
            Some(t.elems.iter().map(Type::to_token_stream).collect())
        } else {
            None
        }
    };
    let const_parts = |value: &Expr| {
        if let Expr::Tuple(t) = value {
            Some(t.elems.iter().map(Expr::to_token_stream).collect())
        } else {
            None
        }
    };
    let types = types.map_or(Ok(vec![Vec::new()]), |types| {
        choices(types, generics.type_params().count(), type_parts)
    })?;
    let consts = consts.map_or(Ok(vec![Vec::new()]), |consts| {
        choices(&consts, generics.const_params().count(), const_parts)
    })?;
    Ok(types
        .iter()
        .flat_map(|types| {
            consts
                .iter()
                .map(move |consts| instance(generics, types, consts))
        })
        .collect())
}

fn instance(generics: &Generics, types: &[TokenStream], consts: &[TokenStream]) -> Instance {
    let (mut types, mut consts) = (types.iter(), consts.iter());
    let (mut aliases, mut names, mut texts) = (TokenStream::new(), Vec::new(), Vec::new());
    for parameter in &generics.params {
        let (name, argument, alias) = match parameter {
            GenericParam::Type(parameter) => {
                let (name, argument) = (
                    &parameter.ident,
                    types.next().expect("there is one for each parameter"),
                );
                let borrows =
                    argument.to_string().contains('&') || mentions(argument, &|word| word == "_");
                let ty = if borrows {
                    with_static(argument)
                } else {
                    argument.clone()
                };
                (name, argument, quote!(type #name = #ty;))
            }
            GenericParam::Const(parameter) => {
                let (name, ty, argument) = (
                    &parameter.ident,
                    &parameter.ty,
                    consts.next().expect("there is one for each parameter"),
                );
                (name, argument, quote!(const #name: #ty = #argument;))
            }
            GenericParam::Lifetime(_) => continue,
        };
        aliases.extend(quote!(#[allow(dead_code)] #alias));
        names.push(name);
        texts.push(spelled(argument));
    }
    Instance {
        aliases,
        arguments: quote!(::<#(#names),*>),
        text: Some(texts.join(", ")),
    }
}
