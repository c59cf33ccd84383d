//! The registry of functions with `#[fixture]`, in which a case looks up its fixture's options.

use crate::fixture::Declaration;
use crate::model::{Identity, SetupFrequency, SetupTiming};
use crate::runner::payload::ResultFamily;
use crate::runner::spec::{FunctionInfo, FunctionSpec};

/// What `#[fixture]` registers for one function.
pub struct FixtureEntry {
    /// Returns the path of a type that the attribute declares beside the function. That path tells
    /// the function's scope.
    pub sibling_type: fn() -> &'static str,
    /// The function's name.
    pub function: &'static str,
    /// Returns its options. They are code and not data, so that the comparison of builds sees an edit to
    /// them in just the benchmarks that use the fixture.
    pub options: fn() -> FixtureOptions,
}

/// The options of one `#[fixture]`.
pub struct FixtureOptions {
    /// The `id` option.
    pub id: String,
    /// The `version` option.
    pub version: String,
    /// The `setup` option.
    pub frequency: Option<SetupFrequency>,
    /// The `timing` option.
    pub timing: SetupTiming,
    /// Whether the function has a parameter.
    pub takes_input: bool,
    /// Whether the fixture has the `reset` option.
    pub resets: bool,
    /// Whether the function is an `async fn`.
    pub is_async: bool,
}

inventory::collect!(FixtureEntry);

/// Gives `function` the options of its fixture, which is the function item `_fixture`.
pub fn use_fixture<F: ResultFamily, Fixture>(function: &mut FunctionSpec<F>, _fixture: &Fixture) {
    use_fixture_named(&mut function.info, std::any::type_name::<Fixture>());
}

/// Gives `function` the options of the fixture whose function item has the type named `type_name`.
///
/// The lookup is by name, because each instantiation of a generic fixture has its own `TypeId`.
fn use_fixture_named(function: &mut FunctionInfo, type_name: &str) {
    let (scope, name) = split_scope_and_name(type_name);
    let entry = inventory::iter::<FixtureEntry>().find(|entry| {
        entry.function == name && split_scope_and_name((entry.sibling_type)()).0 == scope
    });
    let Some(entry) = entry else {
        let advice = "put `#[mare_mark::fixture(id = \"…\", version = 1)]` on it";
        let problem = format!("`{name}` is not a fixture; {advice}");
        function.problems.push(problem);
        return;
    };
    let options = (entry.options)();
    function.fixture = Some(Declaration {
        identity: Identity {
            id: options.id,
            version: options.version,
        },
        frequency: options.frequency,
        timing: options.timing,
        takes_input: options.takes_input,
        resets: options.resets,
    });
    function.needs_runtime |= options.is_async;
}

/// Splits a type name such as `a::b::f<u8>` into its scope, `a::b`, and its name, `f`.
fn split_scope_and_name(type_name: &str) -> (&str, &str) {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit_once("::").unwrap_or(("", path))
}
