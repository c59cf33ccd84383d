//! Follows a path through the modules of the crate, and checks the function that it names.

use super::modules::{Item, Module, compact_text, read_crate};
use crate::rustc_arguments;
use crate::tokens::name_of;
use proc_macro2::Ident;
use quote::ToTokens;
use std::sync::OnceLock;
use syn::{Error, Path, Result};

/// The attributes whose effect is known. Any other may be one of ours under another name.
const KNOWN_ATTRIBUTES: &str =
    "allow case cfg cold doc expect fixture generator ignore inline must_use oracle";
/// The most imports that one search follows. Glob imports can form a circle.
const MAX_IMPORTS: usize = 64;

/// Fails if the function `user` has `option = path`, and `path` certainly does not name a function
/// with `#[attribute]`. The error shows `example`, a correct attribute.
pub fn require_attribute(
    user: &Ident,
    (option, path): (&str, &Path),
    (attribute, example): (&str, &str),
) -> Result<()> {
    // A compiler's process builds one crate. An editor's process has no root file among its arguments.
    static MODULES: OnceLock<Option<Vec<Module>>> = OnceLock::new();
    let modules = MODULES.get_or_init(|| {
        let arguments = rustc_arguments::read();
        read_crate(rustc_arguments::root_file(&arguments)?)
    });
    let modules = modules.as_deref().unwrap_or_default();
    let Some(name) = path.segments.last().map(|last| &last.ident) else {
        return Ok(());
    };
    let message = match find_mistake(modules, &name_of(user), (option, path), attribute) {
        None => return Ok(()),
        Some(Mistake::LacksAttribute) => format!(
            "`{option}` must name a function that has `#[{attribute}]`; \
             put `{example}` on the function `{name}`"
        ),
        Some(Mistake::IsIdOf(function)) => format!(
            "`{option}` takes the name of a function, and `{name}` is an `id`; \
             name the function `{function}`"
        ),
    };
    Err(Error::new(name.span(), message))
}

/// What is wrong with the path in an option.
#[derive(PartialEq)]
enum Mistake<'m> {
    LacksAttribute,
    /// The path names no function, but it is the `id` in the attribute of this one.
    IsIdOf(&'m str),
}

/// Returns the mistake in `option = path` on the function `user`. A macro is not told which module it
/// is in, so if several modules have such a function, they must all have the same mistake.
fn find_mistake<'m>(
    modules: &'m [Module],
    user: &str,
    (option, path): (&str, &Path),
    attribute: &str,
) -> Option<Mistake<'m>> {
    let option = format!("{option}={}", compact_text(&path.to_token_stream()));
    let mut segments = Vec::from_iter(path.leading_colon.map(|_| String::new()));
    segments.extend(path.segments.iter().map(|segment| name_of(&segment.ident)));
    let id = format!("id=\"{}\"", segments.last()?);

    let is_another = |text: &String| {
        let name = attribute_name(text);
        name != attribute && KNOWN_ATTRIBUTES.split(' ').any(|known| known == name)
    };
    let mistake_in = |module: usize| {
        let mut search = Search {
            modules,
            imports_left: MAX_IMPORTS,
        };
        match search.path(module, &segments, Kind::Function).ok()? {
            Some(Found::Function(all)) if all.iter().all(is_another) => {
                Some(Mistake::LacksAttribute)
            }
            Some(_) => None,
            None => (modules.iter().flat_map(Module::function_attributes))
                .find(|(_, text)| attribute_name(text) == attribute && text.contains(&id))
                .map(|(function, _)| Mistake::IsIdOf(function)),
        }
    };
    let has_user = |&index: &usize| {
        let mut attributes = modules[index].function_attributes();
        attributes.any(|(function, text)| function == user && text.contains(&option))
    };
    let mut mistakes = (0..modules.len()).filter(has_user).map(mistake_in);
    let first = mistakes.next()??;
    mistakes
        .all(|other| other.as_ref() == Some(&first))
        .then_some(first)
}

/// Returns `case` for the text `mare_mark::case(id="a")`.
fn attribute_name(text: &str) -> &str {
    let text = text.trim_start_matches("mare_mark::");
    text.split(['(', '=']).next().unwrap_or(text)
}

/// What a search looks for. A function and a module can have the same name.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Module,
}

enum Found<'m> {
    /// A function with these attributes.
    Function(&'m [String]),
    /// The module with this index.
    Module(usize),
}

/// The source files do not show for certain what a name stands for.
struct Uncertain;

/// The outcome of a search. It is `Ok(None)` if there is certainly no such item.
type Outcome<'m> = std::result::Result<Option<Found<'m>>, Uncertain>;

struct Search<'m> {
    modules: &'m [Module],
    imports_left: usize,
}

