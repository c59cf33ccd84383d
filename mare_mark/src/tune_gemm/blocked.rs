//! The loops over blocks and tiles that feed a microkernel.

use super::{
    Candidate, InvalidCandidate, LoopOrder, Problem, Product, Scale, TimingScope,
    kernel::{Kernel, Tile},
    packing::{Buffer, Panel},
};

/// A valid candidate, fitted to a scale.
#[derive(Debug)]
pub(super) struct Plan {
    scale: Scale,
    order: LoopOrder,
    kernel: Kernel,
    kc: usize,
    operands: [Operand; 2],
}

/// How A or B is cut up and stored.
#[derive(Debug, Clone, Copy)]
struct Operand {
    tile: usize,
    /// The lanes of a block, in whole tiles.
    block: usize,
    /// The lanes of the matrix, in whole tiles.
    padded: usize,
    storage: Storage,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Storage {
    InPlace,
    /// One block is packed at a time.
    Block,
    /// The whole batch is packed once: by matrix, then by block of the depth, then by panel.
    Whole,
}

/// The packed copies of A and B.
pub(super) type Workspace = [Buffer; 2];

impl Plan {
    pub(super) fn new(candidate: &Candidate, scale: Scale) -> Result<Self, InvalidCandidate> {
        let kernel = candidate.kernel()?;
        let operand = |side: usize, lanes: usize, block: usize, tile| Operand {
            tile,
            block: block.min(lanes).next_multiple_of(tile),
            padded: lanes.next_multiple_of(tile),
            storage: match candidate.packs()[side] {
                false => Storage::InPlace,
                true if candidate.prepacks()[side]
                    || candidate.timing == TimingScope::ComputeOnly =>
                {
                    Storage::Whole
                }
                true => Storage::Block,
            },
        };
        let operands = [
            operand(0, scale.m, candidate.mc, candidate.mr),
            operand(1, scale.n, candidate.nc, candidate.nr),
        ];
        Ok(Self {
            scale,
            order: candidate.order,
            kernel,
            kc: candidate.kc.min(scale.k),
            operands,
        })
    }

    fn entries(&self) -> [usize; 2] {
        self.operands.map(|operand| match operand.storage {
            Storage::InPlace => 0,
            Storage::Block => operand.block * self.kc,
            Storage::Whole => operand.padded * self.scale.k * self.scale.batch,
        })
    }

    pub(super) fn workspace_bytes(&self) -> u64 {
        self.entries()
            .into_iter()
            .map(|entries| Buffer::bytes(entries) as u64)
            .sum()
    }

    fn is_empty(&self) -> bool {
        [self.scale.m, self.scale.n, self.scale.k].contains(&0)
    }

    /// Allocates the buffers, and packs the operands that are kept whole.
    pub(super) fn workspace(&self, problem: &Problem) -> Workspace {
        let mut workspace = self.entries().map(Buffer::new);
        for (side, operand) in self.operands.iter().enumerate() {
            if operand.storage != Storage::Whole || self.is_empty() {
                continue;
            }
            for item in 0..self.scale.batch {
                for p in (0..self.scale.k).step_by(self.kc) {
                    let to = &mut workspace[side].aligned()
                        [(item * self.scale.k + p) * operand.padded..];
                    matrices(problem, item)[side]
                        .part(0, operand.padded, p, self.kc)
                        .pack(operand.tile, to);
                }
            }
        }
        workspace
    }

    /// Overwrites `product`, which is already right if the depth is zero.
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
                [(0, a), (1, b)].map(|(side, buffer)| Feed {
                    operand: self.operands[side],
                    matrix: matrices(problem, item)[side],
                    item,
                    buffer,
                    held: None,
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
        // A panel of the block that stays is the one to keep in the nearest cache.
        if self.order == LoopOrder::Nkm {
            b.starts()
                .for_each(|column| a.starts().for_each(|row| tile(row, column)));
        } else {
            a.starts()
                .for_each(|row| b.starts().for_each(|column| tile(row, column)));
        }
    }
}

/// A and B of one item of the batch.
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

/// Hands out the blocks of one matrix, packing one only if the buffer does not hold it.
struct Feed<'a> {
    operand: Operand,
    matrix: Panel<'a>,
    item: usize,
    buffer: &'a mut [f64],
    held: Option<(usize, usize)>,
}

impl Feed<'_> {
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
                if self.held.replace((lane, p)) != Some((lane, p)) {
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

struct Block<'a> {
    source: Panel<'a>,
    packed: Option<&'a [f64]>,
    tile: usize,
}

impl Block<'_> {
    fn starts(&self) -> impl Iterator<Item = usize> {
        (0..self.source.lanes).step_by(self.tile)
    }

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
