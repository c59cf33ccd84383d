//! The model of an annotated function: its signature and its options, checked against each other.

use super::instances::{self, Instance};
use crate::fixture;
use crate::options::Options;
use crate::outline::require_attribute;
use crate::signature::{Access, Parameter, Signature, is_opaque};
use crate::tokens::mentions;
use proc_macro2::TokenStream;
use syn::{Error, Expr, GenericParam, ItemFn, Path, Result};

/// The role of a function in its case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The implementation whose attribute describes the case.
    First,
    /// An implementation with `against`.
    Joining,
    Oracle,
}

/// The value that validation checks after a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckedValue {
    /// The value that the function returned.
    Returned,
    /// The function's `&mut` argument.
    Argument,
    /// Nothing is checked, for this reason.
    Unchecked(&'static str),
}

/// A function with `#[case]` or `#[oracle]`.
pub struct Function<'f> {
    pub options: &'f Options,
    pub item: &'f ItemFn,
    pub signature: Signature,
    pub role: Role,
    /// The instantiations to benchmark. A function that is not generic has one.
    pub instances: Vec<Instance>,
    pub fixture: Option<Path>,
    pub map: Option<&'f Expr>,
    pub is_manual: bool,
}

impl<'f> Function<'f> {
    /// Reads a function, and fails if its options and its signature do not fit together.
    pub fn read(options: &'f Options, item: &'f ItemFn, role: Role) -> Result<Self> {
        let generics = &item.sig.generics;
        if role == Role::Oracle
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
            instances: instances::list(options, generics)?,
            fixture: options.path("fixture")?,
            map: options.expression("map")?,
            is_manual: options.flag("manual")? == Some(true),
            options,
            item,
            role,
        };
        if let Some(path) = &function.fixture {
            let attribute = ("fixture", fixture::EXAMPLE);
            require_attribute(&item.sig.ident, ("fixture", path), attribute)?;
        }
        function.check_parameters()?;
        function.check_options()?;
        Ok(function)
    }

    fn check_parameters(&self) -> Result<()> {
        let name = self.signature.name.span();
        if self.is_tuned() {
            for option in ["types", "consts", "latency"] {
                self.options.reject(
                    option,
                    &format!("`{option}` does not go with `candidates`; remove one of them"),
                )?;
            }
            let candidate = self.candidate();
            if !candidate.is_some_and(|it| {
                matches!(it.access, Access::Shared | Access::Copied) && !is_opaque(&it.ty)
            }) {
                return Err(Error::new(
                    candidate.map_or(name, |candidate| candidate.span),
                    "with `candidates`, the function's first parameter is a reference to a \
                     candidate, such as `size: &usize`",
                ));
            }
        }
        if self.is_manual
            && (self.signature.parameters.len() <= usize::from(self.is_tuned())
                || self.signature.returned.is_none())
        {
            return Err(Error::new(
                name,
                "a `manual` function takes `iterations: u64` first, \
                 and returns the `Duration` it measured",
            ));
        }
        match (self.fixture.is_some(), self.parameters()) {
            (false, [_, extra, ..]) => Err(Error::new(
                extra.span,
                "a benchmark takes one input; combine the parameters in a tuple or a struct, or \
                 make the first one with `fixture = …`",
            )),
            (true, []) => Err(Error::new(
                name,
                "this function has a `fixture`; add a first parameter for the value that the \
                 fixture returns",
            )),
            (true, [_, _, extra, ..]) => Err(Error::new(
                extra.span,
                "a benchmark takes only the value that its fixture returns, and then the input; \
                 remove this parameter",
            )),
            (true, [_, input]) if !matches!(input.access, Access::Shared | Access::Copied) => {
                Err(Error::new(
                    input.span,
                    "with a `fixture`, the second parameter is the input; take it by `&`",
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_options(&self) -> Result<()> {
        let options = self.options;
        if self.is_manual {
            for option in ["map", "fold", "check", "compare", "steps"] {
                options.reject(
                    option,
                    &format!(
                        "a `manual` function returns only a time, \
                         so `{option}` has nothing to work on; remove it"
                    ),
                )?;
            }
        }
        if options.flag("unchecked")? == Some(true) {
            options.reject(
                "map",
                "`map` converts a result so that it can be checked, and `unchecked` turns that \
                 check off; remove `map` or `unchecked`",
            )?;
        }
        if self.raw_result().is_none() {
            let message = "the function has no result: return one, or take the input by `&mut`";
            options.reject("map", message)?;
            if self.role == Role::Oracle {
                return Err(Error::new(self.signature.result_span, message));
            }
        }
        Ok(())
    }

    fn is_tuned(&self) -> bool {
        self.options.has("candidates")
    }

    /// Returns the parameter that takes a candidate, if the function is tuned. It is the first one.
    pub fn candidate(&self) -> Option<&Parameter> {
        self.signature
            .parameters
            .first()
            .filter(|_| self.is_tuned())
    }

    /// Returns the parameters for the state and the input. They follow any candidate, and the
    /// iteration count of a `manual` function.
    pub fn parameters(&self) -> &[Parameter] {
        self.signature
            .parameters
            .get(usize::from(self.is_tuned()) + usize::from(self.is_manual)..)
            .unwrap_or_default()
    }

    /// Returns the parameter that takes the input itself, or a copy of it.
    pub fn input(&self) -> Option<&Parameter> {
        self.parameters().get(usize::from(self.fixture.is_some()))
    }

    /// Returns how the function takes its state, which is never `Copied`. Without a fixture, a
    /// function that cannot share the input gets a copy of the input as its state.
    pub fn state_access(&self) -> Access {
        match self.parameters().first().map(|parameter| parameter.access) {
            Some(Access::Copied) if self.fixture.is_some() => Access::Owned,
            None | Some(Access::Copied) => Access::Shared,
            Some(access) => access,
        }
    }

    /// Returns the result that the signature implies, and its type, before `map` or `unchecked`
    /// apply. That is the returned value or, if there is none, the `&mut` argument.
    pub fn raw_result(&self) -> Option<(CheckedValue, &TokenStream)> {
        match (&self.signature.returned, self.parameters().first()) {
            _ if self.is_manual => None,
            (Some(returned), _) => Some((CheckedValue::Returned, returned)),
            (None, Some(first)) if first.access == Access::Exclusive => {
                Some((CheckedValue::Argument, &first.referent))
            }
            (None, _) => None,
        }
    }

    /// Whether a type mentions one of the function's type or const parameters.
    pub fn is_generic(&self, ty: &TokenStream) -> bool {
        let generics = &self.item.sig.generics;
        mentions(ty, &|word| {
            generics.type_params().any(|t| t.ident == *word)
                || generics.const_params().any(|c| c.ident == *word)
        })
    }

    /// Whether this function's attribute has `check` or `compare`, which need its result.
    pub fn has_check_or_compare(&self) -> bool {
        self.options.has("check") || self.options.has("compare")
    }

    /// Returns the `&mut` parameter, if `checked` says that its argument is what is checked.
    pub fn checked_parameter(&self, checked: CheckedValue) -> Option<&Parameter> {
        let first = self.parameters().first();
        first.filter(|_| checked == CheckedValue::Argument)
    }

    /// Returns the value that is checked, or the reason why none is.
    pub fn checked_value(&self) -> Result<CheckedValue> {
        Ok(match self.raw_result() {
            _ if self.options.flag("unchecked")? == Some(true) => {
                CheckedValue::Unchecked("it is marked `unchecked`")
            }
            None if self.is_manual => {
                CheckedValue::Unchecked("a `manual` function returns only a time")
            }
            None => CheckedValue::Unchecked("it has no result"),
            Some((checked, _)) if self.map.is_some() => checked,
            Some((_, ty)) if self.is_generic(ty) => CheckedValue::Unchecked(
                "its result's type depends on `types` or `consts`; add `map`",
            ),
            Some((_, ty)) if is_opaque(ty) && !self.has_check_or_compare() => {
                CheckedValue::Unchecked(
                    "its result is an `impl Trait`, which cannot be compared; add `map`",
                )
            }
            Some((CheckedValue::Argument, ty)) if mentions(ty, &|word| word == "dyn") => {
                CheckedValue::Unchecked("its result is a trait object; add `map`")
            }
            Some((checked, _)) => checked,
        })
    }
}