impl<'m> Search<'m> {
    /// Finds what `path` names when it is written in `module`.
    fn path(&mut self, module: usize, path: &[String], kind: Kind) -> Outcome<'m> {
        match path {
            [] => Err(Uncertain),
            [name] => self.name(module, name, kind),
            [scope @ .., name] => {
                let scope = self.module(module, scope)?;
                self.name(scope, name, kind)
            }
        }
    }

    /// Finds the module that `path` names. If this crate has none, the path may name another crate.
    fn module(&mut self, module: usize, path: &[String]) -> std::result::Result<usize, Uncertain> {
        match self.path(module, path, Kind::Module)? {
            Some(Found::Module(index)) => Ok(index),
            _ => Err(Uncertain),
        }
    }

    /// Finds the item that is called `name` in `module`.
    fn name(&mut self, index: usize, name: &str, kind: Kind) -> Outcome<'m> {
        let module = &self.modules[index];
        match name {
            "crate" => return Ok(Some(Found::Module(0))),
            "self" => return Ok(Some(Found::Module(index))),
            "super" => return Ok(module.parent.map(Found::Module)),
            _ => {}
        }
        let mut found = Vec::new();
        for (_, item) in module.items.iter().filter(|(other, _)| other == name) {
            found.extend(match (item, kind) {
                (Item::Function(attributes), Kind::Function) => Some(Found::Function(attributes)),
                (Item::Module(child), Kind::Module) => Some(Found::Module(child.ok_or(Uncertain)?)),
                (Item::Import(path), _) => {
                    self.count_import()?;
                    Some(self.path(index, path, kind)?.ok_or(Uncertain)?)
                }
                _ => None,
            });
        }
        if found.is_empty() {
            if module.calls_macros {
                return Err(Uncertain);
            }
            for glob in &module.globs {
                self.count_import()?;
                let source = self.module(index, glob)?;
                found.extend(self.name(source, name, kind)?);
            }
        }
        // Several items have one name where `cfg` or privacy chooses among them.
        if found.len() > 1 {
            Err(Uncertain)
        } else {
            Ok(found.pop())
        }
    }

    fn count_import(&mut self) -> std::result::Result<(), Uncertain> {
        self.imports_left = self.imports_left.checked_sub(1).ok_or(Uncertain)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::modules::read_module;

    /// Whether `fixture = path` is reported in a module that also has `beside`, whose parent has `above`.
    fn is_reported(above: &str, beside: &str, path: &str) -> bool {
        let source =
            format!("{above} mod m {{ {beside} #[case(fixture = {path})] fn user() {{}} }}");
        let (mut modules, folder) = (Vec::new(), std::path::Path::new("no such folder"));
        read_module(&mut modules, None, source.parse().unwrap(), folder);
        let path = syn::parse_str(path).unwrap();
        super::find_mistake(&modules, "user", ("fixture", &path), "fixture").is_some()
    }

    #[test]
    fn a_function_without_the_attribute_is_found_through_paths_and_imports() {
        for (above, beside, path) in [
            ("#[fixture] fn f() {}", "fn f() {}", "f"),
            (
                "",
                "/** Text. */ #[inline] pub(crate) async fn f<T>() {}",
                "f::<u8>",
            ),
            ("", "#[mare_mark::generator(id = 1)] fn f() {}", "f"),
            ("", "#[fixture] fn g() {} mod f {} fn f() {}", "self::f"),
            ("fn f() {}", "", "super::f"),
            ("", "#[fixture(id = \"f\")] fn g() {}", "f"),
            (
                "main!(); mod a { fn f() {} } use a::f;",
                "use super::*;",
                "f",
            ),
            ("mod a { fn f() {} }", "use crate::a::{f as g};", "g"),
            ("mod a { fn f() {} }", "use crate::a::{self};", "a::f"),
        ] {
            assert!(is_reported(above, beside, path), "{above} {beside}");
        }
    }

    #[test]
    fn a_function_that_may_have_the_attribute_is_not_reported() {
        for (above, beside, path) in [
            (
                "fn f() {}",
                "#[fixture(id = 1)] #[inline] pub fn f() {}",
                "f",
            ),
            ("", "#[renamed] fn f() {}", "f"),
            ("", "#[cfg_attr(test, fixture)] fn f() {}", "f"),
            (
                "",
                "#[cfg(a)] fn f() {} #[cfg(b)] #[fixture] fn f() {}",
                "f",
            ),
            ("", "#[cfg(a)] fn f() {} #[cfg(b)] use other::f;", "f"),
            ("fn f() {}", "use super::*; declare!(f);", "f"),
            ("fn f() {}", "use super::*; use other::*;", "f"),
            ("use m::*;", "use super::*;", "f"),
            ("", "mod a { fn f() {} }", "::a::f"),
            ("", "#[path = \"b\"] mod a { fn f() {} }", "a::f"),
        ] {
            assert!(!is_reported(above, beside, path), "{above} {beside}");
        }
    }
}
