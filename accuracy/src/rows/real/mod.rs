//! The rows on the real suites.

pub mod edit;
pub mod memory;
pub mod names;
pub mod same;
pub mod time;
pub mod versions;
pub mod wall_time;
