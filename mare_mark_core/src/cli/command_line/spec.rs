//! The types of the table that describes a command and its options.

use std::fmt::{self, Display};

/// A command: its options, the rules between them, and the text around them in its help.
pub struct CommandSpec {
    /// The first line of the help.
    pub about: &'static str,
    /// What follows `Usage:` in the help and in errors.
    pub usage: &'static str,
    /// Every option, in the order of the help.
    pub sections: &'static [Section],
    /// The last paragraphs of the help. It may be empty.
    pub footer: &'static str,
    /// Sets of option names. At most one option of each set may be given.
    pub conflicts: &'static [&'static [&'static str]],
    /// The names of options of which one must be given. If it is empty, none is needed.
    pub requires_one_of: &'static [&'static str],
    /// Whether any option may be given again, in which case its last value counts.
    pub allows_overriding: bool,
    /// Whether a word such as `-1` after an option is its value, and not a short option.
    pub allows_negative_numbers: bool,
}

impl CommandSpec {
    /// A command with no options and no rules, from which a table takes the fields that it omits.
    pub const EMPTY: Self = Self {
        about: "",
        usage: "",
        sections: &[],
        footer: "",
        conflicts: &[],
        requires_one_of: &[],
        allows_overriding: false,
        allows_negative_numbers: false,
    };

    /// Returns the options of all sections.
    pub fn options(&self) -> impl Iterator<Item = &'static OptionSpec> + use<> {
        self.sections.iter().flat_map(|section| section.options)
    }

    /// Returns the first option that passes `test`.
    #[inline(never)]
    pub fn find(&self, test: &dyn Fn(&OptionSpec) -> bool) -> Option<&'static OptionSpec> {
        self.options().find(|option| test(option))
    }

    /// Returns the option that is written `--name`.
    pub fn find_long(&self, name: &str) -> Option<&'static OptionSpec> {
        self.find(&|option| option.name == name && option.has_long_form())
    }

    /// Returns the set in [`conflicts`](Self::conflicts) that holds `name`, or an empty one.
    pub fn conflict_set(&self, name: &str) -> &'static [&'static str] {
        let set = self.conflicts.iter().find(|set| set.contains(&name));
        set.copied().unwrap_or_default()
    }
}

/// The options that the help shows under one heading.
pub struct Section {
    /// The heading, without its colon.
    pub heading: &'static str,
    /// The options, in order.
    pub options: &'static [OptionSpec],
}

/// How an option is written on the command line.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `--name`.
    Flag,
    /// A flag such as `--help`. Parsing ends there, and the rules between options are not checked.
    FinalFlag,
    /// `--name VALUE` or `--name=VALUE`.
    Value,
    /// `--name` or `--name=VALUE`. The next word is never its value.
    OptionalValue,
    /// A word that is not an option. Such words fill the positional options in the table's order.
    Positional,
    /// The words after `--`.
    Trailing,
    /// The name itself, without dashes. All the words after it are its values, and are not parsed.
    Subcommand,
}

