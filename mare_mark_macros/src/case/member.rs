//! The adapter around one instantiation of a function: its timed loops, and one call that lends out its result.
//!
//! The calls to the user's function are the type check. Their arguments are placed on the function's parameters, so
//! that is where an error shows, and the same error from each call is shown once.

use super::instances::Instance;
use super::model::{Function, Part, Subject};
use crate::closure::{self, Passing};
use crate::fixture;
use crate::signature::{Parameter, Taking, is_opaque};
use crate::tokens::{
    library, library_at, local, local_at, located, location, name_of, with_static,
};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, Expr, Result};

/// An expression of the `Vec` of the function's members.
pub fn all(function: &Function<'_>) -> Result<TokenStream> {
    let members = function
        .instances
        .iter()
        .map(|instance| Adapter { function, instance }.member())
        .collect::<Result<Vec<_>>>()?;
    Ok(quote!(::std::vec![#(#members),*]))
}

/// An expression of the case's scale and input types, as witnesses.
pub fn types(function: &Function<'_>) -> TokenStream {
    let (library, maker) = (library(), local("maker"));
    let hint = match (
        function.input().filter(|input| !is_opaque(&input.whole)),
        &function.fixture,
    ) {
        (
            Some(Parameter {
                taking: Taking::Shared | Taking::Exclusive,
                referent,
                ..
            }),
            _,
        ) => {
            quote!(#library::ByRef::<#referent>(::core::marker::PhantomData))
        }
        (Some(Parameter { whole, .. }), _) => {
            quote!(#library::ByValue::<#whole>(::core::marker::PhantomData))
        }
        (None, Some(fixture)) => {
            quote!({ let #maker = #library::Maker::of(#fixture); #maker.hint() })
        }
        (None, None) => quote!(#library::NoInput),
    };
    quote!(#library::types::<__MareMarkCase, _>(#hint))
}

pub struct Adapter<'a> {
    pub function: &'a Function<'a>,
    pub instance: &'a Instance,
}

impl Adapter<'_> {
    /// Whether the function's first parameter is a state, be that a copy of the input.
    fn has_state(&self) -> bool {
        self.function.fixture.is_some() || self.function.taking() != Taking::Shared
    }

    /// The call, on the locals `state` and `input`. A `hidden` one hides them from the optimiser first.
    fn call(&self, hidden: bool) -> TokenStream {
        let function = self.function;
        let (state, input) = (local("state"), local("input"));
        let (mut bindings, mut arguments) = (TokenStream::new(), Vec::new());
        if let Some(parameter) = function.candidate() {
            let (candidate, argument) = (local("candidate"), local_at("chosen", parameter.span));
            let value = if parameter.taking == Taking::Copied {
                quote!(*#candidate)
            } else {
                quote!(#candidate)
            };
            bindings.extend(quote!(let #argument = #value;));
            arguments.push(argument);
        }
        if function.is_manual {
            arguments.push(local_at(
                "iterations",
                function.signature.parameters[arguments.len()].span,
            ));
        }
        for (at, parameter) in function.parameters().iter().enumerate() {
            let value = match (
                at == 0 && self.has_state(),
                function.taking(),
                parameter.taking,
            ) {
                (true, Taking::Shared, _) => quote!(&*#state),
                (true, Taking::Exclusive, _) => quote!(&mut *#state),
                (true, ..) => quote!(#state),
                (false, _, Taking::Copied) => quote!(::core::clone::Clone::clone(#input)),
                (false, ..) => quote!(#input),
            };
            let value = if hidden {
                quote!(::core::hint::black_box(#value))
            } else {
                value
            };
            let argument = local_at(["first", "second"][at], parameter.span);
            bindings.extend(quote!(let #argument = #value;));
            arguments.push(argument);
        }
        let (name, turbofish) = (&function.signature.name, &self.instance.arguments);
        quote_spanned!(located(name.span())=> { #bindings #name #turbofish (#(#arguments),*) })
    }

    /// The call, finished on the spot even if the function is async.
    pub fn finished(&self, call: TokenStream) -> TokenStream {
        let library = library();
        if self.function.signature.is_async {
            quote!(#library::block_on(#call))
        } else {
            call
        }
    }

    /// The closures that make and reset a state.
    fn state(&self) -> (TokenStream, TokenStream) {
        match (&self.function.fixture, self.function.parameters().first()) {
            (Some(path), _) => (fixture::maker(path), fixture::resetter(path)),
            (None, Some(first)) if self.has_state() => {
                let (library, input) = (library_at(first.span), local_at("input", first.span));
                (
                    quote_spanned!(located(first.span)=> |#input| #library::fresh_copy(#input)),
                    quote!(|_, _| ()),
                )
            }
            (None, _) => (quote!(|_| ()), quote!(|_, _| ())),
        }
    }

    /// What `fold` starts from, does with each output, and ends with.
    fn fold(&self) -> Result<Option<[TokenStream; 3]>> {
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
                    "write `fold = (initial, |so_far, output| …)`, and if need be a third that finishes",
                ));
            }
        };
        let finish = finish.map_or(Ok(quote!(::core::convert::identity)), |finish| {
            closure::of(finish, "fold", &["folded"])
        })?;
        Ok(Some([
            initial,
            closure::of(step, "fold", &["so_far", "output"])?,
            finish,
        ]))
    }

    /// The closure that is given each window.
    fn timed(&self) -> Result<TokenStream> {
        let function = self.function;
        let (library, window, state, input, fold) = (
            library(),
            local("window"),
            local("state"),
            local("input"),
            local("fold"),
        );
        let unused = quote!(let _ = (&#state, &#input););
        if function.part == Part::Oracle {
            return Ok(quote!(|_| false));
        }
        if function.is_manual {
            let (iterations, take, call) = (
                local("iterations"),
                self.take_state(),
                self.finished(self.call(true)),
            );
            return Ok(
                quote!(|#window| #window.manual(|#iterations, #state, #input| { #take #unused #call })),
            );
        }

        let is_async = function.signature.is_async;
        let mut output = self.call(true);
        if is_async {
            output = quote!((#output).await);
        }
        if function.signature.reports_outcome {
            output = quote!(#library::settle(#output));
        }
        let folding = self.fold()?;
        if let Some([_, step, _]) = &folding {
            output = quote!(#fold.add(#output, #step));
        }
        let (kept, discarded) = (
            quote!({ #unused #output }),
            quote!({ #unused let _ = ::core::hint::black_box(#output); }),
        );
        let (make, reset) = self.state();
        let plain = match (function.taking(), is_async) {
            (Taking::Exclusive, false) => quote!(#window.exclusive(|#state, #input| #kept)),
            (Taking::Owned, false) => quote!(#window.owned(|#state, #input| #kept)),
            (_, false) => {
                quote!(<<__MareMarkCase as #library::CaseKey>::Calling>::shared(#window, |#state, #input| #kept))
            }
            (Taking::Exclusive, true) => {
                quote!(#window.exclusive_async(|#state, #input| async move #kept))
            }
            (Taking::Owned, true) => quote!(#window.owned_async(|#state, #input| async move #kept)),
            (_, true) => quote!(#window.shared_async(|#state, #input| async move #kept)),
        };
        let other = match (function.taking(), is_async) {
            _ if function.fixture.is_none() => None,
            (Taking::Owned, false) => Some(quote!(#window.remade(#make, |#state, #input| #kept))),
            (_, false) => {
                Some(quote!(#window.discarding(#make, #reset, |#state, #input| #discarded)))
            }
            (Taking::Exclusive, true) => {
                Some(quote!(#window.discarding_async(async |#state, #input| #discarded)))
            }
            (_, true) => None,
        };
        let run = other.map_or(
            plain.clone(),
            |other| quote!(if #window.is_plain() { #plain } else { #other }),
        );
        let (folded, keeps) = (local("folded"), local("keeps"));
        Ok(match folding {
            None => quote!(|#window| #run),
            Some([initial, _, finish]) => quote!(|#window| {
                let #folded = #library::Fold::new(#initial);
                let #keeps = { let #fold = &#folded; #run };
                #folded.finish(#finish);
                #keeps
            }),
        })
    }

    /// Turns the local `state` from a `Held` into what the function takes.
    fn take_state(&self) -> TokenStream {
        let state = local("state");
        if self.function.taking() == Taking::Owned {
            quote!(let #state = #state.take();)
        } else {
            quote!(let #state = #state.borrow();)
        }
    }

    /// The result as the case sees it, from the locals `output` and `state`.
    pub fn result(&self, subject: Subject) -> Result<TokenStream> {
        let (library, output, state) = (library(), local("output"), local("state"));
        let Some(map) = self.function.map else {
            return Ok(if subject == Subject::Argument {
                quote!(*#state)
            } else {
                quote!(#output)
            });
        };
        let map = closure::of(map, "map", &["result"])?;
        Ok(
            match self
                .function
                .parameters()
                .first()
                .filter(|_| subject == Subject::Argument)
            {
                Some(first) if is_opaque(&first.referent) => {
                    quote!(#library::apply(&*#state, #map))
                }
                Some(Parameter { referent, .. }) => {
                    quote!(#library::apply::<&#referent, _>(&*#state, #map))
                }
                None => quote!(#library::apply(#output, #map)),
            },
        )
    }

    /// The closure that makes one call and lends out its result.
    fn lend(&self, subject: Subject) -> Result<TokenStream> {
        let function = self.function;
        let (library, state, input, give, output) = (
            library(),
            local("state"),
            local("input"),
            local("give"),
            local("output"),
        );
        let (take, call, iterations) = (
            self.take_state(),
            self.finished(self.call(false)),
            local("iterations"),
        );
        let nothing = quote!(#give.lend(::core::option::Option::None));
        let lend = if let Subject::Unchecked(_) = subject {
            nothing.clone()
        } else {
            let span = function
                .map
                .map_or(function.signature.result_span, syn::spanned::Spanned::span);
            let (library, result, viewed) = (
                library_at(span),
                self.result(subject)?,
                local_at("result", span),
            );
            let view = quote_spanned!(located(span)=> #library::ResultOf::as_result(#viewed));
            quote!({ let #viewed = &#result; #give.lend(#view) })
        };
        let mut rest =
            quote!({ #give.note_err(#library::Probe::of(&#output).is_err(&#output)); #lend });
        if function.signature.reports_outcome {
            rest = quote!(match #give.unwrap(#output) { ::core::option::Option::Some(#output) => #rest, _ => #nothing });
        }
        Ok(quote!(|#state, #input, mut #give| {
            #take
            let #iterations = 1u64;
            let _ = (&#state, &#input, #iterations);
            let #output = #call;
            #rest;
        }))
    }

    fn name(&self) -> Result<TokenStream> {
        let function = self.function;
        let given = function.options.expression("name")?;
        let name = given.map_or_else(
            || quote::ToTokens::into_token_stream(name_of(&function.signature.name)),
            |name| quote!(#name),
        );
        let stands_alone = function.part == Part::First
            && function.options.name("id").is_none()
            && given.is_none();
        Ok(match &self.instance.text {
            None => name,
            Some(arguments) if stands_alone => quote!(#arguments),
            Some(arguments) => quote!(::std::format!("{}<{}>", #name, #arguments)),
        })
    }

    /// The statements that apply the function's own options to the local `member`.
    fn settings(&self, subject: Subject) -> Result<TokenStream> {
        let (function, options) = (self.function, self.function.options);
        let (library, member, scale) = (library(), local("member"), local("scale"));
        let mut settings = Vec::new();
        settings.extend(
            options
                .expression("version")?
                .map(|version| quote!(version(#version))),
        );
        let is_marked = function
            .item
            .attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("ignore"));
        settings.extend(
            options
                .flag("ignore")?
                .unwrap_or(is_marked)
                .then(|| quote!(ignore())),
        );
        settings.extend(
            options
                .flag("latency")?
                .map(|latency| quote!(latency(#latency))),
        );
        settings.extend(
            options
                .expression("runtime")?
                .map(|runtime| quote!(runtime(|| #runtime))),
        );
        settings.extend(function.signature.is_async.then(|| quote!(asynchronous())));
        settings.extend(function.is_manual.then(|| quote!(manual())));
        if let Some(when) = options.expression("when")? {
            let when = closure::of_one(when, "when", "scale", Passing::Copy)?;
            settings.push(quote!(when(#scale, #when)));
        }
        if let Some(hook) = options.expression("synchronize")? {
            let hook = closure::of(hook, "synchronize", &[])?;
            settings.push(quote!(synchronize(#hook)));
        }
        if let Subject::Unchecked(reason) = subject {
            settings.push(quote!(unchecked(#reason)));
        }
        let fixture = function
            .fixture
            .as_ref()
            .map(|path| quote!(#library::use_fixture(&mut #member, &#path);));
        Ok(quote!(#(#member.#settings;)* #fixture))
    }

    fn member(&self) -> Result<TokenStream> {
        let function = self.function;
        let (library, member, scale, witness, binding) = (
            library(),
            local("member"),
            local("scale"),
            local("witness"),
            local("binding"),
        );
        let access = match function.taking() {
            Taking::Exclusive => quote!(Exclusive),
            Taking::Owned => quote!(Owned),
            Taking::Shared | Taking::Copied => quote!(Shared),
        };
        let subject = function.subject()?;
        let (aliases, types, name, location) = (
            &self.instance.aliases,
            types(function),
            self.name()?,
            location(&function.signature.name),
        );
        let ((make, reset), timed, lend, settings) = (
            self.state(),
            self.timed()?,
            self.lend(subject)?,
            self.settings(subject)?,
        );
        let candidate = function.candidate().map(|parameter| {
            let (candidate, taken) = (local("candidate"), with_static(&parameter.referent));
            quote!(let #candidate = #binding.candidate::<#taken>();)
        });
        let capture = candidate.as_ref().map(|_| quote!(move));
        Ok(quote!({
            #aliases
            let (#scale, #witness) = #types;
            let mut #member = #library::Member::<__MareMarkFamily>::new(#name, #location, #witness, #library::Access::#access, move |#binding| {
                #candidate
                #library::bind::<_, _, __MareMarkFamily>(#witness, #binding, #make, #reset, #capture #timed, #capture #lend)
            });
            let _ = (#scale, &mut #member);
            #settings
            #member
        }))
    }
}
