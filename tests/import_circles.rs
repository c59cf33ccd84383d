//! Checks that no source file imports a file that imports it back, directly or through others.
//!
//! An import counts against the file that defines the item, so a `mod.rs` that only re-exports is
//! never part of a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The root file of each crate that is checked.
const CRATE_ROOTS: [&str; 8] = [
    "mare_mark/src/lib.rs",
    "mare_mark/src/bin/mare-mark/main.rs",
    "mare_mark_bencher/src/lib.rs",
    "mare_mark_core/src/lib.rs",
    "mare_mark_criterion/src/lib.rs",
    "mare_mark_libtest/src/lib.rs",
    "mare_mark_macros/src/lib.rs",
    "accuracy/src/main.rs",
];

/// The segments of a path. For a module, they start after `crate`.
type Segments = Vec<String>;

/// What one file declares and which paths it names.
#[derive(Default)]
struct SourceFile {
    /// The modules that it declares with `mod name;`.
    children: Vec<String>,
    /// The names that its `use` items bring in, with their paths as written.
    imports: BTreeMap<String, Segments>,
    /// The modules that it imports with `*`.
    globs: Vec<Segments>,
    /// The names of the items that it defines.
    definitions: BTreeSet<String>,
    /// The paths that its code depends on, as written.
    references: Vec<Segments>,
}

