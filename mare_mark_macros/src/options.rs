//! Parses the options of an attribute, which have the form `name = value, flag, …`.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Ident, Lit, Path, Result, Token, Type};

enum Value {
    /// The option was written without `=`.
    Flag,
    Expression(Box<Expr>),
    /// The value of `types`, which is a list of types and so is not an expression.
    Types(Vec<Type>),
}

/// The options of one attribute. Each has a name that the attribute knows, and occurs only once.
pub struct Options(Vec<(Ident, Value)>);

/// Returns how many letters must be changed, added or removed to turn one word into the other.
fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(x != y))
                .min(row[j] + 1)
                .min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}

/// Returns our option for a word that people try in its place, mostly from the Divan harness.
fn intended_option(typed: &str) -> Option<&'static str> {
    Some(match typed {
        "args" | "sizes" => "scales",
        "generator" => "input",
        "setup" => "fixture",
        "against" => "of",
        "bytes_count" => "bytes",
        "items_count" | "chars_count" => "elements",
        "min_time" | "max_time" | "sample_count" | "sample_size" => "budget",
        _ => return None,
    })
}

/// Makes the error for an unknown option. It suggests the likely one, or else lists them all.
fn unknown_option(name: &Ident, attribute: &str, known: &[&str]) -> Error {
    let typed = name.to_string();
    if typed == "oracle" && known.contains(&"against") {
        let message = "an oracle names its case; put `#[oracle(of = …)]` on the oracle's function";
        return Error::new(name.span(), message);
    }
    let nearest = known
        .iter()
        .min_by_key(|option| edit_distance(&typed, option))
        .filter(|option| edit_distance(&typed, option) <= 2);
    let advice = intended_option(&typed)
        .filter(|option| known.contains(option))
        .or(nearest.copied())
        .map_or_else(
            || format!("its options are `{}`", known.join("`, `")),
            |option| format!("did you mean `{option}`?"),
        );
    Error::new(
        name.span(),
        format!("{attribute} has no option `{typed}`; {advice}"),
    )
}

impl Options {
    /// Parses options whose names must be among `known`. `attribute` is its name in error messages.
    pub fn parse(tokens: TokenStream, attribute: &str, known: &[&str]) -> Result<Self> {
        let parser = |input: ParseStream<'_>| {
            let mut options: Vec<(Ident, Value)> = Vec::new();
            while !input.is_empty() {
                let name = Ident::parse_any(input)
                    .map_err(|error| Error::new(error.span(), "expected `option = value`"))?;
                if !known.iter().any(|option| name == option) {
                    return Err(unknown_option(&name, attribute, known));
                }
                if options.iter().any(|(other, _)| *other == name) {
                    return Err(Error::new(
                        name.span(),
                        format!("`{name}` is given twice; remove one"),
                    ));
                }
                let value = if input.parse::<Option<Token![=]>>()?.is_none() {
                    Value::Flag
                } else if name == "types" {
                    let list;
                    syn::bracketed!(list in input);
                    Value::Types(
                        Punctuated::<Type, Token![,]>::parse_terminated(&list)?
                            .into_iter()
                            .collect(),
                    )
                } else {
                    Value::Expression(Box::new(ungrouped(input.parse()?)))
                };
                options.push((name, value));
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(Self(options))
        };
        parser.parse2(tokens)
    }

    fn find(&self, name: &str) -> Option<&(Ident, Value)> {
        self.0.iter().find(|(other, _)| other == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Fails with `message` if the option was given. The error points at the option's name.
    pub fn reject(&self, name: &str, message: &str) -> Result<()> {
        match self.find(name) {
            Some((name, _)) => Err(Error::new(name.span(), message)),
            None => Ok(()),
        }
    }

    /// Returns the value of an option that takes an expression.
    pub fn expression(&self, name: &str) -> Result<Option<&Expr>> {
        match self.find(name) {
            None => Ok(None),
            Some((_, Value::Expression(value))) => Ok(Some(value)),
            Some((name, _)) => Err(Error::new(
                name.span(),
                format!("`{name}` needs a value: `{name} = …`"),
            )),
        }
    }

    /// Returns the value of an option that takes any `IntoIterator`. A literal is never one, so it
    /// gets an error that suggests a list.
    pub fn list(&self, name: &str) -> Result<Option<&Expr>> {
        match self.expression(name)? {
            Some(Expr::Lit(ExprLit {
                lit: one @ (Lit::Int(_) | Lit::Float(_) | Lit::Str(_)),
                ..
            })) => Err(Error::new(
                one.span(),
                format!(
                    "`{name}` takes a list: `{name} = [{}]`",
                    quote::quote!(#one)
                ),
            )),
            other => Ok(other),
        }
    }

    /// Returns the value of a required option. The error shows `example`, a correct attribute.
    pub fn required(&self, name: &str, example: &str) -> Result<&Expr> {
        self.expression(name)?.ok_or_else(|| {
            Error::new(
                Span::call_site(),
                format!("`{name}` is required: `{example}`"),
            )
        })
    }

    /// Returns the value of a boolean option, which is written alone or with `true` or `false`.
    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        let Some((name, value)) = self.find(name) else {
            return Ok(None);
        };
        if let Value::Flag = value {
            return Ok(Some(true));
        }
        if let Value::Expression(value) = value
            && let Expr::Lit(literal) = &**value
            && let Lit::Bool(flag) = &literal.lit
        {
            return Ok(Some(flag.value));
        }
        Err(Error::new(
            name.span(),
            format!("write `{name}` alone, or `{name} = true`"),
        ))
    }

    /// Returns the value of an option that names a function.
    pub fn path(&self, name: &str) -> Result<Option<Path>> {
        self.expression(name)?
            .map(|value| function_path(value, name))
            .transpose()
    }

    /// Reads an option whose value is one of `words`, with or without quotes. Returns the item that
    /// is paired with that word.
    pub fn one_of<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.expression(name)? else {
            return Ok(None);
        };
        let text = quote::quote!(#value).to_string();
        let found = words
            .iter()
            .find(|(word, _)| *word == text.trim_matches('"'))
            .map(|&(_, meaning)| meaning);
        let list = words
            .iter()
            .map(|(word, _)| *word)
            .collect::<Vec<_>>()
            .join("`, `");
        found
            .map(Some)
            .ok_or_else(|| Error::new_spanned(value, format!("`{name}` is one of `{list}`")))
    }

    /// Returns the value of the option `types`.
    pub fn types(&self) -> Result<Option<&[Type]>> {
        match self.find("types") {
            None => Ok(None),
            Some((_, Value::Types(types))) => Ok(Some(types)),
            Some((name, _)) => Err(Error::new(
                name.span(),
                "`types` needs a list: `types = [u32, u64]`",
            )),
        }
    }
}

/// Removes the invisible group in which `macro_rules!` wraps an expression that it passes on.
pub fn ungrouped(value: Expr) -> Expr {
    if let Expr::Group(group) = value {
        ungrouped(*group.expr)
    } else {
        value
    }
}

/// Returns `value` as the path of a function, or else an error about the option `name`.
pub fn function_path(value: &Expr, name: &str) -> Result<Path> {
    match ungrouped(value.clone()) {
        Expr::Path(value) if value.qself.is_none() => Ok(value.path),
        _ => Err(Error::new_spanned(
            value,
            format!("`{name}` takes the name of an annotated function, with no quotes"),
        )),
    }
}
