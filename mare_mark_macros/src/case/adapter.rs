//! Writes the adapter around one instantiation of a function. The adapter has the function's timed
//! loops, and one untimed call that lends its result to validation.
//!
//! The calls of the user's function are also what checks its types against the case's. Their
//! arguments have the spans of the function's parameters. So a type error points at the parameter,
//! and the compiler shows it only once, although there are several calls.

use super::function::{CheckedValue, Function, Role};
use super::instances::Instance;
use crate::closure::{self, Passing};
use crate::fixture;
use crate::signature::{Access, Parameter, is_opaque};
use crate::tokens::{
    generated_at, library, library_at, local, local_at, locals, location, name_of,
    with_static_lifetimes,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};

/// Writes an expression that gives a `Vec` with one `FunctionSpec` for each instantiation.
pub fn function_specs(function: &Function<'_>) -> Result<TokenStream> {
    let mut specs = Vec::new();
    for instance in &function.instances {
        specs.push(Adapter { function, instance }.function_spec()?);
    }
    Ok(quote!(::std::vec![#(#specs),*]))
}

/// Writes an expression that gives a `PhantomData` of the case's scale type, and one of its input
/// type. If the case does not name those types, they come from the parameter that takes the input.
pub fn type_witnesses(function: &Function<'_>) -> TokenStream {
    let (library, fixture_fn) = (library(), local("fixture"));
    let input = function.input().filter(|input| !is_opaque(&input.ty));
    let parameter = match (input, &function.fixture) {
        (Some(input), _) if matches!(input.access, Access::Shared | Access::Exclusive) => {
            let referent = &input.referent;
            quote!(#library::ByRef::<#referent>(::core::marker::PhantomData))
        }
        (Some(Parameter { ty, .. }), _) => {
            quote!(#library::ByValue::<#ty>(::core::marker::PhantomData))
        }
        (None, Some(fixture)) => quote!({
            let #fixture_fn = #library::InputFn::of(#fixture);
            #fixture_fn.parameter()
        }),
        (None, None) => quote!(#library::NoInput),
    };
    quote!(#library::case_types::<__MareMarkCase, _>(#parameter))
}

/// The parts of the `fold` option.
struct Fold {
    initial: TokenStream,
    /// The closure that folds in one output.
    step: TokenStream,
    /// The closure that receives the final value after the clock has stopped.
    finish: TokenStream,
}

/// Writes the code for one instantiation of a function.
pub struct Adapter<'a> {
    pub function: &'a Function<'a>,
    pub instance: &'a Instance,
}

impl Adapter<'_> {
    /// Writes an expression that gives this instantiation's `FunctionSpec`.
    fn function_spec(&self) -> Result<TokenStream> {
        let (function, library) = (self.function, library());
        let [spec, binding, candidate] = locals(["spec", "binding", "candidate"]);
        let [scale_type, input_type] = locals(["scale_type", "input_type"]);
        let access = match function.state_access() {
            Access::Exclusive => quote!(Exclusive),
            Access::Owned => quote!(Owned),
            Access::Shared | Access::Copied => quote!(Shared),
        };
        let checked = function.checked_value()?;
        let (aliases, witnesses) = (&self.instance.aliases, type_witnesses(function));
        let (name, location) = (self.name()?, location(&function.signature.name));
        let (make, reset) = self.state_closures();
        let timed_loop = self.timed_loop_closure()?;
        let call_once = self.call_once_closure(checked)?;
        let settings = self.settings(checked)?;
        let get_candidate = function.candidate().map(|parameter| {
            let candidate_type = with_static_lifetimes(&parameter.referent);
            quote!(let #candidate = #binding.candidate::<#candidate_type>();)
        });
        let capture = get_candidate.as_ref().map(|_| quote!(move));
        Ok(quote!({
            #aliases
            let (#scale_type, #input_type) = #witnesses;
            let mut #spec = #library::FunctionSpec::<__MareMarkFamily>::new(
                #name,
                #location,
                #input_type,
                #library::Access::#access,
                move |#binding| {
                    #get_candidate
                    #library::bind::<_, _, __MareMarkFamily>(
                        #input_type,
                        #binding,
                        #make,
                        #reset,
                        #capture #timed_loop,
                        #capture #call_once,
                    )
                },
            );
            let _ = (#scale_type, &mut #spec);
            #settings
            #spec
        }))
    }

    /// Writes an expression that gives the implementation's name, with any generic arguments.
    fn name(&self) -> Result<TokenStream> {
        let function = self.function;
        let explicit_name = function.options.expression("name")?;
        let name = match explicit_name {
            Some(name) => name.to_token_stream(),
            None => name_of(&function.signature.name).into_token_stream(),
        };
        // A case without an `id` is already named after its function, so that is not repeated.
        let case_has_same_name =
            function.role == Role::First && !function.options.has("id") && explicit_name.is_none();
        Ok(match &self.instance.arguments_text {
            None => name,
            Some(arguments) if case_has_same_name => quote!(#arguments),
            Some(arguments) => quote!(::std::format!("{}<{}>", #name, #arguments)),
        })
    }

    /// Writes the statements that apply the function's own options to the local variable `spec`.
    fn settings(&self, checked: CheckedValue) -> Result<TokenStream> {
        let (function, options, library) = (self.function, self.function.options, library());
        let [spec, scale_type] = locals(["spec", "scale_type"]);
        let mut calls = Vec::new();
        if let Some(version) = options.expression("version")? {
            calls.push(quote!(version(#version)));
        }
        let mut attributes = function.item.attrs.iter();
        let has_ignore_attribute = attributes.any(|attribute| attribute.path().is_ident("ignore"));
        if options.flag("ignore")?.unwrap_or(has_ignore_attribute) {
            calls.push(quote!(ignore()));
        }
        if let Some(latency) = options.flag("latency")? {
            calls.push(quote!(latency(#latency)));
        }
        if let Some(runtime) = options.expression("runtime")? {
            calls.push(quote!(runtime(#library::runtime_factory(|| #runtime))));
        }
        if function.signature.is_async {
            calls.push(quote!(asynchronous()));
        }
        if function.is_manual {
            calls.push(quote!(manual()));
        }
        if let Some(when) = options.expression("when")? {
            let when = closure::taking_reference(when, "when", "scale", Passing::Copy)?;
            calls.push(quote!(when(#scale_type, #when)));
        }
        if let Some(hook) = options.expression("synchronize")? {
            let hook = closure::with_parameters(hook, "synchronize", &[])?;
            calls.push(quote!(synchronize(#hook)));
        }
        if let CheckedValue::Unchecked(reason) = checked {
            calls.push(quote!(unchecked(#reason)));
        }
        let use_fixture = function.fixture.as_ref().map(|path| {
            let name = path.segments.last().map(|last| name_of(&last.ident));
            quote!(#library::use_fixture(&mut #spec, &#path, #name);)
        });
        Ok(quote!(#(#spec.#calls;)* #use_fixture))
    }

    /// Whether the function's first parameter is a state. A copy of the input counts as one.
    fn has_state(&self) -> bool {
        self.function.fixture.is_some() || self.function.state_access() != Access::Shared
    }

    /// Writes the closure that makes a state, and the closure that resets one.
    fn state_closures(&self) -> (TokenStream, TokenStream) {
        match (&self.function.fixture, self.function.parameters().first()) {
            (Some(path), _) => (fixture::make_closure(path), fixture::reset_closure(path)),
            (None, Some(first)) if self.has_state() => {
                let (library, input) = (library_at(first.span), local_at("input", first.span));
                let copy_input = quote_spanned! {generated_at(first.span)=>
                    |#input| #library::fresh_copy(#input)
                };
                (copy_input, quote!(|_, _| ()))
            }
            (None, _) => (quote!(|_| ()), quote!(|_, _| ())),
        }
    }

    /// Writes a call of the function on the local variables `state` and `input`. With `black_box`,
    /// those arguments are first hidden from the optimiser.
    fn call(&self, black_box: bool) -> TokenStream {
        let function = self.function;
        let [state, input, candidate] = locals(["state", "input", "candidate"]);
        let (mut bindings, mut arguments) = (TokenStream::new(), Vec::new());
        if let Some(parameter) = function.candidate() {
            let argument = local_at("chosen", parameter.span);
            let value = if parameter.access == Access::Copied {
                quote!(*#candidate)
            } else {
                quote!(#candidate)
            };
            bindings.extend(quote!(let #argument = #value;));
            arguments.push(argument);
        }
        if function.is_manual {
            let parameter = &function.signature.parameters[arguments.len()];
            arguments.push(local_at("iterations", parameter.span));
        }
        for (index, parameter) in function.parameters().iter().enumerate() {
            let mut value = if index == 0 && self.has_state() {
                match function.state_access() {
                    Access::Shared => quote!(&*#state),
                    Access::Exclusive => quote!(&mut *#state),
                    Access::Owned | Access::Copied => quote!(#state),
                }
            } else if parameter.access == Access::Copied {
                quote!(::core::clone::Clone::clone(#input))
            } else {
                quote!(#input)
            };
            if black_box {
                value = quote!(::core::hint::black_box(#value));
            }
            let argument = local_at(["first", "second"][index], parameter.span);
            bindings.extend(quote!(let #argument = #value;));
            arguments.push(argument);
        }
        let (name, turbofish) = (&function.signature.name, &self.instance.turbofish);
        quote_spanned!(generated_at(name.span())=> { #bindings #name #turbofish (#(#arguments),*) })
    }

    /// Wraps the call of an async function so that it runs to completion on the spot.
    pub fn block_on_if_async(&self, call: TokenStream) -> TokenStream {
        let library = library();
        if self.function.signature.is_async {
            quote!(#library::block_on(#call))
        } else {
            call
        }
    }

    /// Writes the statement that replaces the local variable `state`, which is a `StateSlot`, with
    /// the state itself or a reference to it.
    fn state_from_slot(&self) -> TokenStream {
        let state = local("state");
        if self.function.state_access() == Access::Owned {
            quote!(let #state = #state.take();)
        } else {
            quote!(let #state = #state.into_mut();)
        }
    }

    fn fold(&self) -> Result<Option<Fold>> {
        let Some(fold) = self.function.options.expression("fold")? else {
            return Ok(None);
        };
        let parts: Vec<&Expr> = if let Expr::Tuple(tuple) = fold {
            tuple.elems.iter().collect()
        } else {
            vec![fold]
        };
        let (initial, step, finish) = match parts[..] {
            [step] => (quote!(::core::default::Default::default()), step, None),
            [initial, step] => (quote!(#initial), step, None),
            [initial, step, finish] => (quote!(#initial), step, Some(finish)),
            _ => {
                return Err(Error::new_spanned(
                    fold,
                    "write `fold = (initial, |so_far, output| …)`, \
                     and if need be a third that finishes",
                ));
            }
        };
        let finish = match finish {
            Some(finish) => closure::with_parameters(finish, "fold", &["folded"])?,
            None => quote!(::core::convert::identity),
        };
        let step = closure::with_parameters(step, "fold", &["so_far", "output"])?;
        Ok(Some(Fold {
            initial,
            step,
            finish,
        }))
    }

    /// Writes the closure that receives a `Window`, runs one of its timed loops, and returns
    /// whether that loop keeps outputs.
    fn timed_loop_closure(&self) -> Result<TokenStream> {
        let (function, library) = (self.function, library());
        let [window, state, input, iterations] = locals(["window", "state", "input", "iterations"]);
        if function.role == Role::Oracle {
            // An oracle is never timed.
            return Ok(quote!(|_| false));
        }
        if function.is_manual {
            let state_from_slot = self.state_from_slot();
            let call = self.block_on_if_async(self.call(true));
            return Ok(
                quote!(|#window| #window.manual(|#iterations, #state, #input| {
                    #state_from_slot
                    let _ = (&#state, &#input);
                    #call
                })),
            );
        }

        let mut output = self.call(true);
        if function.signature.is_async {
            output = quote!((#output).await);
        }
        if function.signature.returns_outcome {
            output = quote!(#library::require_completed(#output));
        }
        let Some(Fold {
            initial,
            step,
            finish,
        }) = self.fold()?
        else {
            let run = self.run_window(&output);
            return Ok(quote!(|#window| #run));
        };
        let [accumulator, fold, keeps_outputs] = locals(["accumulator", "fold", "keeps_outputs"]);
        let run = self.run_window(&quote!(#fold.add(#output, #step)));
        Ok(quote!(|#window| {
            let #accumulator = #library::Fold::new(#initial);
            let #keeps_outputs = { let #fold = &#accumulator; #run };
            #accumulator.finish(#finish);
            #keeps_outputs
        }))
    }

    /// Writes the expression that runs the right loop of the local variable `window`. Each
    /// iteration of that loop evaluates `output`.
    fn run_window(&self, output: &TokenStream) -> TokenStream {
        let (function, library) = (self.function, library());
        let [window, state, input] = locals(["window", "state", "input"]);
        let mark_used = quote!(let _ = (&#state, &#input););
        let keep = quote!({ #mark_used #output });
        let discard = quote!({ #mark_used let _ = ::core::hint::black_box(#output); });
        let (access, is_async) = (function.state_access(), function.signature.is_async);
        let plain_loop = match (access, is_async) {
            (Access::Exclusive, false) => quote!(#window.exclusive(|#state, #input| #keep)),
            (Access::Owned, false) => quote!(#window.owned(|#state, #input| #keep)),
            (_, false) => {
                let threading = quote!(<__MareMarkCase as #library::CaseKey>::Threading);
                quote!(<#threading>::shared(#window, |#state, #input| #keep))
            }
            (Access::Exclusive, true) => {
                quote!(#window.exclusive_async(|#state, #input| async move #keep))
            }
            (Access::Owned, true) => quote!(#window.owned_async(|#state, #input| async move #keep)),
            (_, true) => quote!(#window.shared_async(|#state, #input| async move #keep)),
        };
        // A fixture's options, which are known only at run time, can call for a second loop.
        let (make, reset) = self.state_closures();
        let other_loop = match (access, is_async) {
            _ if function.fixture.is_none() => return plain_loop,
            (Access::Owned, false) => quote!(#window.remade(#make, |#state, #input| #keep)),
            (_, false) => quote!(#window.discarding(#make, #reset, |#state, #input| #discard)),
            (Access::Exclusive, true) => {
                quote!(#window.discarding_async(async |#state, #input| #discard))
            }
            (_, true) => return plain_loop,
        };
        quote!(if #window.is_plain() { #plain_loop } else { #other_loop })
    }

    /// Writes the closure that makes one untimed call, and lends its result to a `ResultSink`.
    fn call_once_closure(&self, checked: CheckedValue) -> Result<TokenStream> {
        let (function, library) = (self.function, library());
        let [state, input, sink, output, iterations] =
            locals(["state", "input", "sink", "output", "iterations"]);
        let lend_nothing = quote!(#sink.lend(::core::option::Option::None));
        let lend = if let CheckedValue::Unchecked(_) = checked {
            lend_nothing.clone()
        } else {
            // An error about the result's type points at `map`, or else at the return type.
            let span = function
                .map
                .map_or(function.signature.result_span, Spanned::span);
            let (library, result) = (library_at(span), local_at("result", span));
            let value = self.mapped_result(checked)?;
            let view = quote_spanned!(generated_at(span)=> #library::ResultOf::as_result(#result));
            let infer = function
                .map
                .map(|_| quote!(#library::TypeHint::of::<__MareMarkFamily>(#result).infer();));
            quote!({ let #result = &#value; #infer #sink.lend(#view) })
        };
        let mut report =
            quote!({ #sink.set_is_err(#library::Probe::of(&#output).is_err(&#output)); #lend });
        if function.signature.returns_outcome {
            report = quote!(match #sink.unpack(#output) {
                ::core::option::Option::Some(#output) => #report,
                _ => #lend_nothing,
            });
        }
        let state_from_slot = self.state_from_slot();
        let call = self.block_on_if_async(self.call(false));
        Ok(quote!(|#state, #input, mut #sink| {
            #state_from_slot
            let #iterations = 1u64;
            let _ = (&#state, &#input, #iterations);
            let #output = #call;
            #report;
        }))
    }

    /// Writes the value that is checked, after any `map`. The expression uses the local variable
    /// `output` or `state`.
    pub fn mapped_result(&self, checked: CheckedValue) -> Result<TokenStream> {
        let library = library();
        let [output, state] = locals(["output", "state"]);
        let parameter = self.function.checked_parameter(checked);
        let Some(map) = self.function.map else {
            return Ok(match parameter {
                Some(_) => quote!(*#state),
                None => quote!(#output),
            });
        };
        let map = closure::with_parameters(map, "map", &["result"])?;
        Ok(match parameter.map(|parameter| &parameter.referent) {
            Some(referent) if is_opaque(referent) => quote!(#library::apply(&*#state, #map)),
            Some(referent) => quote!(#library::apply::<&#referent, _>(&*#state, #map)),
            None => quote!(#library::apply(#output, #map)),
        })
    }
}
