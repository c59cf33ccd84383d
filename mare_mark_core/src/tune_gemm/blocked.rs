//! Multiplies matrices block by block. It loops over blocks and tiles, packs the operands, and
//! calls a microkernel for each tile.
//!
//! Throughout, `i` is a row of C, `j` is a column of C, and `p` is a position along k.

use super::candidate::{Candidate, InvalidCandidate, LoopOrder};
use super::kernel::{Kernel, Tile};
use super::operand::{Operand, Storage};
use super::packing::{Buffer, Panel};
use super::problem::{Problem, Product};
use super::scale::Scale;

/// A valid candidate, with its block sizes fitted to one scale.
#[derive(Debug)]
pub(super) struct Plan {
    scale: Scale,
    order: LoopOrder,
    kernel: Kernel,
    /// The depth of a block.
    kc: usize,
    /// How A and B are cut up and stored.
    operands: [Operand; 2],
}

/// The buffers for the packed copies of A and B.
pub(super) type Workspace = [Buffer; 2];

impl Plan {
    pub(super) fn new(candidate: &Candidate, scale: Scale) -> Result<Self, InvalidCandidate> {
        // This validates the candidate, so it must come before any division by a tile's size.
        let kernel = candidate.kernel()?;
        Ok(Self {
            scale,
            order: candidate.order,
            kernel,
            kc: candidate.kc.min(scale.k),
            operands: candidate.operands(&scale),
        })
    }

    /// Whether there is nothing to compute, because a dimension is zero.
    fn is_empty(&self) -> bool {
        [self.scale.m, self.scale.n, self.scale.k].contains(&0)
    }

    /// Allocates the buffers, and packs the operands that are stored whole.
    pub(super) fn workspace(&self, problem: &Problem) -> Workspace {
        let mut workspace = self
            .operands
            .map(|operand| Buffer::new(operand.buffer_entries(&self.scale, self.kc)));
        for (a_or_b, operand) in self.operands.iter().enumerate() {
            if operand.storage != Storage::Whole || self.is_empty() {
                continue;
            }
            for item in 0..self.scale.batch {
                for p in (0..self.scale.k).step_by(self.kc) {
                    let to = &mut workspace[a_or_b].aligned()
                        [(item * self.scale.k + p) * operand.padded..];
                    matrices(problem, item)[a_or_b]
                        .part(0, operand.padded, p, self.kc)
                        .pack(operand.tile, to);
                }
            }
        }
        workspace
    }

    /// Computes the product into `product`. If k is zero, `product` is left alone, since it starts
    /// as zeros and is then already right.
    pub(super) fn multiply(
        &self,
        problem: &Problem,
        workspace: &mut Workspace,
        product: &mut Product,
    ) {
        if self.is_empty() {
            return;
        }
        let Scale { m, n, k, .. } = self.scale;
        // The axes 0, 1 and 2 are m, n and k.
        let steps = [self.operands[0].block, self.operands[1].block, self.kc];
        let starts = |axis: usize| (0..[m, n, k][axis]).step_by(steps[axis]);
        let [outer, middle, inner] = match self.order {
            LoopOrder::Nkm => [1, 2, 0],
            LoopOrder::Mkn => [0, 2, 1],
            LoopOrder::Mnk => [0, 1, 2],
        };
        for (item, c) in product.values_mut().chunks_exact_mut(m * n).enumerate() {
            let [mut a, mut b] = {
                let [a, b] = workspace.each_mut().map(Buffer::aligned);
                [(0, a), (1, b)].map(|(a_or_b, buffer)| BlockSource {
                    operand: self.operands[a_or_b],
                    matrix: matrices(problem, item)[a_or_b],
                    item,
                    buffer,
                    buffered_block: None,
                })
            };
            let mut at = [0; 3];
            for start in starts(outer) {
                at[outer] = start;
                for start in starts(middle) {
                    at[middle] = start;
                    for start in starts(inner) {
                        at[inner] = start;
                        let [i, j, p] = at;
                        self.multiply_blocks(a.block(i, p, self.kc), b.block(j, p, self.kc), c, at);
                    }
                }
            }
        }
    }

