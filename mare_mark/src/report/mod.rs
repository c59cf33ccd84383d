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

pub(crate) use failure::{failure, failure_name};
pub(crate) use findings::findings;
pub use html::html;
pub(crate) use html::{Figure, Page};
pub use printer::{Format, text};
pub(crate) use printer::{Printer, policy_text};
pub(crate) use text::{plain, shell_words};
