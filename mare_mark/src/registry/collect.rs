//! Gathering what the attributes registered into cases, in source order.

use super::Described;
use crate::fixture::Declaration;
use crate::model::{CompactSort, Identity, SetupFrequency, SetupTiming, SourceLocation};
use crate::runner::payload::Families;
use crate::runner::spec::{BenchSpec, CaseSpec, Member, MemberInfo};
use std::any::{Any, TypeId};

/// One function with `#[case]` or `#[oracle]`.
pub struct Registration {
    /// Where it is.
    pub location: SourceLocation,
    /// The tag of its case.
    pub case: fn() -> TypeId,
    /// Its instantiations, as a `Vec<Member<F>>` of its case's family.
    pub members: fn() -> Box<dyn Any>,
    /// Its part in the case.
    pub kind: Kind,
}

/// A function's part in its case.
pub enum Kind {
    /// The first function, which describes the case.
    First {
        /// The case's `id`.
        id: Option<&'static str>,
        /// The function's module.
        module: &'static str,
        /// The function's name.
        function: &'static str,
        /// Makes the case: one for each generator and thread count.
        build: fn(Assembly) -> Vec<CaseSpec>,
    },
    /// Another implementation.
    Joining,
    /// The reference.
    Oracle,
}

/// One function with `#[fixture]`.
pub struct FixtureEntry {
    /// The name of a type that is declared beside the function, and so has its scope.
    pub neighbour: fn() -> &'static str,
    /// The function's name.
    pub function: &'static str,
    /// Its id and version.
    pub identity: fn() -> (String, String),
    /// Its `setup`.
    pub frequency: Option<SetupFrequency>,
    /// Its `timing`.
    pub timing: SetupTiming,
    /// Whether it has a parameter.
    pub takes_input: bool,
    /// Whether it has `reset`.
    pub resets: bool,
    /// Whether it is an `async fn`.
    pub is_async: bool,
}

inventory::collect!(Registration);
inventory::collect!(FixtureEntry);

/// The scope and the name of an item, from its type's name.
fn split_path(type_name: &str) -> (&str, &str) {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit_once("::").unwrap_or(("", path))
}

/// Gives a member the declaration of the fixture whose function item has the type called `type_name`.
///
/// It goes by name, as each instantiation of a generic function has a `TypeId` of its own.
pub(super) fn declaration(member: &mut MemberInfo, type_name: &str) {
    let (scope, function) = split_path(type_name);
    let is_it = |entry: &&FixtureEntry| {
        entry.function == function && split_path((entry.neighbour)()).0 == scope
    };
    let Some(entry) = inventory::iter::<FixtureEntry>().find(is_it) else {
        let advice = "put `#[mare_mark::fixture(id = \"…\", version = 1)]` on it";
        return member
            .faults
            .push(format!("`{function}` is not a fixture; {advice}"));
    };
    let (id, version) = (entry.identity)();
    let &FixtureEntry {
        frequency,
        timing,
        takes_input,
        resets,
        is_async,
        ..
    } = entry;
    member.fixture = Some(Declaration {
        identity: Identity { id, version },
        frequency,
        timing,
        takes_input,
        resets,
    });
    member.is_async |= is_async;
}

/// The functions of one case, for its first function to put together.
pub struct Assembly {
    /// The case's id.
    pub id: String,
    named: bool,
    /// The first function, then the others in source order.
    functions: Vec<&'static Registration>,
}

impl Assembly {
    /// The implementations and the oracles.
    pub fn members<F: Families>(&self) -> (Vec<Member<F>>, Vec<Member<F>>) {
        let (mut implementations, mut oracles) = (Vec::new(), Vec::new());
        for function in &self.functions {
            let members = (function.members)()
                .downcast::<Vec<Member<F>>>()
                .expect("one key has one family");
            if matches!(function.kind, Kind::Oracle) {
                &mut oracles
            } else {
                &mut implementations
            }
            .extend(*members);
        }
        (implementations, oracles)
    }

    /// `case` once for each generator, if it has any, and each thread count, if it has any. Only a `listed`
    /// generator adds to the id.
    pub fn vary(
        self,
        mut case: CaseSpec,
        (generators, listed): (Vec<Described>, bool),
        threads: Option<Vec<usize>>,
    ) -> Vec<CaseSpec> {
        case.named = self.named;
        if threads.as_ref().is_some_and(Vec::is_empty) {
            case.faults
                .push("its list of `threads` is empty".to_owned());
        }
        if case.scales.is_none() && generators.iter().any(|generator| generator.reads_scale) {
            case.faults.push(
                "its generator reads the scale, and it has none; add `scales = […]`".to_owned(),
            );
        }
        let with_generator = |Described {
                                  source, is_async, ..
                              }| {
            let suffix = source
                .generator
                .as_ref()
                .filter(|_| listed)
                .map(|generator| format!("@{}", generator.id));
            CaseSpec {
                id: format!("{}{}", case.id, suffix.unwrap_or_default()),
                source,
                is_async,
                ..case.clone()
            }
        };
        let cases: Vec<CaseSpec> = if generators.is_empty() {
            vec![case]
        } else {
            generators.into_iter().map(with_generator).collect()
        };
        let Some(counts) = threads.filter(|counts| !counts.is_empty()) else {
            return cases;
        };
        let with_threads = |case: &CaseSpec, count: usize| CaseSpec {
            id: format!("{}@t{count}", case.id),
            threads: Some(count.try_into().unwrap_or(u32::MAX)),
            ..case.clone()
        };
        cases
            .iter()
            .flat_map(|case| counts.iter().map(move |&count| with_threads(case, count)))
            .collect()
    }
}

/// The annotated cases of the crate `suite`, whose root is `main_file`, and of any library that it links.
///
/// With `only`, cases that cannot have that id are left out, and their scales are not evaluated.
pub(crate) fn registered(suite: &str, main_file: &str, only: Option<&str>) -> BenchSpec {
    let mut all: Vec<&'static Registration> = inventory::iter::<Registration>().collect();
    // Functions that one macro call wrote share a line, and the linker's order is nobody's.
    let name = |function: &Registration| {
        if let Kind::First {
            id,
            module,
            function,
            ..
        } = function.kind
        {
            (id, module, function)
        } else {
            (None, "", "")
        }
    };
    all.compact_sort_by_key(|function| {
        (
            function.location.file != main_file,
            function.location,
            name(function),
        )
    });
    let mut spec = BenchSpec::new(suite);
    for &first in &all {
        let Kind::First {
            id,
            module,
            function,
            build,
        } = first.kind
        else {
            continue;
        };
        let default_id = || {
            let module = module.replace("r#", "");
            let outside = module
                .split("::")
                .enumerate()
                .filter(|&(at, name)| at > 0 || name != suite)
                .map(|(_, name)| name);
            outside.chain([function]).collect::<Vec<_>>().join("::")
        };
        let (named, id) = (id.is_some(), id.map_or_else(default_id, str::to_owned));
        if only.is_some_and(|only| {
            !only
                .strip_prefix(&id)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
        }) {
            continue;
        }
        let case = (first.case)();
        let others = all
            .iter()
            .copied()
            .filter(|other| !std::ptr::eq(*other, first) && (other.case)() == case);
        spec.cases.extend(build(Assembly {
            id,
            named,
            functions: [first].into_iter().chain(others).collect(),
        }));
    }
    spec
}
