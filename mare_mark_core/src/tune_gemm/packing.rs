//! Views parts of an operand, and packs them: copies them into the order that a microkernel reads.

/// A view of a rectangular part of A or B.
///
/// Its *lanes* are rows of A or columns of B, so that the same code serves both. Its *depth* runs
/// along k. A *step* is the entries of all lanes at one position `p` of the depth.
#[derive(Clone, Copy)]
pub(super) struct Panel<'a> {
    pub(super) data: &'a [f64],
    pub(super) lanes: usize,
    pub(super) depth: usize,
    /// The distance in `data` from one lane to the next.
    pub(super) lane_stride: usize,
    /// The distance in `data` from one step to the next.
    pub(super) depth_stride: usize,
}

impl<'a> Panel<'a> {
    /// The part that starts at `lane` and `p`. It has `lanes` lanes and `depth` steps, or fewer
    /// where this panel ends.
    #[inline]
    pub(super) fn part(self, lane: usize, lanes: usize, p: usize, depth: usize) -> Self {
        let data = &self.data[lane * self.lane_stride + p * self.depth_stride..];
        Self {
            data,
            lanes: lanes.min(self.lanes - lane),
            depth: depth.min(self.depth - p),
            ..self
        }
    }

    #[inline]
    pub(super) fn at(&self, lane: usize, p: usize) -> f64 {
        self.data[lane * self.lane_stride + p * self.depth_stride]
    }

    /// Whether each step is exactly `width` adjacent entries.
    #[inline]
    pub(super) fn is_contiguous(&self, width: usize) -> bool {
        self.lane_stride == 1 && self.lanes == width
    }

    /// All the steps as one slice, if they are `N` wide and follow one another in memory.
    #[inline(always)]
    pub(super) fn packed<const N: usize>(&self) -> Option<&'a [[f64; N]]> {
        (self.is_contiguous(N) && self.depth_stride == N)
            .then(|| &self.data.as_chunks().0[..self.depth])
    }

    /// The step at `p`. The panel must be contiguous.
    #[inline(always)]
    pub(super) fn slice<const N: usize>(&self, p: usize) -> &'a [f64; N] {
        &self.data[p * self.depth_stride..].as_chunks().0[0]
    }

    /// A slice for each of `N` lanes. If the panel has fewer, its last lane is repeated. The slices
    /// all have the same length, so that a single bounds check serves a whole step.
    #[inline(always)]
    pub(super) fn lanes<const N: usize>(&self) -> [&'a [f64]; N] {
        let length = (self.depth - 1) * self.depth_stride + 1;
        let mut lanes = [&self.data[..length]; N];
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane = &self.data[index.min(self.lanes - 1) * self.lane_stride..][..length];
        }
        lanes
    }

    /// Copies this panel into `to`, as panels of `width` lanes that are each stored step by step.
    /// The last of them is filled up with zeros.
    pub(super) fn pack(self, width: usize, to: &mut [f64]) {
        for (lane, to) in (0..self.lanes)
            .step_by(width)
            .zip(to.chunks_exact_mut(width * self.depth))
        {
            let from = self.part(lane, width, 0, self.depth);
            if from.lanes < width {
                to.fill(0.0);
            }
            // A copy of a constant size compiles to vector moves. Tiles have even sizes, so a
            // single lane is left over only at the edge of a matrix.
            let mut done = 0;
            while done < from.lanes {
                let rest = from.part(done, width, 0, from.depth);
                done += match rest.lanes {
                    8.. => rest.copy_lanes::<8>(&mut to[done..], width),
                    4.. => rest.copy_lanes::<4>(&mut to[done..], width),
                    2.. => rest.copy_lanes::<2>(&mut to[done..], width),
                    _ => rest.copy_lanes::<1>(&mut to[done..], width),
                };
            }
        }
    }

    /// Copies the first `N` lanes into `to`, whose steps are `width` apart. Returns `N`.
    fn copy_lanes<const N: usize>(&self, to: &mut [f64], width: usize) -> usize {
        let lanes = self.lanes::<N>();
        for (p, to) in to.chunks_mut(width).enumerate() {
            let step = if self.lane_stride == 1 {
                *self.slice(p)
            } else {
                gather(&lanes, p * self.depth_stride)
            };
            to[..N].copy_from_slice(&step);
        }
        N
    }
}

/// Collects the entry at `offset` from each lane.
#[inline(always)]
pub(super) fn gather<const N: usize>(lanes: &[&[f64]; N], offset: usize) -> [f64; N] {
    let mut step = [0.0; N];
    for index in 0..N {
        step[index] = lanes[index][offset];
    }
    step
}

/// Memory for packed panels. Its usable part starts on a cache line, so that no vector load spans
/// two lines.
#[derive(Debug)]
pub(super) struct Buffer(Vec<f64>);

impl Buffer {
    const CACHE_LINE_BYTES: usize = 64;

    pub(super) fn new(entries: usize) -> Self {
        Self(vec![0.0; Self::bytes(entries) / size_of::<f64>()])
    }

    /// How many bytes a buffer of `entries` allocates, including the room to align it.
    pub(super) fn bytes(entries: usize) -> usize {
        if entries == 0 {
            0
        } else {
            entries * size_of::<f64>() + Self::CACHE_LINE_BYTES
        }
    }

    /// The usable part of the buffer.
    pub(super) fn aligned(&mut self) -> &mut [f64] {
        let skip =
            self.0.as_ptr().addr().wrapping_neg() % Self::CACHE_LINE_BYTES / size_of::<f64>();
        self.0.get_mut(skip..).unwrap_or_default()
    }
}
