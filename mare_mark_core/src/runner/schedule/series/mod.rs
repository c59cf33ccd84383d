//! A series: the rounds whose times enter a verdict, from the first until the rule for stopping.

mod concurrent;
mod controls;
mod exclusive;
mod extra_time;
mod interleaved;
mod round_plan;
mod rounds;
mod stopping;
mod turns;

pub(super) use rounds::run_confirmatory_rounds;
