//! Reading `name = value, flag, …`.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Ident, Lit, Path, Result, Token, Type};

enum Value {
    Flag,
    Expression(Box<Expr>),
    Types(Vec<Type>),
}

/// The options of one attribute, each of which is among those that it knows.
pub struct Options(Vec<(Ident, Value)>);

/// How many letters must be changed, added or dropped to turn one word into the other.
fn distance(a: &str, b: &str) -> usize {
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

/// The option that does the job of one of Divan's.
fn counterpart(typed: &str) -> Option<&'static str> {
    Some(match typed {
        "args" => "scales",
        "bytes_count" => "bytes",
        "items_count" | "chars_count" => "elements",
        "min_time" | "max_time" | "sample_count" | "sample_size" => "budget",
        _ => return None,
    })
}

fn unknown(name: &Ident, attribute: &str, known: &[&str]) -> Error {
    let typed = name.to_string();
    let nearest = known
        .iter()
        .min_by_key(|option| distance(&typed, option))
        .filter(|option| distance(&typed, option) <= 2);
    let advice = counterpart(&typed)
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
    pub fn parse(tokens: TokenStream, attribute: &str, known: &[&str]) -> Result<Self> {
        let parser = |input: ParseStream<'_>| {
            let mut options: Vec<(Ident, Value)> = Vec::new();
            while !input.is_empty() {
                let name = Ident::parse_any(input)
                    .map_err(|error| Error::new(error.span(), "expected `option = value`"))?;
                if !known.iter().any(|option| name == option) {
                    return Err(unknown(&name, attribute, known));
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

    /// The option's name as it was written, for an error to sit on.
    pub fn name(&self, name: &str) -> Option<&Ident> {
        self.find(name).map(|(name, _)| name)
    }

    /// An error on an option, if it is there.
    pub fn refuse(&self, name: &str, message: &str) -> Result<()> {
        self.name(name)
            .map_or(Ok(()), |name| Err(Error::new(name.span(), message)))
    }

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

    /// An option that takes any `IntoIterator`, which no literal is.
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

    /// An option that must be there. `example` shows the attribute as it should be.
    pub fn required(&self, name: &str, example: &str) -> Result<&Expr> {
        self.expression(name)?.ok_or_else(|| {
            Error::new(
                Span::call_site(),
                format!("`{name}` is required: `{example}`"),
            )
        })
    }

    /// An option written alone, or as `true` or `false`.
    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        match self.find(name) {
            None => Ok(None),
            Some((_, Value::Flag)) => Ok(Some(true)),
            Some((_, Value::Expression(value)))
                if matches!(
                    **value,
                    Expr::Lit(ExprLit {
                        lit: Lit::Bool(_),
                        ..
                    })
                ) =>
            {
                Ok(Some(
                    matches!(&**value, Expr::Lit(ExprLit { lit: Lit::Bool(flag), .. }) if flag.value),
                ))
            }
            Some((name, _)) => Err(Error::new(
                name.span(),
                format!("write `{name}` alone, or `{name} = true`"),
            )),
        }
    }

    /// An option that names a function.
    pub fn path(&self, name: &str) -> Result<Option<Path>> {
        self.expression(name)?
            .map(|value| path(value, name))
            .transpose()
    }

    /// An option that is one of a few words, bare or quoted. Gives what the word stands for.
    pub fn word<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> Result<Option<T>> {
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

/// An expression without the invisible group that a `macro_rules!` fragment comes in.
pub fn ungrouped(value: Expr) -> Expr {
    if let Expr::Group(group) = value {
        ungrouped(*group.expr)
    } else {
        value
    }
}

/// The path that the value of the option `name` must be.
pub fn path(value: &Expr, name: &str) -> Result<Path> {
    match ungrouped(value.clone()) {
        Expr::Path(value) if value.qself.is_none() => Ok(value.path),
        _ => Err(Error::new_spanned(
            value,
            format!("`{name}` takes the name of an annotated function, with no quotes"),
        )),
    }
}
