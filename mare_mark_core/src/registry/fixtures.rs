//! The registry of functions with `#[fixture]`, in which a case looks up its fixture's options.

use crate::fixture::Declaration;
use crate::model::{Identity, SetupFrequency, SetupTiming};
use crate::runner::payload::ResultFamily;
use crate::runner::spec::{FunctionInfo, FunctionSpec};
use std::any::{TypeId, type_name, type_name_of_val};

/// What `#[fixture]` registers for one function.
pub struct FixtureEntry {
    /// How to recognise the function.
    pub fixture_type: FixtureType,
    /// The function's name.
    pub function: &'static str,
    /// Returns its options. They are code and not data, so that the comparison of builds sees an edit to
    /// them in just the benchmarks that use the fixture.
    pub options: fn() -> FixtureOptions,
}

/// How a fixture is recognised from the type of its function.
pub enum FixtureType {
    /// The function has one type, whose id this returns.
    Single(fn() -> TypeId),
    /// The function is generic, and each of its instances has another id. This returns the name of a
    /// type that the attribute declares beside the function.
    Generic(fn() -> &'static str),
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

/// Gives `function` the options of its fixture, which is the function item `_fixture`. The case calls
/// that function `name`.
pub fn use_fixture<F: ResultFamily, Fixture: 'static>(
    function: &mut FunctionSpec<F>,
    _fixture: &Fixture,
    name: &str,
) {
    let (id, type_name) = (TypeId::of::<Fixture>(), type_name::<Fixture>());
    use_fixture_with_type(&mut function.info, id, type_name, name);
}

fn use_fixture_with_type(function: &mut FunctionInfo, id: TypeId, type_name: &str, name: &str) {
    let mut entries = Vec::new();
    for entry in inventory::iter::<FixtureEntry> {
        entries.push(entry);
    }
    let path = type_names_are_paths().then_some(type_name);
    let entry = match find(&entries, id, path, name) {
        Ok(entry) => entry,
        Err(problem) => return function.problems.push(format!("`{name}` {problem}")),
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

/// Finds the fixture whose function has the type `id`, or else the generic one that the case calls
/// `name`. The function's `path`, if it is known, sees through `use … as` and tells namesakes apart.
fn find<'e>(
    entries: &[&'e FixtureEntry],
    id: TypeId,
    path: Option<&str>,
    name: &str,
) -> Result<&'e FixtureEntry, &'static str> {
    let (mut generic, mut count) = (None, 0);
    for &entry in entries {
        let is_match = match (&entry.fixture_type, path) {
            (FixtureType::Single(own_id), _) if own_id() == id => return Ok(entry),
            (FixtureType::Single(_), _) => false,
            (FixtureType::Generic(sibling), Some(path)) => {
                split_scope_and_name(path) == (split_scope_and_name(sibling()).0, entry.function)
            }
            (FixtureType::Generic(_), None) => entry.function == name,
        };
        if is_match {
            (generic, count) = (Some(entry), count + 1);
        }
    }
    if count > 1 {
        return Err("is the name of several generic fixtures; give each a name of its own");
    }
    generic.ok_or("is not a fixture; put `#[mare_mark::fixture(id = \"…\", version = 1)]` on it")
}

/// Returns whether this compiler names a generic function's type by its path. Rust does not promise that.
fn type_names_are_paths() -> bool {
    let known = type_name_of_val(&example::<u8>);
    split_scope_and_name(known) == (module_path!(), "example")
}

/// A generic function whose path is known.
fn example<T>(_: T) {}

/// Splits a type name such as `a::b::f<u8>` into its scope, `a::b`, and its name, `f`.
fn split_scope_and_name(type_name: &str) -> (&str, &str) {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit_once("::").unwrap_or(("", path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixtures_are_found_whatever_form_the_names_of_types_have() {
        let entry = |function, fixture_type| FixtureEntry {
            fixture_type,
            function,
            options: || unreachable!(),
        };
        let entries = [
            entry("single", FixtureType::Single(TypeId::of::<u8>)),
            entry("generic", FixtureType::Generic(|| "?")),
            entry("twin", FixtureType::Generic(|| "a::Sibling")),
            entry("twin", FixtureType::Generic(|| "b::Sibling")),
        ];
        let position = |id, path, name| {
            let found = find(&entries.each_ref(), id, path, name)?;
            Ok::<_, &str>(
                entries
                    .iter()
                    .position(|it| std::ptr::eq(it, found))
                    .unwrap(),
            )
        };
        let (single, other) = (TypeId::of::<u8>(), TypeId::of::<()>());
        assert_eq!(position(single, None, "renamed"), Ok(0));
        assert_eq!(position(other, None, "generic"), Ok(1));
        assert_eq!(position(other, Some("b::twin<u8>"), "renamed"), Ok(3));
        assert!(
            position(other, None, "twin")
                .unwrap_err()
                .contains("several")
        );
        assert!(
            position(other, None, "single")
                .unwrap_err()
                .contains("not a fixture")
        );
    }
}
