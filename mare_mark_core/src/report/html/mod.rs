//! Writes the HTML report, which is one page for any number of runs.

mod badges;
mod benchmarks;
mod case_notes;
mod cases;
mod causes;
mod correctness;
mod explanations;
mod figure;
mod flame_graph;
mod markup;
mod overview;
mod page;
mod runs;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use figure::Figure;
pub(crate) use page::Page;
pub use page::html;
