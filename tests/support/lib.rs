//! Helpers that the end-to-end tests share. This crate also runs the examples in the README and in
//! `docs/` as doctests.

pub mod bench;
#[cfg(unix)]
pub mod chromium;
pub mod command;
pub mod files;
pub mod scripted;
pub mod synthetic;
pub mod tool;

/// Makes the Rust examples in each Markdown page into doctests.
macro_rules! doctested {
    ($($name:ident: $page:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $page))]
        mod $name {}
    )*};
}

doctested! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    correctness: "docs/correctness.md",
    divan: "docs/divan.md",
    libtest: "docs/libtest.md",
    record: "docs/record.md",
    report: "docs/report.md",
    timing: "docs/timing.md",
    tuning: "docs/tuning.md",
    tutorial: "docs/tutorial.md",
    writing: "docs/writing.md",
}
