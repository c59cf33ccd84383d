//! Results as text, JSON and HTML.

mod text;
pub(crate) mod units;

pub(crate) use text::{plain, shell_words};
