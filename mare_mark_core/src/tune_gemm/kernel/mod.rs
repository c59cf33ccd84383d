//! The microkernels, each of which computes one tile of C.

mod dispatch;
mod portable;
mod tile;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(super) use dispatch::Kernel;
pub use dispatch::Microkernel;
pub(super) use tile::Tile;
