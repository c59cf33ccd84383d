//! Results as text, JSON and HTML.

mod baselines;
mod export;
mod failure;
mod findings;
mod html;
mod layout;
mod markdown;
mod notes;
mod pretty;
mod printer;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod units;
mod verdict;

pub(crate) use failure::failure_text;
pub(crate) use findings::findings;
pub use html::html;
pub(crate) use html::{Figure, Page};
pub use printer::{Format, text};
pub(crate) use printer::{Printer, policy_text};
pub(crate) use text::plain;

/// The parts of this module that the `mare-mark` command uses beyond the public API.
pub(crate) mod for_command {
    pub use super::failure::{failure_name, failure_text};
    pub use super::printer::{Printer, policy_text};
    pub use super::text::{plain, shell_words};
}
