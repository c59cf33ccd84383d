//! The names of the output formats, which bench executables and the `mare-mark` command share.

use crate::report::Format;

/// The values of `--output-format`.
pub const FORMATS: [(&str, Format); 5] = [
    ("pretty", Format::Pretty),
    ("json", Format::Json),
    ("markdown", Format::Markdown),
    ("bencher", Format::Bencher),
    ("bmf", Format::Bmf),
];
