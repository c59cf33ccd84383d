//! A case with its types erased: what the builder and the attributes both produce.

use super::candidates::Candidates;
use super::member::Bind;
use super::source::typed;
use super::{Judge, Member, MemberInfo, Scale, Scales, Source};
use crate::model::{Overrides, SourceLocation};
use crate::runner::payload::{Binding, Families};
use crate::runner::worker::{Bench, Seat, Table};
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::rc::Rc;

type Amount = Rc<dyn Fn(&dyn Any) -> f64>;

/// Binds a case's functions to a pool.
pub(crate) trait Panel {
    /// Seats the members at the given indices; the oracle's comes after the implementations'.
    fn seat<'i>(&'i self, seats: Vec<(usize, Seat<'i>, Binding<'i>)>) -> Box<dyn Bench<'i> + 'i>;
}

struct TypedPanel<F: Families + ?Sized> {
    binds: Vec<Bind<F>>,
    judge: Judge<F>,
}

impl<F: Families + ?Sized> Panel for TypedPanel<F> {
    fn seat<'i>(&'i self, seats: Vec<(usize, Seat<'i>, Binding<'i>)>) -> Box<dyn Bench<'i> + 'i> {
        let mut table = Table::new(&self.judge);
        for (member, seat, binding) in seats {
            table.add(seat, (self.binds[member])(binding));
        }
        Box::new(table)
    }
}

/// One case, ready to be compiled into a plan.
#[derive(Clone)]
pub struct CaseSpec {
    pub(crate) id: String,
    /// Whether the user gave the id. Otherwise a lone implementation is left out of the benchmarks' names.
    pub(crate) named: bool,
    pub(crate) location: SourceLocation,
    pub(crate) source: Source,
    pub(crate) scales: Option<Vec<Scale>>,
    pub(crate) implementations: Vec<MemberInfo>,
    pub(crate) oracles: Vec<MemberInfo>,
    pub(crate) relations: Vec<String>,
    pub(crate) panel: Rc<dyn Panel>,
    pub(crate) bytes: Option<Amount>,
    pub(crate) elements: Option<Amount>,
    pub(crate) threads: Option<u32>,
    pub(crate) is_async: bool,
    pub(crate) faults: Vec<String>,
    pub(crate) overrides: Overrides,
    pub(crate) pool: Option<u32>,
    pub(crate) steps: u32,
    pub(crate) candidates: Option<Rc<Candidates>>,
}

impl CaseSpec {
    /// A case with every option at its default.
    pub fn new<S, F: Families + ?Sized>(
        id: impl Into<String>,
        location: SourceLocation,
        source: Source,
        scales: Scales<S>,
        (implementations, oracles): (Vec<Member<F>>, Vec<Member<F>>),
        judge: Judge<F>,
    ) -> Self {
        let infos = |members: &[Member<F>]| {
            members
                .iter()
                .map(|member| member.info.clone())
                .collect::<Vec<_>>()
        };
        let unnamed =
            "a scale has neither `Display` nor `Debug`; derive one, or name it with `labeled`";
        Self {
            id: id.into(),
            named: true,
            location,
            source,
            scales: scales.list,
            implementations: infos(&implementations),
            oracles: infos(&oracles),
            relations: judge
                .relations
                .iter()
                .map(|(name, _)| name.clone())
                .collect(),
            panel: Rc::new(TypedPanel {
                binds: implementations
                    .into_iter()
                    .chain(oracles)
                    .map(|member| member.bind)
                    .collect(),
                judge,
            }),
            bytes: None,
            elements: None,
            threads: None,
            is_async: false,
            faults: scales
                .unnamed
                .then(|| unnamed.to_owned())
                .into_iter()
                .collect(),
            overrides: Overrides::default(),
            pool: None,
            steps: 1,
            candidates: None,
        }
    }

    /// Sets how many bytes a call on an input processes.
    pub fn bytes<I: 'static>(
        &mut self,
        _input: PhantomData<I>,
        bytes: impl Fn(&I) -> f64 + 'static,
    ) {
        self.bytes = Some(Rc::new(move |input| bytes(typed(input))));
    }

    /// Sets how many elements a call on an input processes.
    pub fn elements<I: 'static>(
        &mut self,
        _input: PhantomData<I>,
        elements: impl Fn(&I) -> f64 + 'static,
    ) {
        self.elements = Some(Rc::new(move |input| elements(typed(input))));
    }

    /// Sets the budget in seconds.
    pub fn budget(&mut self, seconds: f64) {
        self.overrides.budget_secs = Some(seconds);
    }

    /// Sets the timeout in seconds.
    pub fn timeout(&mut self, seconds: f64) {
        self.overrides.timeout_secs = Some(seconds);
    }

    /// Sets the threshold in percent.
    pub fn threshold(&mut self, percent: f64) {
        self.overrides.threshold_pct = Some(percent);
    }

    /// Fixes the pool's size.
    pub fn pool(&mut self, datasets: usize) {
        self.pool = Some(u32::try_from(datasets).unwrap_or(u32::MAX));
    }

    /// Sets how many consecutive calls on one state are validated.
    pub fn steps(&mut self, steps: usize) {
        self.steps = u32::try_from(steps).unwrap_or(u32::MAX);
    }

    /// The implementation or, after them, the oracle at `index`.
    pub(crate) fn member(&self, index: usize) -> &MemberInfo {
        self.implementations
            .get(index)
            .unwrap_or_else(|| &self.oracles[index - self.implementations.len()])
    }

    /// Its scales; a case that declares none has one with no text.
    pub(crate) fn all_scales(&self) -> Vec<Scale> {
        self.scales.clone().unwrap_or_else(|| {
            // A generator that ignores its scale still has a context, whose type is `usize` unless it says otherwise.
            let value: Rc<dyn Any> = if self.source.scale_type.0 == TypeId::of::<usize>() {
                Rc::new(0usize)
            } else {
                Rc::new(())
            };
            vec![Scale {
                text: String::new(),
                value,
            }]
        })
    }
}
