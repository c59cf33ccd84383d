//! Lists the functions, modules and imports of each module of a crate, without parsing any body.

use crate::tokens::name_of;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::fs;
use std::path::Path;
use syn::{ItemUse, UseTree};

/// The names that one module declares.
#[derive(Default)]
pub struct Module {
    /// The index of the module that contains this one.
    pub parent: Option<usize>,
    pub items: Vec<(String, Item)>,
    /// The path before the `*` of each glob import.
    pub globs: Vec<Vec<String>>,
    /// Whether the module calls a macro that may declare more names.
    pub calls_macros: bool,
}

/// What a name in a module stands for.
pub enum Item {
    /// A function, with the text of each of its attributes. The text has no white space.
    Function(Vec<String>),
    /// The module with this index. It is `None` if its file was not read.
    Module(Option<usize>),
    /// Whatever this path names.
    Import(Vec<String>),
}

/// Returns the modules of the crate whose root is the file `root`. The root module is the first.
pub fn read_crate(root: &Path) -> Option<Vec<Module>> {
    let mut modules = Vec::new();
    read_module(&mut modules, None, read_file(root)?, root.parent()?);
    Some(modules)
}

/// Returns the text of some tokens without white space, so that two spellings can be compared.
pub fn compact_text(tokens: &TokenStream) -> String {
    tokens.to_string().split_whitespace().collect()
}

fn read_file(path: &Path) -> Option<TokenStream> {
    fs::read_to_string(path).ok()?.parse().ok()
}

/// Adds the module that consists of `tokens`, and those inside it, whose files are in `folder`.
/// Returns its index.
pub fn read_module(
    modules: &mut Vec<Module>,
    parent: Option<usize>,
    tokens: TokenStream,
    folder: &Path,
) -> usize {
    use TokenTree::{Group, Ident, Punct};
    let index = modules.len();
    modules.push(Module::default());
    let (mut module, mut attributes) = (Module::default(), Vec::new());
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for start in 0..tokens.len() {
        match &tokens[start..] {
            [Punct(hash), Group(attribute), ..] if hash.as_char() == '#' => {
                attributes.push(compact_text(&attribute.stream()));
            }
            [Ident(word), Ident(name), ..] if word == "fn" => {
                let function = Item::Function(attributes.clone());
                module.items.push((name_of(name), function));
            }
            [Ident(word), Ident(name), body, ..] if word == "mod" => {
                let folder = folder.join(name_of(name));
                let tokens = match body {
                    _ if attributes.iter().any(|text| text.contains("path=")) => None,
                    Group(body) => Some(body.stream()),
                    _ => read_file(&folder.with_extension("rs"))
                        .or_else(|| read_file(&folder.join("mod.rs"))),
                };
                let child = tokens.map(|tokens| read_module(modules, Some(index), tokens, &folder));
                module.items.push((name_of(name), Item::Module(child)));
            }
            rest @ [Ident(word), ..] if word == "use" => {
                let length = rest.iter().position(is_semicolon).unwrap_or(0) + 1;
                let import = syn::parse2::<ItemUse>(rest[..length].iter().cloned().collect());
                if let Ok(import) = import {
                    // A leading `::` becomes a segment that names nothing in this crate.
                    let prefix = Vec::from_iter(import.leading_colon.map(|_| String::new()));
                    module.add_imports(prefix, &import.tree);
                }
            }
            [Ident(name), Punct(bang), Group(_), ..] if bang.as_char() == '!' => {
                module.calls_macros |= name != "main";
            }
            [Group(body), ..] if body.delimiter() == Delimiter::Brace => attributes.clear(),
            [token, ..] if is_semicolon(token) => attributes.clear(),
            _ => {}
        }
    }
    modules[index] = Module { parent, ..module };
    index
}

fn is_semicolon(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';')
}

impl Module {
    /// Returns each attribute of each function, after the name of that function.
    pub fn function_attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.items.iter().flat_map(|(name, item)| {
            let attributes = match item {
                Item::Function(attributes) => &attributes[..],
                _ => &[],
            };
            attributes.iter().map(|text| (name.as_str(), text.as_str()))
        })
    }

    /// Adds what `tree` imports. `path` holds the segments that come before it.
    fn add_imports(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let (last, rename) = match tree {
            UseTree::Path(tree) => {
                path.push(name_of(&tree.ident));
                return self.add_imports(path, &tree.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_imports(path.clone(), tree);
                }
                return;
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(tree) => (&tree.ident, None),
            UseTree::Rename(tree) => (&tree.ident, Some(name_of(&tree.rename))),
        };
        if last != "self" {
            path.push(name_of(last));
        }
        if let Some(name) = rename.or(path.last().cloned()) {
            self.items.push((name, Item::Import(path)));
        }
    }
}
