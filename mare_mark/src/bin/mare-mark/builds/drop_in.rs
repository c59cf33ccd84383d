//! Puts `mare_mark_criterion` in Criterion's place, in a copy of a workspace.
//!
//! The copy's manifest gets a `[patch]` for each version of Criterion that its packages ask for. The
//! patch is a tiny crate with Criterion's name, which re-exports the drop-in. So it does not matter how
//! a manifest spells the dependency, and crates that extend Criterion get the drop-in too.

use super::cargo::{Cargo, items, text};
use super::file_tree::{FileTree, Source};
use super::manifest_sections::{filter_sections, quoted};
use mare_mark::__command::StoreError;
use std::collections::BTreeSet;
use std::path::Path;

/// The packages that the drop-in replaces.
const REPLACED: [&str; 2] = ["criterion", "codspeed-criterion-compat"];
/// What the patches follow in a manifest.
pub(super) const PATCH_COMMENT: &str = "\n# mare-mark has added the rest of this file.\n";
/// The features of Criterion that turn on something in the drop-in, each with the drop-in's.
const FEATURES: [(&str, &str); 10] = [
    ("async", "async"),
    ("async_futures", "async_futures"),
    ("async_smol", "async_smol"),
    ("async_std", "async_std"),
    ("async_tokio", "async_tokio"),
    ("stable", "stable"),
    ("async-std", "async_std"),
    ("futures", "async_futures"),
    ("smol", "async_smol"),
    ("tokio", "async_tokio"),
];
/// Its other features. Cargo would pass over a patch that lacks one which any package asks for.
const IDLE_FEATURES: &str = "default cargo_bench_support csv csv_output html_reports plotters rayon \
    real_blackbox";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The sources that this command was built from, unless it came from a registry.
static SOURCES: &[(&str, &[u8])] = mare_mark_macros::embedded_sources!();

/// One version of Criterion that is replaced.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Patch {
    name: String,
    version: String,
    /// The name or the URL of the registry or repository that it comes from.
    source: String,
}

fn patches(cargo: &Cargo) -> BTreeSet<Patch> {
    let dependencies = cargo.packages().flat_map(|it| items(&it["dependencies"]));
    let replaced = dependencies.filter(|it| REPLACED.iter().any(|name| it["name"] == *name));
    let patch = |dependency: &serde_json::Value| {
        let source = dependency["source"].as_str()?;
        let source = match dependency["registry"].as_str() {
            Some(registry) => registry,
            None => source.strip_prefix("git+").map_or("crates-io", |url| {
                url.split(['?', '#']).next().unwrap_or(url)
            }),
        };
        Some(Patch {
            name: text(&dependency["name"]),
            version: matching_version(&text(&dependency["req"])),
            source: source.to_owned(),
        })
    };
    replaced.filter_map(patch).collect()
}

/// Returns whether any package of the workspace depends on Criterion itself.
pub(super) fn is_needed(cargo: &Cargo) -> bool {
    !patches(cargo).is_empty()
}

/// Returns a version that meets a requirement, as Cargo prints it. It is the highest of its series,
/// so that it also meets what other crates require of that series.
fn matching_version(requirement: &str) -> String {
    let lowest = requirement
        .split(',')
        .map(str::trim)
        .find(|it| !it.starts_with('<'));
    let lowest = lowest.unwrap_or_default();
    let numbers = lowest.trim_start_matches(['^', '~', '=', '>']).split('.');
    let numbers: Vec<u32> = numbers.map_while(|it| it.parse().ok()).collect();
    let is_bounded = lowest.starts_with('=') || requirement.contains('<');
    match numbers[..] {
        [major, minor, patch] if is_bounded => format!("{major}.{minor}.{patch}"),
        [major @ (1..), ..] if lowest.starts_with('^') => format!("{major}.999.999"),
        [major, minor, ..] => format!("{major}.{minor}.999"),
        [major] => format!("{major}.999.999"),
        _ => "0.3.999".to_owned(),
    }
}

/// Writes the crates that replace Criterion for `cargo` into `folder`, and returns the text to add to
/// its root manifest. Both sides of a comparison use one folder, so they can share what is compiled.
pub(super) fn install(cargo: &Cargo, folder: &Path) -> Result<String, StoreError> {
    let mut addition = String::new();
    for (index, patch) in patches(cargo).iter().enumerate() {
        if index == 0 {
            addition += PATCH_COMMENT;
            own_sources().write(&folder.join("sources"))?;
        }
        let package = folder.join(format!("{}-{}", patch.name, patch.version));
        replacement(patch).write(&package)?;
        addition += &format!(
            "[patch.{}.mare-mark-{index}]\npackage = {}\npath = {}\n",
            quoted(&patch.source),
            quoted(&patch.name),
            quoted(&package.to_string_lossy()),
        );
    }
    Ok(addition)
}

fn own_sources() -> FileTree {
    let mut tree = FileTree::default();
    for &(path, bytes) in SOURCES {
        tree.files.insert(path.into(), Source::Bytes(bytes.into()));
    }
    if let Some(manifest) = tree.text(Path::new("Cargo.toml")) {
        // A lock file cannot hold two packages with one name and version from different folders, and
        // the user's may have mare_mark already. A version's suffix does not affect what it matches.
        let workspace = filter_sections(&manifest, &|header| header.starts_with("workspace"));
        let version = quoted(&format!("{VERSION}+command"));
        tree.set_text("Cargo.toml", workspace.replace(&quoted(VERSION), &version));
    }
    tree
}

/// Returns the files of a crate that has the name and the version of `patch`.
fn replacement(Patch { name, version, .. }: &Patch) -> FileTree {
    let place = match SOURCES {
        [] => "",
        _ => ", path = \"../sources/mare_mark_criterion\"",
    };
    let mut manifest = format!(
        "[workspace]\n[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2021\"\n\
        [dependencies]\nmare_mark_criterion = {{ version = \"={VERSION}\"{place} }}\n[features]\n"
    );
    for (feature, own) in FEATURES {
        manifest += &format!("{feature} = [\"mare_mark_criterion/{own}\"]\n");
    }
    for feature in IDLE_FEATURES.split_whitespace() {
        manifest += &format!("{feature} = []\n");
    }
    let mut tree = FileTree::default();
    tree.set_text("Cargo.toml", manifest);
    tree.set_text("src/lib.rs", "pub use mare_mark_criterion::*;\n".to_owned());
    tree
}

/// Returns the text of a lock file without Criterion. Cargo would otherwise keep the locked version,
/// and could not raise any other that is too old for the drop-in.
pub(super) fn without_criterion(lock: &str) -> String {
    let is_replaced = |entry: &&str| {
        let mut names = REPLACED.iter();
        names.any(|name| {
            entry
                .trim_start()
                .starts_with(&format!("name = \"{name}\""))
        })
    };
    let entries: Vec<&str> = lock
        .split("[[package]]")
        .filter(|it| !is_replaced(it))
        .collect();
    entries.join("[[package]]")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_meets_each_form_of_requirement() {
        for (requirement, version) in [
            ("^0.3", "0.3.999"),
            ("^0.5.1", "0.5.999"),
            ("~0.4", "0.4.999"),
            ("=0.4.0", "0.4.0"),
            ("0.6.*", "0.6.999"),
            ("<0.6, >=0.4", "0.4.999"),
            (">=0.3.4, <=0.3.5", "0.3.4"),
            ("*", "0.3.999"),
            ("^2.7.2", "2.999.999"),
            ("~2.7", "2.7.999"),
        ] {
            assert_eq!(matching_version(requirement), version, "{requirement}");
        }
    }
}
