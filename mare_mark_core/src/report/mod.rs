//! Shows results as terminal text, Markdown, JSON or an HTML page.

mod answer;
mod append;
mod baselines;
mod case_rows;
mod case_tables;
mod cells;
#[cfg(test)]
mod change_tests;
mod changes;
mod columns;
mod escape;
mod explain_command;
mod explanation;
mod export;
mod failure;
mod findings;
mod function_names;
mod gate;
mod html;
mod key;
mod markdown;
mod notes;
mod policy;
mod printer;
mod style;
mod suites;
mod summary;
mod terminal;
mod terminal_ending;
#[cfg(test)]
mod tests;
pub(crate) mod units;

pub(crate) use escape::{plain, without_ci_commands};
pub(crate) use failure::failure_text;
pub(crate) use gate::GateSummary;
pub use html::html;
pub(crate) use html::{Figure, Page};
pub(crate) use policy::policy_text;
pub(crate) use printer::Printer;
pub use printer::{Format, text};

/// The parts of this module that the `mare-mark` command uses beyond the public API.
pub(crate) mod for_command {
    pub use crate::model::harness::is_harness_path;
    pub use crate::report::changes::about_time;
    pub use crate::report::escape::{plain, shell_words, without_ci_commands};
    pub use crate::report::explanation::{change_or_share, instruction_counts, sampled_time};
    pub use crate::report::failure::{failure_name, failure_text};
    pub use crate::report::gate::GateSummary;
    pub use crate::report::policy::policy_text;
    pub use crate::report::printer::Printer;
    pub use crate::report::style::Style;
}