/// The values that an option accepts.
#[derive(Clone, Copy)]
pub enum Allowed {
    /// Any UTF-8 text.
    Text,
    /// Any UTF-8 text that is not empty.
    NonEmptyText,
    /// The arguments of another command, as one text that may begin with a dash.
    Arguments,
    /// Any path that is not empty. It need not be UTF-8.
    Path,
    /// One of a few words.
    OneOf(&'static dyn Choices),
    /// Text that the function accepts. Its error says what is wrong.
    Checked(fn(&str) -> Result<(), String>),
}

/// An array of words and their meanings, with the type of the meanings erased.
pub trait Choices {
    /// Returns the word at `index`, or `None` past the end.
    fn word(&self, index: usize) -> Option<&'static str>;
}

impl<T, const N: usize> Choices for [(&'static str, T); N] {
    fn word(&self, index: usize) -> Option<&'static str> {
        Some(self.get(index)?.0)
    }
}

/// One option, positional argument or subcommand.
#[derive(Clone, Copy)]
pub struct OptionSpec {
    /// The long form without its dashes. It is also the key for reading the option's values.
    pub name: &'static str,
    /// How it is written.
    pub form: Form,
    /// The letter of its short form.
    pub short: Option<char>,
    /// What the help calls its value.
    pub value_name: &'static str,
    /// The values that it accepts.
    pub allowed: Allowed,
    /// Its description in the help.
    pub help: &'static str,
    /// The environment variable that gives its value when the command line does not.
    pub variable: Option<&'static str>,
    /// The default that the help mentions. The code that reads the option applies it.
    pub shown_default: Option<&'static str>,
    /// Whether the help leaves it out.
    pub is_hidden: bool,
    /// Whether it may be given several times, to collect several values.
    pub is_repeatable: bool,
    /// Whether it must be given.
    pub is_required: bool,
}

impl OptionSpec {
    /// `-h` and `--help`.
    pub const HELP: Self = Self::new(Form::FinalFlag, "help", "", "Print help").short('h');

    /// Describes an option of any form. It accepts any text.
    pub const fn new(
        form: Form,
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
    ) -> Self {
        Self {
            name,
            form,
            short: None,
            value_name,
            allowed: Allowed::Text,
            help,
            variable: None,
            shown_default: None,
            is_hidden: false,
            is_repeatable: false,
            is_required: false,
        }
    }

    /// Describes an option that takes no value.
    pub const fn flag(name: &'static str, help: &'static str) -> Self {
        Self::new(Form::Flag, name, "", help)
    }

    /// Describes an option that needs a value.
    pub const fn value(
        name: &'static str,
        value_name: &'static str,
        allowed: Allowed,
        help: &'static str,
    ) -> Self {
        Self::new(Form::Value, name, value_name, help).allowing(allowed)
    }

    /// Sets the values that it accepts.
    pub const fn allowing(mut self, allowed: Allowed) -> Self {
        self.allowed = allowed;
        self
    }

    /// Gives it a short form.
    pub const fn short(mut self, letter: char) -> Self {
        self.short = Some(letter);
        self
    }

    /// Gives it an environment variable.
    pub const fn variable(mut self, name: &'static str) -> Self {
        self.variable = Some(name);
        self
    }

    /// Has the help mention its default.
    pub const fn shown_default(mut self, value: &'static str) -> Self {
        self.shown_default = Some(value);
        self
    }

    /// Leaves it out of the help.
    pub const fn hidden(mut self) -> Self {
        self.is_hidden = true;
        self
    }

    /// Lets it collect several values.
    pub const fn repeatable(mut self) -> Self {
        self.is_repeatable = true;
        self
    }

    /// Makes it an error to leave it out.
    pub const fn required(mut self) -> Self {
        self.is_required = true;
        self
    }

    pub(super) fn has_long_form(&self) -> bool {
        !matches!(
            self.form,
            Form::Positional | Form::Trailing | Form::Subcommand
        )
    }

    /// Returns the words that it accepts, or nothing if it is not limited to a list of words.
    pub(super) fn choices(&self) -> Vec<&'static str> {
        let mut words = Vec::new();
        while let Allowed::OneOf(choices) = self.allowed
            && let Some(word) = choices.word(words.len())
        {
            words.push(word);
        }
        words
    }
}

/// Shows the option as the help and errors write it, such as `--seed <N>` or `[FILTER]...`.
impl Display for OptionSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value) = (self.name, self.value_name);
        let dots = if self.is_repeatable { "..." } else { "" };
        match self.form {
            Form::Flag | Form::FinalFlag => write!(f, "--{name}"),
            Form::Value => write!(f, "--{name} <{value}>"),
            Form::OptionalValue => write!(f, "--{name}[=<{value}>]"),
            Form::Positional if self.is_required => write!(f, "<{value}>{dots}"),
            Form::Positional | Form::Trailing => write!(f, "[{value}]{dots}"),
            Form::Subcommand => f.write_str(name),
        }
    }
}
