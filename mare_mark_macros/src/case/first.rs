//! Expands the first function of a case. Besides registering the function, this declares the key by
//! which others join the case, and writes the function that builds the case at run time.

use super::adapter::{self, Adapter};
use super::function::{CheckedValue, Function};
use super::key::key_name;
use super::register::register;
use crate::closure::{self, Passing};
use crate::options::function_path;
use crate::signature::{Access, is_opaque};
use crate::tokens::{
    family, generated_at, hidden_attributes, library, library_at, local_at, locals, location,
    name_of, unique_name, with_static_lifetimes,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Path, Result, ReturnType};

/// The options that the expansion passes to the method of `CaseSpec` with the same name.
const SETTER_OPTIONS: [&str; 7] = [
    "budget",
    "timeout",
    "threshold",
    "pool",
    "steps",
    "bytes",
    "elements",
];

pub fn expand(function: &Function<'_>) -> Result<TokenStream> {
    let (options, library) = (function.options, library());
    let generators = Generators::read(function)?;
    let result_type = result_type(function)?;
    let family = match &result_type {
        ResultType::Written(ty) => family(ty),
        ResultType::Inferred(_) => quote!(#library::DynamicResult),
        ResultType::None => {
            for option in ["check", "compare"] {
                let message = format!(
                    "`{option}` needs a result of one type: \
                     return one, take the input by `&mut`, or add `map`"
                );
                options.reject(option, &message)?;
            }
            quote!(#library::OwnedResult<#library::NoResult>)
        }
    };
    let (id, naming) = match options.expression("id")? {
        Some(id) => (quote!(Some(#id)), quote!(Named)),
        None => (quote!(None), quote!(Unnamed)),
    };
    let threading = if options.has("threads") {
        quote!(MultiThreaded)
    } else {
        quote!(SingleThreaded)
    };
    let name = name_of(&function.signature.name);
    let kind = quote!(First {
        id: ::core::option::Option::#id,
        function: #name,
        build: __mare_mark_build,
    });

    let (hidden, visibility) = (hidden_attributes(), &function.item.vis);
    let (tag, key) = (unique_name("Case"), key_name(&function.signature.name));
    let imports = generators.imports();
    let input_types = input_types(function, &generators)?;
    let build_fn = build_fn(function, &generators, &result_type)?;
    let registration = register(function, &key, &build_fn, &kind)?;
    Ok(quote! {
        #imports
        #hidden pub enum #tag {}
        #hidden #visibility type #key =
            #library::Key<#tag, #input_types, #family, #library::#threading, #library::#naming>;
        #registration
    })
}

/// What the macro knows about the type of a case's results.
enum ResultType {
    /// The type is written in the signature or in `map`. Its lifetimes are elided here.
    Written(TokenStream),
    /// The type of this value, after any `map`, is known to the compiler but is written nowhere.
    Inferred(CheckedValue),
    /// The case has no result that can be checked.
    None,
}

fn result_type(function: &Function<'_>) -> Result<ResultType> {
    let Some((checked, ty)) = function.raw_result() else {
        return Ok(ResultType::None);
    };
    Ok(match function.map {
        Some(Expr::Closure(syn::ExprClosure {
            output: ReturnType::Type(_, ty),
            ..
        })) => ResultType::Written(quote!(#ty)),
        Some(_) => ResultType::Inferred(checked),
        None if function.is_generic(ty) => ResultType::None,
        None if is_opaque(ty) && function.has_check_or_compare() => ResultType::Inferred(checked),
        None if is_opaque(ty) => ResultType::None,
        // A function that is unchecked only because of the option `unchecked` still sets the type
        // for the functions that join it.
        None if matches!(function.checked_value()?, CheckedValue::Unchecked(_))
            && !function.options.has("unchecked") =>
        {
            ResultType::None
        }
        None => ResultType::Written(ty.clone()),
    })
}

/// The generators that `input =` names.
struct Generators {
    paths: Vec<Path>,
    /// A unique name for each generator, under which it is imported.
    names: Vec<Ident>,
    /// Whether the user wrote a list, even one with a single item.
    is_list: bool,
}

impl Generators {
    fn read(function: &Function<'_>) -> Result<Self> {
        let input = function.options.expression("input")?;
        let values: Vec<&Expr> = match input {
            Some(Expr::Array(list)) if list.elems.is_empty() => {
                return Err(Error::new_spanned(
                    list,
                    "`input` is empty; list at least one generator",
                ));
            }
            Some(Expr::Array(list)) => list.elems.iter().collect(),
            Some(one) => vec![one],
            None => Vec::new(),
        };
        let (mut paths, mut names) = (Vec::new(), Vec::new());
        for value in values {
            let path = function_path(value, "input")?;
            let name = unique_name("Input").to_string();
            names.push(Ident::new(&name, generated_at(path.span())));
            paths.push(path);
        }
        Ok(Self {
            paths,
            names,
            is_list: matches!(input, Some(Expr::Array(_))),
        })
    }

    /// Imports each generator under its unique name.
    ///
    /// A function without `#[generator]` has no type alias to import. So a glob import, which any
    /// other import shadows, also defines each name as `NotAGenerator`. That gives a clear error.
    fn imports(&self) -> TokenStream {
        let (library, hidden, Self { paths, names, .. }) = (library(), hidden_attributes(), self);
        if paths.is_empty() {
            return TokenStream::new();
        }
        let module = format_ident!("{}", unique_name("Inputs").to_string().to_lowercase());
        quote! {
            mod #module { #(#hidden pub type #names = #library::NotAGenerator;)* }
            #[allow(unused_imports)]
            use #module::*;
            #(#[allow(unused_imports)] use #paths as #names;)*
        }
    }
}

/// Writes the type that gives the case's scale and input types: `KnownTypes` or `InferredTypes`.
fn input_types(function: &Function<'_>, generators: &Generators) -> Result<TokenStream> {
    let library = library();
    if let Some(first) = generators.names.first() {
        return Ok(quote!(<#first as #library::GeneratorKey>::Input));
    }
    // Without a generator, the scale is the input.
    let scale = match function.input() {
        None if function.fixture.is_some() => return Ok(quote!(#library::InferredTypes)),
        None => {
            function.options.reject(
                "scales",
                "the function takes no input, so scales would change nothing; add a parameter",
            )?;
            quote!(())
        }
        Some(input) if !function.options.has("scales") => {
            return Err(Error::new(
                input.span,
                "nothing gives this parameter a value; \
                 add `scales = […]`, `input = generator` or `against = …`",
            ));
        }
        Some(input) if function.is_generic(&input.ty) || is_opaque(&input.ty) => {
            return Err(Error::new(
                input.span,
                "this parameter receives the values of `scales`, so it needs one concrete type; \
                 to convert them to another, use a `fixture`",
            ));
        }
        Some(input) if matches!(input.access, Access::Shared | Access::Exclusive) => {
            let referent = with_static_lifetimes(&input.referent);
            quote!(<#referent as ::std::borrow::ToOwned>::Owned)
        }
        Some(input) => with_static_lifetimes(&input.ty),
    };
    Ok(quote!(#library::KnownTypes<#scale, #scale>))
}

/// Writes the function that builds the case from its registered functions.
fn build_fn(
    function: &Function<'_>,
    generators: &Generators,
    result_type: &ResultType,
) -> Result<TokenStream> {
    let library = library();
    let [registered, case, infos] = locals(["registered", "case", "generators"]);
    let [scale_type, input_type] = locals(["scale_type", "input_type"]);
    let [probe, value, out] = locals(["probe", "value", "out"]);
    let generator_infos = generators.names.iter().map(|name| {
        let library = library_at(name.span());
        quote_spanned!(name.span()=> {
            #library::is_generator::<#name>();
            #library::generator_info::<__MareMarkCase, #name>()
        })
    });
    let has_generator = !generators.names.is_empty();
    let source = if has_generator {
        quote!(::core::clone::Clone::clone(&#infos[0].source))
    } else {
        quote!({
            let #probe = #library::Probe::from(#scale_type);
            let #value = #probe.generator(
                ::std::string::String::new(),
                ::std::string::String::new(),
                #library::scale_as_input(#scale_type),
            );
            #library::InputSource::from_scale(
                #probe.shrinking(#value),
                |#value, #out| #library::Probe::of(#value).render(#value, #out),
            )
        })
    };
    let threads = function.options.list("threads")?.map_or(
        quote!(None),
        |counts| quote!(Some(#library::thread_counts(#counts))),
    );
    let aliases = &function.instances[0].aliases;
    let witnesses = adapter::type_witnesses(function);
    let location = location(&function.signature.name);
    let scales = scales(function)?;
    let result_ops = result_ops(function, result_type)?;
    let settings = settings(function, has_generator)?;
    let is_list = generators.is_list;
    Ok(quote! {
        fn __mare_mark_build(
            #registered: #library::RegisteredCase,
        ) -> ::std::vec::Vec<#library::CaseSpec> {
            #aliases
            let (#scale_type, #input_type) = #witnesses;
            let #infos: ::std::vec::Vec<#library::GeneratorInfo> =
                ::std::vec![#(#generator_infos),*];
            let mut #case = #library::CaseSpec::new(
                &#registered.id,
                #location,
                #source,
                #scales,
                #registered.functions::<__MareMarkFamily>(),
                #result_ops,
            );
            let _ = (#input_type, &mut #case);
            #settings
            #registered.variants(#case, (#infos, #is_list), ::core::option::Option::#threads)
        }
    })
}

/// Writes an expression that gives the case's `Scales`.
///
/// The items of a literal array are added one by one, so that they can have different types, as in
/// `[1, labeled("max", u64::MAX)]`.
fn scales(function: &Function<'_>) -> Result<TokenStream> {
    let library = library();
    let [scales, scale_type, value] = locals(["scales", "scale_type", "value"]);
    // Each item gets the span of the whole list, so that the compiler shows an error that all the
    // items have only once.
    let add = |method: &str, items: &Expr, span: Span| {
        let (method, item) = (
            Ident::new(method, generated_at(span)),
            local_at("item", span),
        );
        let list = quote!(<<__MareMarkCase as #library::CaseKey>::Input>::scale_list(&mut #scales));
        quote_spanned!(generated_at(span)=> match (#items,) { (#item,) => #list.#method(#item) })
    };
    let additions: Vec<TokenStream> = match function.options.list("scales")? {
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
        Some(items) => vec![add("extend", items, items.span())],
        None => Vec::new(),
    };
    let probe = quote!(#library::Probe::of(#value));
    Ok(quote!({
        let mut #scales = #library::Scales::new(#scale_type, |#value| {
            #probe.display(#value).or_else(|| #probe.path(#value)).or_else(|| #probe.debug(#value))
        });
        let _ = &mut #scales;
        #(#additions;)*
        #scales
    }))
}

/// Writes an expression that gives the case's `ResultOps`.
fn result_ops(function: &Function<'_>, result_type: &ResultType) -> Result<TokenStream> {
    let library = library();
    let [ops, input_type, a, b, out] = locals(["result_ops", "input_type", "a", "b", "out"]);
    let probes = quote! {
        |#a, #b| #library::Probe::of(#a).equal(#a, #b),
        |#a| #library::Probe::of(#a).fingerprint(#a),
        |#a, #out| #library::Probe::of(#a).render(#a, #out)
    };
    let mut settings = Vec::new();
    if let Some(compare) = function.options.expression("compare")? {
        let compare = closure::with_parameters(compare, "compare", &["expected", "actual"])?;
        settings.push(quote!(#ops.compare(#compare);));
    }
    if let Some(check) = function.options.expression("check")? {
        let check = closure::with_parameters(check, "check", &["input", "result"])?;
        settings.push(quote!(#ops.check(#input_type, #check);));
    }
    let (new_ops, conversion) = match result_type {
        ResultType::Inferred(checked) => {
            let witness = result_witness(function, *checked)?;
            (
                quote!(#library::result_ops_for(#witness, #probes)),
                quote!(.into_dynamic()),
            )
        }
        ResultType::Written(_) | ResultType::None => (
            quote!(#library::ResultOps::<__MareMarkFamily>::new(#probes)),
            TokenStream::new(),
        ),
    };
    Ok(quote!({ let mut #ops = #new_ops; let _ = &mut #ops; #(#settings)* #ops #conversion }))
}

/// Writes an expression that gives a `PhantomData` of the inferred result type. It has a closure
/// that calls the function and applies any `map`. The closure is type-checked, but never runs.
fn result_witness(function: &Function<'_>, checked: CheckedValue) -> Result<TokenStream> {
    let library = library();
    let [output, state] = locals(["output", "state"]);
    let adapter = Adapter {
        function,
        instance: &function.instances[0],
    };
    let (signature, turbofish) = (&function.signature, &adapter.instance.turbofish);
    let name = &signature.name;
    let arguments = vec![quote!(#library::any_value()); signature.parameters.len()];
    let mut call = adapter.block_on_if_async(quote!(#name #turbofish (#(#arguments),*)));
    if signature.returns_outcome {
        call = quote!(#library::outcome_value(#call));
    }
    let declare_state = function.checked_parameter(checked).map(|parameter| {
        let ty = &parameter.ty;
        quote!(let #state: #ty = #library::any_value();)
    });
    let result = adapter.mapped_result(checked)?;
    Ok(quote!(#library::return_type_of(|| {
        let #output = #call;
        let _ = &#output;
        #declare_state
        #result
    })))
}

/// Writes the statements that apply the case's options to the local variable `case`.
fn settings(function: &Function<'_>, has_generator: bool) -> Result<TokenStream> {
    let options = function.options;
    let [case, scale_type, input_type, input] =
        locals(["case", "scale_type", "input_type", "input"]);
    // Without a generator the input is a scale, so a closure receives it as `when` does.
    let passing = if has_generator {
        Passing::Reference
    } else {
        Passing::Copy
    };
    let mut settings = TokenStream::new();
    for name in SETTER_OPTIONS {
        let Some(value) = options.expression(name)? else {
            continue;
        };
        let (method, library) = (format_ident!("{name}"), library_at(value.span()));
        let to_f64 = |number: &dyn ToTokens| {
            let span = generated_at(value.span());
            quote_spanned!(span=> #library::Number::to_f64(&(#number)))
        };
        let arguments = match (name, value) {
            ("pool" | "steps", _) => quote!(#value),
            ("bytes" | "elements", Expr::Closure(_) | Expr::Path(_)) => {
                let closure = closure::taking_reference(value, name, "input", passing)?;
                let amount = to_f64(&quote!(#library::apply(#input, #closure)));
                quote!(#input_type, |#input| #amount)
            }
            ("bytes" | "elements", constant) => {
                let amount = to_f64(constant);
                quote!(#input_type, |_| #amount)
            }
            _ => to_f64(value),
        };
        settings.extend(quote!(#case.#method(#arguments);));
    }
    if options.flag("exclusive")? == Some(true) {
        settings.extend(quote!(#case.exclusive();));
    }
    if let Some((space, parameter)) = options.expression("candidates")?.zip(function.candidate()) {
        let candidate_type = with_static_lifetimes(&parameter.referent);
        settings.extend(quote_spanned! {generated_at(space.span())=>
            #case.candidates::<#candidate_type, _, _>(#scale_type, #space);
        });
    }
    Ok(settings)
}
