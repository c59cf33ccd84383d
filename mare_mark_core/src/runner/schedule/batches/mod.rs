//! Batches and blocks: how many calls are timed together, and timing them in a balanced order.

mod blocks;
mod calibration;
mod count_effect;
mod growth;
mod long_loop;
mod order;
mod plan;
mod repeated_ratios;
mod samples;
mod sharing;
mod steady;
mod warmup;

pub(super) use blocks::{
    BlockCounter, Slot, block_start, order_of_turns, record_batch, run_batch, run_blocks,
    slot_request,
};
pub(super) use calibration::{calibrate, record_calibrations};
pub(super) use count_effect::remove_count_effect;
pub(super) use order::cycle_length;
pub(super) use plan::{
    BatchPlan, CountEffect, MAX_SHARED_COST_FACTOR, block_wall_time, lengthen_for_long_round,
};
pub(super) use samples::Samples;
pub(super) use sharing::{lengthen_batches, share_iterations, warm_up_like_batches};
pub(super) use steady::{MIN_CALL_NS, settle, steady_call_ns};
pub(super) use warmup::{MIN_REPORTED_PENALTY, lengthen_warmups};
