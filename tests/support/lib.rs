//! What the end-to-end tests share.

pub mod bench;
#[cfg(unix)]
pub mod chromium;
pub mod scripted;
pub mod synthetic;
pub mod tool;

/// Compiles the examples of each page.
macro_rules! doctested {
    ($($name:ident: $page:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $page))]
        mod $name {}
    )*};
}

doctested! {
    readme: "README.md",
    correctness: "docs/correctness.md",
    divan: "docs/divan.md",
    record: "docs/record.md",
    report: "docs/report.md",
    timing: "docs/timing.md",
    tuning: "docs/tuning.md",
    writing: "docs/writing.md",
}
