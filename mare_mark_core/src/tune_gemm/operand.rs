//! Describes how A or B is cut into blocks and tiles, and where its packed copy is kept.

use super::scale::Scale;

/// How one operand is cut up and stored. Sizes are in lanes, which are rows of A or columns of B.
#[derive(Debug, Clone, Copy)]
pub(super) struct Operand {
    /// The lanes of a tile.
    pub(super) tile: usize,
    /// The lanes of a block, rounded up to whole tiles.
    pub(super) block: usize,
    /// The lanes of the matrix, rounded up to whole tiles.
    pub(super) padded: usize,
    pub(super) storage: Storage,
}

/// Where the microkernel reads an operand from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// The operand is not packed, and is read from the original matrix.
    InPlace,
    /// One block at a time is packed into a buffer.
    Block,
    /// The whole batch is packed once. The buffer is ordered by matrix, then by block along k, and
    /// then by panel.
    Whole,
}

impl Operand {
    /// Cuts a matrix of `lanes` into blocks of about `block` lanes, and tiles of `tile` lanes.
    pub(super) fn new(lanes: usize, block: usize, tile: usize, storage: Storage) -> Self {
        Self {
            tile,
            block: block.min(lanes).next_multiple_of(tile),
            padded: lanes.next_multiple_of(tile),
            storage,
        }
    }

    /// How many entries the operand's packing buffer holds, if blocks are at most `kc` deep.
    pub(super) fn buffer_entries(&self, scale: &Scale, kc: usize) -> usize {
        match self.storage {
            Storage::InPlace => 0,
            Storage::Block => self.block * kc.min(scale.k),
            Storage::Whole => self.padded * scale.k * scale.batch,
        }
    }
}