/// Splits code into words, `::` and single characters. Comments, literals and tests are left out.
fn tokens(source: &str) -> Vec<&str> {
    let mut rest = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let end_of = |closing: &str, from: usize| {
            rest[from..]
                .find(closing)
                .map_or(rest.len(), |at| from + at + closing.len())
        };
        let (length, is_kept) = if rest.starts_with("//") {
            (end_of("\n", 0), false)
        } else if rest.starts_with("r#\"") {
            (end_of("\"#", 3), false)
        } else if rest.starts_with("r\"") {
            (end_of("\"", 2), false)
        } else if rest.starts_with("'\"'") || rest.starts_with("\\\"") {
            (2, false)
        } else if first == '"' {
            let mut is_escaped = true;
            let closing = rest.find(|c| {
                let closes = c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            });
            (closing.map_or(rest.len(), |at| at + 1), false)
        } else if rest.starts_with("::") {
            (2, true)
        } else if is_word(first) {
            (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true)
        } else {
            (first.len_utf8(), !first.is_whitespace())
        };
        if is_kept {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

/// Expands the tokens between `use` and `;` into pairs of a local name and a path.
fn use_tree(tokens: &[&str]) -> Vec<(String, Segments)> {
    let mut leaves = Vec::new();
    let mut path = Segments::new();
    let mut prefix_lengths = vec![0];
    let mut alias = None;
    for (at, &token) in tokens.iter().chain(&[","]).enumerate() {
        match token {
            "{" => prefix_lengths.push(path.len()),
            "," | "}" => {
                if path.len() > *prefix_lengths.last().unwrap() {
                    let mut leaf = path.clone();
                    leaf.pop_if(|last| last == "self");
                    leaves.push((alias.take().unwrap_or(leaf.last().unwrap().clone()), leaf));
                }
                if token == "}" {
                    prefix_lengths.pop();
                }
                path.truncate(*prefix_lengths.last().unwrap());
            }
            "::" | "as" => {}
            _ if at > 0 && tokens[at - 1] == "as" => alias = Some(token.to_owned()),
            _ => path.push(token.to_owned()),
        }
    }
    leaves
}

fn parse(source: &str) -> SourceFile {
    let tokens = tokens(source);
    let mut file = SourceFile::default();
    let mut at = 0;
    while at < tokens.len() {
        let before = &tokens[at.saturating_sub(12)..at];
        let statement = before.rsplit(|&t| t == ";" || t == "}").next().unwrap();
        let is_for_tests = statement.windows(4).any(|w| w == ["cfg", "(", "test", ")"]);
        match tokens[at..] {
            ["use", next, ..] if next != "<" => {
                let length = tokens[at..].iter().position(|&t| t == ";").unwrap();
                for (name, mut path) in use_tree(&tokens[at + 1..at + length]) {
                    if !statement.contains(&"pub") && !is_for_tests {
                        file.references.push(path.clone());
                    }
                    if path.pop_if(|last| last == "*").is_some() {
                        file.globs.push(path);
                    } else {
                        file.imports.insert(name, path);
                    }
                }
                at += length;
            }
            ["mod", name, ";", ..] if !is_for_tests => file.children.push(name.to_owned()),
            [
                "struct" | "enum" | "trait" | "type" | "fn" | "const" | "static",
                name,
                ..,
            ] => {
                file.definitions.insert(name.to_owned());
            }
            [first, ..] if !matches!(before.last(), Some(&"::" | &".")) => {
                let mut path = vec![first.to_owned()];
                while let ["::", segment, ..] = tokens[at + 1..] {
                    path.push(segment.to_owned());
                    at += 2;
                }
                // A single lower-case word that is not called is a variable or a field.
                let is_called = tokens.get(at + 1) == Some(&"(");
                if path.len() > 1 || is_called || first.starts_with(char::is_uppercase) {
                    file.references.push(path);
                }
            }
            _ => {}
        }
        at += 1;
    }
    file
}

/// The files of one crate, by module path.
struct Crate(BTreeMap<Segments, SourceFile>);

impl Crate {
    /// Reads the crate's files. `read` gives the text of the module with a path.
    fn load(read: &dyn Fn(&[String]) -> String) -> Self {
        let mut files = BTreeMap::new();
        let mut pending = vec![Segments::new()];
        while let Some(module) = pending.pop() {
            let file = parse(&read(&module));
            for child in &file.children {
                pending.push([&module[..], std::slice::from_ref(child)].concat());
            }
            files.insert(module, file);
        }
        Self(files)
    }

    /// Finds the module that defines what `path` names inside `module`. Returns `None` for an item
    /// of another crate, and for a path that names only a module.
    fn definer(&self, module: &[String], path: &[String], steps_left: u32) -> Option<Segments> {
        let ([first, rest @ ..], steps_left) = (path, steps_left.checked_sub(1)?) else {
            return None;
        };
        let file = &self.0[module];
        let through =
            |prefix: &[String], rest| self.definer(module, &[prefix, rest].concat(), steps_left);
        match first.as_str() {
            "crate" => self.definer(&[], rest, steps_left),
            "self" => self.definer(module, rest, steps_left),
            "super" => self.definer(module.split_last()?.1, rest, steps_left),
            _ if file.children.contains(first) && !rest.is_empty() => {
                self.definer(&[module, &path[..1]].concat(), rest, steps_left)
            }
            _ if file.children.contains(first) && !file.imports.contains_key(first) => None,
            _ if file.definitions.contains(first) => Some(module.to_vec()),
            _ => match file.imports.get(first) {
                Some(import) => through(import, rest),
                None => file.globs.iter().find_map(|glob| {
                    let is_local = ["crate", "self", "super"].contains(&glob[0].as_str())
                        || file.children.contains(&glob[0]);
                    is_local.then(|| through(glob, path)).flatten()
                }),
            },
        }
    }

    /// Describes each import that lies on a circle.
    fn circular_imports(&self) -> Vec<String> {
        let mut imports: BTreeMap<&Segments, BTreeMap<Segments, &Segments>> = BTreeMap::new();
        for (module, file) in &self.0 {
            let imported = imports.entry(module).or_default();
            for path in &file.references {
                let definer = self.definer(module, path, 16);
                if let Some(definer) = definer.filter(|definer| definer != module) {
                    imported.entry(definer).or_insert(path);
                }
            }
        }
        let reaches = |from: &Segments, to: &Segments| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
            while let Some(module) = pending.pop() {
                pending.extend(imports[module].keys().filter(|&next| seen.insert(next)));
            }
            seen.contains(to)
        };
        let mut found = Vec::new();
        for (module, imported) in &imports {
            for (other, path) in imported.iter().filter(|(other, _)| reaches(other, module)) {
                let [module, other, path] = [module, other, path].map(|path| path.join("::"));
                found.push(format!("`{module}` imports `{other}` for `{path}`"));
            }
        }
        found
    }
}

#[test]
fn a_circle_is_found_through_re_exports_and_aliases() {
    let circles = |last: &'static str| {
        let read = |module: &[String]| match module.join("::").as_str() {
            "" => "mod a; mod b; mod c; pub use b::*; pub use a::{A as First};",
            "a" => "use crate::{c, B}; pub struct A(B); const S: &str = \"\\\" use super::c::C;\";",
            "b" => "use super::c; pub struct B; fn f() { c::g() }",
            _ => last,
        };
        Crate::load(&|module| read(module).to_owned()).circular_imports()
    };
    assert_eq!(circles("pub fn g() {} // use crate::First;"), [""; 0]);
    assert_eq!(
        circles("pub fn g() -> crate::First {}"),
        [
            "`a` imports `b` for `crate::B`",
            "`b` imports `c` for `c::g`",
            "`c` imports `a` for `crate::First`",
        ]
    );
}

#[test]
fn no_files_import_each_other() {
    let mut found = Vec::new();
    for root in CRATE_ROOTS {
        let root_file = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
        let read = |module: &[String]| {
            let stem = root_file.with_file_name(module.join("/"));
            let file = match module {
                [] => root_file.clone(),
                _ if stem.join("mod.rs").exists() => stem.join("mod.rs"),
                _ => stem.with_extension("rs"),
            };
            fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
        };
        for import in Crate::load(&read).circular_imports() {
            found.push(format!("{root}: {import}"));
        }
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}
