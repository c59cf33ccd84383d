//! Lists the instantiations of a generic function that the options `types` and `consts` ask for.

use crate::options::{Options, ungrouped};
use crate::tokens::{display_text, mentions, with_static_lifetimes};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Expr, GenericParam, Generics, Result, Type};

/// One choice of a function's type and const arguments.
#[derive(Default)]
pub struct Instance {
    /// Type aliases and constants that give each argument the name of its parameter. With these,
    /// other options can use the parameters, as in `fixture = filled::<T>`.
    pub aliases: TokenStream,
    /// The generic arguments for a call, such as `::<T, N>`.
    pub turbofish: TokenStream,
    /// The arguments as the implementation's name shows them. `None` if there are none.
    pub arguments_text: Option<String>,
}

/// Turns each entry of `types` or `consts` into a list of `wanted` arguments. If more than one is
/// wanted, the entry must be a tuple, which `parts` takes apart.
fn argument_lists<T: ToTokens>(
    entries: &[T],
    wanted: usize,
    parts: impl Fn(&T) -> Option<Vec<TokenStream>>,
) -> Result<Vec<Vec<TokenStream>>> {
    let argument_list = |entry: &T| match parts(entry) {
        _ if wanted == 1 => Ok(vec![entry.to_token_stream()]),
        Some(parts) if parts.len() == wanted => Ok(parts),
        _ => Err(Error::new_spanned(
            entry,
            format!(
                "the function has {wanted} generic parameters of this kind, so each entry must \
                 be a tuple of {wanted}"
            ),
        )),
    };
    entries.iter().map(argument_list).collect()
}

/// Checks that the option `name` is given, with at least one entry, if and only if the function has
/// a generic parameter of that kind. `parameter` is the first such parameter.
fn check_option(
    options: &Options,
    name: &str,
    entries: Option<usize>,
    parameter: Option<&dyn ToTokens>,
) -> Result<()> {
    match (entries, parameter) {
        (None, Some(parameter)) => Err(Error::new_spanned(
            parameter,
            format!(
                "a generic function needs arguments to be measured with; add `{name} = […]` to \
                 its `#[case]`"
            ),
        )),
        (Some(_), None) => options.reject(
            name,
            &format!("the function has no generic parameter for `{name}`; add one, or remove this"),
        ),
        (Some(0), _) => options.reject(name, &format!("`{name}` is empty; list at least one")),
        _ => Ok(()),
    }
}

/// Returns an instance for each combination of an entry of `types` with an entry of `consts`.
pub fn list(options: &Options, generics: &Generics) -> Result<Vec<Instance>> {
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
    check_option(
        options,
        "types",
        types.map(<[Type]>::len),
        generics
            .type_params()
            .next()
            .map(|first| &first.ident as &dyn ToTokens),
    )?;
    check_option(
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
        argument_lists(types, generics.type_params().count(), type_parts)
    })?;
    let consts = consts.map_or(Ok(vec![Vec::new()]), |consts| {
        argument_lists(&consts, generics.const_params().count(), const_parts)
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

/// Makes the instance that assigns `types` and `consts`, in order, to the generic parameters.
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
                    with_static_lifetimes(argument)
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
        texts.push(display_text(argument));
    }
    Instance {
        aliases,
        turbofish: quote!(::<#(#names),*>),
        arguments_text: Some(texts.join(", ")),
    }
}
