//! What the first function of a case adds: the key that others join by, and the description of the case.

use super::member::{self, Adapter};
use super::model::{Function, Subject};
use super::{key_of, register};
use crate::closure::{self, Passing};
use crate::options::path;
use crate::signature::{Taking, is_opaque};
use crate::tokens::{
    family, hidden, library, library_at, local, local_at, located, location, name_of, unique,
    with_static,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Path, Result, ReturnType};

/// The type of a case's results.
enum Results {
    /// With its lifetimes elided.
    Named(TokenStream),
    /// Known to the compiler, but written nowhere.
    Inferred(Subject),
    None,
}

fn results(function: &Function<'_>) -> Result<Results> {
    let Some((subject, ty)) = function.natural_subject() else {
        return Ok(Results::None);
    };
    Ok(match function.map {
        Some(Expr::Closure(syn::ExprClosure {
            output: ReturnType::Type(_, ty),
            ..
        })) => Results::Named(quote!(#ty)),
        Some(_) => Results::Inferred(subject),
        None if function.is_generic(ty) => Results::None,
        None if is_opaque(ty) => {
            if function.is_judged() {
                Results::Inferred(subject)
            } else {
                Results::None
            }
        }
        // One that is merely marked so still sets the type for those that join it.
        None if matches!(function.subject()?, Subject::Unchecked(_))
            && function.options.name("unchecked").is_none() =>
        {
            Results::None
        }
        None => Results::Named(ty.clone()),
    })
}

/// The generators after `input =`, each under a name of its own.
struct Generators {
    paths: Vec<Path>,
    names: Vec<Ident>,
    is_list: bool,
}

impl Generators {
    fn read(function: &Function<'_>) -> Result<Self> {
        let input = function.options.expression("input")?;
        let paths = match input {
            Some(Expr::Array(list)) if list.elems.is_empty() => {
                return Err(Error::new_spanned(
                    list,
                    "`input` is empty; list at least one generator",
                ));
            }
            Some(Expr::Array(list)) => list
                .elems
                .iter()
                .map(|value| path(value, "input"))
                .collect::<Result<_>>()?,
            one => one
                .map(|value| path(value, "input"))
                .into_iter()
                .collect::<Result<Vec<_>>>()?,
        };
        let names = paths
            .iter()
            .map(|path| Ident::new(&unique("Input").to_string(), located(path.span())))
            .collect();
        Ok(Self {
            paths,
            names,
            is_list: matches!(input, Some(Expr::Array(_))),
        })
    }

    /// Imports each under its name. Where that brings no type, the glob's stands, and says what is missing.
    fn imports(&self) -> TokenStream {
        let (library, hidden, Self { paths, names, .. }) = (library(), hidden(), self);
        let module = format_ident!("{}", unique("Inputs").to_string().to_lowercase());
        let imports = quote! {
            mod #module { #(#hidden pub type #names = #library::NotAGenerator;)* }
            #[allow(unused_imports)]
            use #module::*;
            #(#[allow(unused_imports)] use #paths as #names;)*
        };
        if paths.is_empty() {
            TokenStream::new()
        } else {
            imports
        }
    }
}

/// `Given` or `Inferred`.
fn input_types(function: &Function<'_>, generators: &Generators) -> Result<TokenStream> {
    let library = library();
    if let Some(first) = generators.names.first() {
        return Ok(quote!(<#first as #library::GeneratorKey>::Input));
    }
    let has_scales = function.options.name("scales").is_some();
    let scale = match function.input() {
        None if function.fixture.is_some() => return Ok(quote!(#library::Inferred)),
        None => {
            function.options.refuse(
                "scales",
                "the function takes no input, so scales would change nothing; add a parameter",
            )?;
            quote!(())
        }
        Some(input) if !has_scales => {
            return Err(Error::new(
                input.span,
                "nothing gives this parameter a value; add `scales = […]`, `input = generator` or `against = …`",
            ));
        }
        Some(input) if function.is_generic(&input.whole) || is_opaque(&input.whole) => {
            return Err(Error::new(
                input.span,
                "the scale is the input, so it needs one concrete type; convert it in a `fixture`",
            ));
        }
        Some(input) if matches!(input.taking, Taking::Shared | Taking::Exclusive) => {
            let referent = with_static(&input.referent);
            quote!(<#referent as ::std::borrow::ToOwned>::Owned)
        }
        Some(input) => with_static(&input.whole),
    };
    Ok(quote!(#library::Given<#scale, #scale>))
}

/// An expression of the case's `Judge`.
fn judge(function: &Function<'_>, results: &Results) -> Result<TokenStream> {
    let (library, judge, witness) = (library(), local("judge"), local("witness"));
    let (a, b, out, output, state) = (
        local("a"),
        local("b"),
        local("out"),
        local("output"),
        local("state"),
    );
    let probes = quote! {
        |#a, #b| #library::Probe::of(#a).equal(#a, #b),
        |#a| #library::Probe::of(#a).fingerprint(#a),
        |#a, #out| #library::Probe::of(#a).render(#a, #out)
    };
    let mut settings = Vec::new();
    if let Some(compare) = function.options.expression("compare")? {
        let compare = closure::of(compare, "compare", &["expected", "actual"])?;
        settings.push(quote!(#judge.compare(#compare);));
    }
    if let Some(check) = function.options.expression("check")? {
        let check = closure::of(check, "check", &["input", "result"])?;
        settings.push(quote!(#judge.check(#witness, #check);));
    }
    let (made, finish) = match results {
        Results::Inferred(subject) => {
            let adapter = Adapter {
                function,
                instance: &function.instances[0],
            };
            let (name, turbofish) = (&function.signature.name, &adapter.instance.arguments);
            let arguments = function
                .signature
                .parameters
                .iter()
                .map(|_| quote!(#library::absent()));
            let mut call = adapter.finished(quote!(#name #turbofish (#(#arguments),*)));
            if function.signature.reports_outcome {
                call = quote!(#library::value_of(#call));
            }
            let argument = function
                .parameters()
                .first()
                .filter(|_| *subject == Subject::Argument)
                .map(|first| &first.whole);
            let argument = argument.map(|ty| quote!(let #state: #ty = #library::absent();));
            let result = adapter.result(*subject)?;
            let witness = quote!(#library::type_of(|| { let #output = #call; let _ = &#output; #argument #result }));
            (
                quote!(#library::judge_of(#witness, #probes)),
                quote!(.into_dynamic()),
            )
        }
        Results::Named(_) | Results::None => (
            quote!(#library::Judge::<__MareMarkFamily>::new(#probes)),
            TokenStream::new(),
        ),
    };
    Ok(quote!({ let mut #judge = #made; let _ = &mut #judge; #(#settings)* #judge #finish }))
}

/// An expression of the case's `Scales`. A list written out may mix kinds of item: `[1, labeled("max", u64::MAX)]`.
fn scales(function: &Function<'_>) -> Result<TokenStream> {
    let (library, scales, scale, value) =
        (library(), local("scales"), local("scale"), local("value"));
    // Every item of a list is placed on the whole of it, so that the same error from each is shown once.
    let add = |method: &str, items: &Expr, span: Span| {
        let (method, item) = (Ident::new(method, located(span)), local_at("item", span));
        let listing = quote!(<<__MareMarkCase as #library::CaseKey>::Input>::listing(&mut #scales));
        quote_spanned!(located(span)=> match (#items,) { (#item,) => #listing.#method(#item) })
    };
    let added: Vec<TokenStream> = match function.options.list("scales")? {
        Some(Expr::Array(list)) if list.elems.is_empty() => {
            return Err(Error::new_spanned(
                list,
                "`scales` is empty; list at least one",
            ));
        }
        Some(Expr::Array(list)) => list
            .elems
            .iter()
            .map(|item| add("push", item, list.span()))
            .collect(),
        items => items
            .map(|items| add("extend", items, items.span()))
            .into_iter()
            .collect(),
    };
    let probe = quote!(#library::Probe::of(#value));
    Ok(quote!({
        let mut #scales = #library::Scales::new(#scale, |#value| {
            #probe.display(#value).or_else(|| #probe.path(#value)).or_else(|| #probe.debug(#value))
        });
        let _ = &mut #scales;
        #(#added;)*
        #scales
    }))
}

/// The statements that apply the case's options to the local `case`.
fn settings(function: &Function<'_>, has_generator: bool) -> Result<TokenStream> {
    let (options, case, witness, input) = (
        function.options,
        local("case"),
        local("witness"),
        local("input"),
    );
    let mut settings = TokenStream::new();
    for name in [
        "budget",
        "timeout",
        "threshold",
        "pool",
        "steps",
        "bytes",
        "elements",
    ] {
        let Some(value) = options.expression(name)? else {
            continue;
        };
        let (method, library) = (format_ident!("{name}"), library_at(value.span()));
        let amount = |number: &dyn quote::ToTokens| quote_spanned!(located(value.span())=> #library::Amount::amount(&(#number)));
        let arguments = match (name, value) {
            ("pool" | "steps", _) => quote!(#value),
            ("bytes" | "elements", Expr::Closure(_) | Expr::Path(_)) => {
                let closure = closure::of_one(
                    value,
                    name,
                    "input",
                    if has_generator {
                        Passing::Reference
                    } else {
                        Passing::Copy
                    },
                )?;
                let amount = amount(&quote!(#library::apply(#input, #closure)));
                quote!(#witness, |#input| #amount)
            }
            ("bytes" | "elements", constant) => {
                let amount = amount(constant);
                quote!(#witness, |_| #amount)
            }
            _ => amount(value),
        };
        settings.extend(quote!(#case.#method(#arguments);));
    }
    if let Some((space, parameter)) = options.expression("candidates")?.zip(function.candidate()) {
        let (scale, taken) = (local("scale"), with_static(&parameter.referent));
        settings.extend(quote_spanned!(located(space.span())=> #case.candidates::<#taken, _, _>(#scale, #space);));
    }
    Ok(settings)
}

/// The function that puts the case together.
fn build(
    function: &Function<'_>,
    generators: &Generators,
    results: &Results,
) -> Result<TokenStream> {
    let (library, assembly, case, sources) = (
        library(),
        local("assembly"),
        local("case"),
        local("sources"),
    );
    let (scale, witness, probe, value, out) = (
        local("scale"),
        local("witness"),
        local("probe"),
        local("value"),
        local("out"),
    );
    let described = generators.names.iter().map(|name| {
        let library = library_at(name.span());
        quote_spanned!(name.span()=> { #library::is_generator::<#name>(); #library::described::<__MareMarkCase, #name>() })
    });
    let source = if generators.names.is_empty() {
        quote!({
            let #probe = #library::Probe::from(#scale);
            let #value = #probe.generator(::std::string::String::new(), ::std::string::String::new(), #library::scale_of(#scale));
            #library::Source::scale_itself(#probe.shrinking(#value), |#value, #out| #library::Probe::of(#value).render(#value, #out))
        })
    } else {
        quote!(::core::clone::Clone::clone(&#sources[0].source))
    };
    let threads = function.options.list("threads")?.map_or(
        quote!(None),
        |counts| quote!(Some(#library::counts(#counts))),
    );
    let (aliases, types, location) = (
        &function.instances[0].aliases,
        member::types(function),
        location(&function.signature.name),
    );
    let (scales, judge, settings) = (
        scales(function)?,
        judge(function, results)?,
        settings(function, !generators.names.is_empty())?,
    );
    let is_list = generators.is_list;
    Ok(quote! {
        fn __mare_mark_build(#assembly: #library::Assembly) -> ::std::vec::Vec<#library::CaseSpec> {
            #aliases
            let (#scale, #witness) = #types;
            let #sources: ::std::vec::Vec<#library::Described> = ::std::vec![#(#described),*];
            let mut #case = #library::CaseSpec::new(&#assembly.id, #location, #source, #scales, #assembly.members::<__MareMarkFamily>(), #judge);
            let _ = (#witness, &mut #case);
            #settings
            #assembly.vary(#case, (#sources, #is_list), ::core::option::Option::#threads)
        }
    })
}

pub fn expand(function: &Function<'_>) -> Result<TokenStream> {
    let (options, library) = (function.options, library());
    let (generators, results) = (Generators::read(function)?, results(function)?);
    let family = match &results {
        Results::Named(ty) => family(ty),
        Results::Inferred(_) => quote!(#library::Dynamic),
        Results::None => {
            for option in ["check", "compare"] {
                options.refuse(
                    option,
                    &format!(
                        "`{option}` needs a result of one type: return one, take the input by `&mut`, or add `map`"
                    ),
                )?;
            }
            quote!(#library::Owned<#library::Nothing>)
        }
    };
    let id = options.expression("id")?;
    let naming = if id.is_some() {
        quote!(Named)
    } else {
        quote!(Unnamed)
    };
    let calling = if options.name("threads").is_some() {
        quote!(Threaded)
    } else {
        quote!(Solo)
    };
    let (id, name) = (
        id.map_or(quote!(None), |id| quote!(Some(#id))),
        name_of(&function.signature.name),
    );
    let kind = quote!(First { id: ::core::option::Option::#id, module: ::core::module_path!(), function: #name, build: __mare_mark_build });

    let (hidden, visibility, tag, key) = (
        hidden(),
        &function.item.vis,
        unique("Case"),
        key_of(&function.signature.name),
    );
    let (imports, input) = (generators.imports(), input_types(function, &generators)?);
    let registration = register(
        function,
        &key,
        &build(function, &generators, &results)?,
        &kind,
    )?;
    Ok(quote! {
        #imports
        #hidden pub enum #tag {}
        #hidden #visibility type #key = #library::Key<#tag, #input, #family, #library::#calling, #library::#naming>;
        #registration
    })
}
