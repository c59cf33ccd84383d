//! A function of a case, with its options checked against its signature.

use super::instances::{self, Instance};
use crate::options::Options;
use crate::signature::{Parameter, Signature, Taking, is_opaque};
use crate::tokens::mentions;
use proc_macro2::TokenStream;
use syn::{Error, Expr, GenericParam, ItemFn, Path, Result};

/// A function's part in its case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    First,
    Joining,
    Oracle,
}

/// What of a call is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Returned,
    /// Its `&mut` argument.
    Argument,
    /// Nothing, for this reason.
    Unchecked(&'static str),
}

pub struct Function<'f> {
    pub options: &'f Options,
    pub item: &'f ItemFn,
    pub signature: Signature,
    pub part: Part,
    pub instances: Vec<Instance>,
    pub fixture: Option<Path>,
    pub map: Option<&'f Expr>,
    pub is_manual: bool,
}

impl<'f> Function<'f> {
    pub fn read(options: &'f Options, item: &'f ItemFn, part: Part) -> Result<Self> {
        let generics = &item.sig.generics;
        if part == Part::Oracle
            && generics
                .params
                .iter()
                .any(|parameter| !matches!(parameter, GenericParam::Lifetime(_)))
        {
            return Err(Error::new_spanned(
                generics,
                "an oracle cannot be generic; write it for one type",
            ));
        }
        let function = Self {
            signature: Signature::read(item)?,
            instances: instances::all(options, generics)?,
            fixture: options.path("fixture")?,
            map: options.expression("map")?,
            is_manual: options.flag("manual")? == Some(true),
            options,
            item,
            part,
        };
        function.check_parameters()?;
        function.check_options()?;
        Ok(function)
    }

    fn check_parameters(&self) -> Result<()> {
        let name = self.signature.name.span();
        if self.is_tuned() {
            for option in ["types", "consts", "latency"] {
                self.options.refuse(
                    option,
                    &format!("`{option}` does not go with `candidates`; remove one of them"),
                )?;
            }
            let candidate = self.candidate();
            if !candidate.is_some_and(|it| {
                matches!(it.taking, Taking::Shared | Taking::Copied) && !is_opaque(&it.whole)
            }) {
                return Err(Error::new(
                    candidate.map_or(name, |candidate| candidate.span),
                    "with `candidates`, the function first takes a reference to one, such as `block: &usize`",
                ));
            }
        }
        if self.is_manual
            && (self.signature.parameters.len() <= usize::from(self.is_tuned())
                || self.signature.returned.is_none())
        {
            return Err(Error::new(
                name,
                "a `manual` function takes `iterations: u64` first, and returns the `Duration` it measured",
            ));
        }
        match (self.fixture.is_some(), self.parameters()) {
            (false, [_, extra, ..]) => Err(Error::new(
                extra.span,
                "a function takes one input; make it a tuple or a struct, or add a `fixture` for state",
            )),
            (true, []) => Err(Error::new(
                name,
                "this function has a `fixture`, so it takes that state as its first parameter",
            )),
            (true, [_, _, extra, ..]) => Err(Error::new(
                extra.span,
                "a function takes its fixture's state and the input, and no more",
            )),
            (true, [_, input]) if !matches!(input.taking, Taking::Shared | Taking::Copied) => {
                Err(Error::new(
                    input.span,
                    "beside a fixture's state, take the input by `&`",
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_options(&self) -> Result<()> {
        let options = self.options;
        if self.is_manual {
            for option in ["map", "fold", "check", "compare", "steps"] {
                options.refuse(
                    option,
                    &format!(
                        "a `manual` function returns only a time, so `{option}` has nothing to work on; remove it"
                    ),
                )?;
            }
        }
        if options.flag("unchecked")? == Some(true) {
            options.refuse(
                "map",
                "an `unchecked` function's result is not looked at; remove `map` or `unchecked`",
            )?;
        }
        if self.natural_subject().is_none() {
            let message = "the function has no result: return one, or take the input by `&mut`";
            options.refuse("map", message)?;
            if self.part == Part::Oracle {
                return Err(Error::new(self.signature.result_span, message));
            }
        }
        Ok(())
    }

    fn is_tuned(&self) -> bool {
        self.options.name("candidates").is_some()
    }

    /// The parameter that takes a candidate. It comes before all others.
    pub fn candidate(&self) -> Option<&Parameter> {
        self.signature
            .parameters
            .first()
            .filter(|_| self.is_tuned())
    }

    /// Its parameters after any candidate and iteration count.
    pub fn parameters(&self) -> &[Parameter] {
        self.signature
            .parameters
            .get(usize::from(self.is_tuned()) + usize::from(self.is_manual)..)
            .unwrap_or_default()
    }

    /// The parameter that takes the input itself, or a copy of it.
    pub fn input(&self) -> Option<&Parameter> {
        self.parameters().get(usize::from(self.fixture.is_some()))
    }

    /// How it takes its state, which is a copy of the input if it has no fixture and cannot share the input.
    pub fn taking(&self) -> Taking {
        match self.parameters().first().map(|parameter| parameter.taking) {
            Some(Taking::Copied) if self.fixture.is_some() => Taking::Owned,
            None | Some(Taking::Copied) => Taking::Shared,
            Some(taking) => taking,
        }
    }

    /// What would be checked if no option had a say, and its type.
    pub fn natural_subject(&self) -> Option<(Subject, &TokenStream)> {
        match (&self.signature.returned, self.parameters().first()) {
            _ if self.is_manual => None,
            (Some(returned), _) => Some((Subject::Returned, returned)),
            (None, Some(first)) if first.taking == Taking::Exclusive => {
                Some((Subject::Argument, &first.referent))
            }
            (None, _) => None,
        }
    }

    /// Whether a type differs from one instantiation to the next.
    pub fn is_generic(&self, ty: &TokenStream) -> bool {
        let generics = &self.item.sig.generics;
        mentions(ty, &|word| {
            generics.type_params().any(|t| t.ident == *word)
                || generics.const_params().any(|c| c.ident == *word)
        })
    }

    /// Whether the case's own `check` or `compare` is written for this function's result.
    pub fn is_judged(&self) -> bool {
        self.options
            .name("check")
            .or(self.options.name("compare"))
            .is_some()
    }

    pub fn subject(&self) -> Result<Subject> {
        Ok(match self.natural_subject() {
            _ if self.options.flag("unchecked")? == Some(true) => {
                Subject::Unchecked("it is marked `unchecked`")
            }
            None if self.is_manual => Subject::Unchecked("a `manual` function returns only a time"),
            None => Subject::Unchecked("it has no result"),
            Some((subject, _)) if self.map.is_some() => subject,
            Some((_, ty)) if self.is_generic(ty) => {
                Subject::Unchecked("its result's type depends on `types` or `consts`; add `map`")
            }
            Some((_, ty)) if is_opaque(ty) && !self.is_judged() => {
                Subject::Unchecked("its result's type has no name; add `map`")
            }
            Some((Subject::Argument, ty)) if mentions(ty, &|word| word == "dyn") => {
                Subject::Unchecked("its result is a trait object; add `map`")
            }
            Some((subject, _)) => subject,
        })
    }
}