    /// Multiplies a block of A by a block of B, tile by tile. The blocks start at `[i, j, p]`.
    fn multiply_blocks(&self, a: Block<'_>, b: Block<'_>, c: &mut [f64], [i, j, p]: [usize; 3]) {
        let strides = self.scale.strides()[2];
        let mut tile = |row: usize, column: usize| {
            let data = &mut c[(i + row) * strides.0 + (j + column) * strides.1..];
            let (rows, columns) = (
                a.tile.min(a.source.lanes - row),
                b.tile.min(b.source.lanes - column),
            );
            self.kernel.run(
                a.panel(row),
                b.panel(column),
                Tile {
                    data,
                    strides,
                    rows,
                    columns,
                    accumulate: p > 0,
                },
            );
        };
        // The outer loop runs over the block that is reused across calls, so that each of its
        // panels stays in the nearest cache.
        if self.order == LoopOrder::Nkm {
            b.panel_starts()
                .for_each(|column| a.panel_starts().for_each(|row| tile(row, column)));
        } else {
            a.panel_starts()
                .for_each(|row| b.panel_starts().for_each(|column| tile(row, column)));
        }
    }
}

/// The matrices A and B of one product of the batch.
fn matrices(problem: &Problem, item: usize) -> [Panel<'_>; 2] {
    let scale @ Scale { m, n, k, .. } = problem.scale();
    let [a, b, _] = scale.strides();
    [
        Panel {
            data: &problem.a()[item * m * k..],
            lanes: m,
            depth: k,
            lane_stride: a.0,
            depth_stride: a.1,
        },
        Panel {
            data: &problem.b()[item * k * n..],
            lanes: n,
            depth: k,
            lane_stride: b.1,
            depth_stride: b.0,
        },
    ]
}

/// Provides the blocks of one matrix. It packs a block only if the buffer does not already hold it.
struct BlockSource<'a> {
    operand: Operand,
    matrix: Panel<'a>,
    /// The position of the matrix in the batch.
    item: usize,
    buffer: &'a mut [f64],
    /// The first lane and the position along k of the block that is in the buffer.
    buffered_block: Option<(usize, usize)>,
}

impl BlockSource<'_> {
    /// The block that starts at `lane` and `p`, and is at most `kc` deep.
    fn block(&mut self, lane: usize, p: usize, kc: usize) -> Block<'_> {
        let Operand {
            tile,
            block,
            padded,
            storage,
        } = self.operand;
        let source = self.matrix.part(lane, block, p, kc);
        let packed = match storage {
            Storage::InPlace => None,
            Storage::Block => {
                if self.buffered_block.replace((lane, p)) != Some((lane, p)) {
                    source.pack(tile, self.buffer);
                }
                Some(&*self.buffer)
            }
            Storage::Whole => Some(
                &self.buffer[(self.item * self.matrix.depth + p) * padded + lane * source.depth..],
            ),
        };
        Block {
            source,
            packed,
            tile,
        }
    }
}

/// One block of A or B.
struct Block<'a> {
    /// The block in the original matrix.
    source: Panel<'a>,
    /// Its packed copy, if the operand is packed.
    packed: Option<&'a [f64]>,
    /// The lanes of a tile.
    tile: usize,
}

impl Block<'_> {
    /// The first lane of each of the block's panels.
    fn panel_starts(&self) -> impl Iterator<Item = usize> {
        (0..self.source.lanes).step_by(self.tile)
    }

    /// The panel that starts at `lane`. It is one tile wide, and as deep as the block.
    fn panel(&self, lane: usize) -> Panel<'_> {
        let (tile, depth) = (self.tile, self.source.depth);
        match self.packed {
            Some(data) => Panel {
                data: &data[lane * depth..],
                lanes: tile,
                depth,
                lane_stride: 1,
                depth_stride: tile,
            },
            None => self.source.part(lane, tile, 0, depth),
        }
    }
}
