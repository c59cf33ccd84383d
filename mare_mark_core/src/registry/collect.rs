//! Groups the functions that the attributes registered into cases, in source order.

use super::functions::{FunctionEntry, FunctionKind, RegisteredCase};
use crate::model::CompactSort;
use crate::runner::spec::BenchSpec;

/// Returns the annotated cases of the crate `suite` and of any library that it links. The cases in
/// the crate's root file, `main_file`, come first.
///
/// With `wanted`, only the cases with those sorted ids are kept. If that is a single case, the scales of
/// the others are not evaluated.
pub(crate) fn registered(suite: &str, main_file: &str, wanted: Option<&[String]>) -> BenchSpec {
    let only = match wanted {
        Some([id]) => Some(id.as_str()),
        _ => None,
    };
    // Every worker does this, so it passes over the other cases as cheaply as it can.
    let (mut firsts, mut others) = (Vec::new(), Vec::new());
    for entry in inventory::iter::<FunctionEntry> {
        match (&entry.kind, only) {
            (FunctionKind::First { id, function, .. }, Some(only))
                if !only.contains(id.unwrap_or(function)) => {}
            (FunctionKind::First { .. }, _) => firsts.push(entry),
            _ => others.push(entry),
        }
    }
    if only.is_some() {
        others.retain(|other| {
            firsts
                .iter()
                .any(|first| (first.case_tag)() == (other.case_tag)())
        });
    }
    firsts.compact_sort_by_key(|entry| source_order(entry, main_file));
    others.compact_sort_by_key(|entry| ((entry.case_tag)(), source_order(entry, main_file)));

    let mut spec = BenchSpec::new(suite);
    spec.only = wanted.map(<[String]>::to_vec);
    for first in firsts {
        let FunctionKind::First {
            id: explicit_id,
            function,
            build,
        } = first.kind
        else {
            continue;
        };
        let id =
            explicit_id.map_or_else(|| default_id(suite, first.module, function), str::to_owned);
        if only.is_some_and(|only| !is_variant_of(only, &id)) {
            continue;
        }
        let mut case = RegisteredCase {
            id,
            has_explicit_id: explicit_id.is_some(),
            entries: vec![first],
        };
        let tag = (first.case_tag)();
        let start = others.partition_point(|other| (other.case_tag)() < tag);
        let end = others.partition_point(|other| (other.case_tag)() <= tag);
        case.entries.extend_from_slice(&others[start..end]);
        for variant in build(case) {
            spec.push(variant);
        }
    }
    spec
}

/// Returns whether any function of the crate called `name` is registered in this executable.
pub(crate) fn is_linked(name: &str) -> bool {
    let mut entries = inventory::iter::<FunctionEntry>();
    entries.any(|entry| entry.module.split("::").next() == Some(name))
}

/// Returns a key that sorts functions as they are in the source, with those of `main_file` first.
fn source_order(entry: &FunctionEntry, main_file: &str) -> impl Ord + use<> {
    // Functions that one macro call defines share a line, and the linker's order is arbitrary, so
    // their names break the tie.
    let name = match entry.kind {
        FunctionKind::First { id, function, .. } => (id, entry.module, function),
        _ => (None, "", ""),
    };
    (entry.location.file != main_file, entry.location, name)
}

/// Returns the id of a case that has no `id` option. It is the path of the case's function, without
/// the name of the crate if that is the suite.
fn default_id(suite: &str, module: &str, function: &str) -> String {
    let path = format!("{}::{function}", module.replace("r#", ""));
    match path.split_once("::") {
        Some((crate_name, rest)) if crate_name == suite => rest.to_owned(),
        _ => path,
    }
}

/// Whether `variant` is `id` itself, or `id` with a suffix for a generator or a thread count.
fn is_variant_of(variant: &str, id: &str) -> bool {
    variant
        .strip_prefix(id)
        .is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('@'))
}
