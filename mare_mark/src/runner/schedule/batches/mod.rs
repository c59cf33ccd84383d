//! Batches and blocks: how many calls are timed together, and timing them in a balanced order.

mod blocks;
mod calibration;
mod order;
mod plan;
mod samples;
mod sharing;
mod warmup;

pub(super) use blocks::{BlockCounter, run_blocks};
pub(super) use calibration::{calibrate_batches, record_calibrations};
pub(super) use order::cycle_length;
pub(super) use plan::{BatchPlan, block_wall_time};
pub(super) use samples::Samples;
pub(super) use warmup::{MIN_REPORTED_PENALTY, lengthen_warmups};
