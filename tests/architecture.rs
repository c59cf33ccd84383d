//! The library's modules import only what the table in `docs/architecture.md` allows, and only adapters reach outside
//! the process.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A row of the table.
struct Module {
    name: String,
    adapter: bool,
    allowed: Vec<String>,
}

fn documented() -> Vec<Module> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module of"))
        .skip(2);
    let quoted = |cell: &str| {
        cell.split('`')
            .skip(1)
            .step_by(2)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let mut modules: Vec<Module> = Vec::new();
    for row in table.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let above = modules.iter().map(|module| module.name.clone());
        let allowed = if cells[3] == "Any above" {
            above.collect()
        } else {
            quoted(cells[3])
        };
        modules.push(Module {
            name: quoted(cells[1]).remove(0),
            adapter: cells[2].starts_with("Adapter"),
            allowed,
        });
    }
    modules
}

fn files(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.with_extension("rs")];
    }
    let entries = fs::read_dir(path)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .filter(|path| path.is_dir() || path.extension().is_some_and(|e| e == "rs"))
        .flat_map(|path| files(&path))
        .collect()
}

/// Whether the file, or a folder that it is in, is declared under `#[cfg(test)]`.
fn is_for_tests(path: &Path, source: &Path) -> bool {
    path.ancestors()
        .take_while(|module| module.parent() != Some(source))
        .any(|module| {
            let folder = module.parent().unwrap();
            let parent = fs::read_to_string(folder.join("mod.rs"))
                .or_else(|_| fs::read_to_string(folder.with_extension("rs")));
            let declaration = format!(
                "#[cfg(test)]\nmod {};",
                module.file_stem().unwrap().display()
            );
            parent
                .unwrap()
                .replace("pub(crate) ", "")
                .contains(&declaration)
        })
}

/// The files of a module, without tests and comments, each with how many `super`s lead from it to the crate's root.
fn sources(module: &str) -> Vec<(PathBuf, usize, String)> {
    let source = Path::new(ROOT).join("mare_mark_core/src");
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let depth = path
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .filter(|part| *part != "mod.rs")
            .count();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<&str> = before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        // What a macro names with `$crate` is imported where it is expanded.
        (!is_for_tests(&path, &source))
            .then(|| (path, depth, code.join("\n").replace("$crate::", "")))
    };
    files(&source.join(module))
        .into_iter()
        .filter_map(read)
        .collect()
}

/// The names that follow `prefix` in paths: one for `prefix::a::b`, and one for each item of `prefix::{a::b, c}`.
fn names_after<'a>(prefix: &str, code: &'a str) -> BTreeSet<&'a str> {
    let word = |text: &'a str| {
        text.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '*')
            .next()
    };
    let mut names = BTreeSet::new();
    for after in code.split(prefix).skip(1) {
        names.extend(word(after));
        let mut depth = 0;
        for (at, c) in after.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => names.extend(word(&after[at + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

fn imports(code: &str, depth: usize) -> BTreeSet<&str> {
    &names_after("crate::", code) | &names_after(&"super::".repeat(depth), code)
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::a::X; use crate::{b, c::{self, Y, z::W},\n d::*,\n}; use super::own; use super::super::e;
                fn f() { crate::f::g(h, i) } use crate::*;";
    assert_eq!(
        Vec::from_iter(imports(code, 2)),
        ["*", "a", "b", "c", "d", "e", "f"]
    );
}

#[test]
fn the_table_has_every_module_and_no_cycle() {
    let mut above = BTreeSet::new();
    for module in documented() {
        // Every edge leads to an earlier row, so no path can return.
        for import in &module.allowed {
            assert!(
                above.contains(import),
                "`{}` may import `{import}`, which is not above it",
                module.name
            );
        }
        assert!(above.insert(module.name));
    }
    let entries = fs::read_dir(Path::new(ROOT).join("mare_mark_core/src")).unwrap();
    let stems = entries.map(|entry| {
        entry
            .unwrap()
            .path()
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    });
    assert_eq!(above, stems.filter(|stem| stem != "lib").collect());
}

#[test]
fn modules_import_what_the_table_says() {
    let mut faults = Vec::new();
    for Module {
        name,
        adapter,
        allowed,
    } in documented()
    {
        let mut unused: BTreeSet<&String> = allowed.iter().filter(|_| !adapter).collect();
        for (path, depth, code) in sources(&name) {
            for import in imports(&code, depth) {
                unused.remove(&import.to_owned());
                if import != name && !allowed.iter().any(|other| other == import) {
                    faults.push(format!("{} imports `crate::{import}`", path.display()));
                }
            }
        }
        faults.extend(
            unused
                .iter()
                .map(|import| format!("`{name}` no longer imports `{import}`")),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_adapters_reach_outside_the_process() {
    for module in documented().iter().filter(|module| !module.adapter) {
        for (path, _, code) in sources(&module.name) {
            let used = &names_after("std::", &code) | &names_after("tokio::", &code);
            for outside in ["fs", "process", "env", "net"] {
                assert!(
                    !used.contains(outside),
                    "{} uses `{outside}`",
                    path.display()
                );
            }
            assert!(!code.contains("println!"), "{} prints", path.display());
        }
    }
}
