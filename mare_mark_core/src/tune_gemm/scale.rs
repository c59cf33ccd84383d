//! Describes the size of a multiplication, and how its matrices are laid out in memory.

use std::fmt;

/// How a matrix is laid out in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Each row is contiguous.
    RowMajor,
    /// Each column is contiguous.
    ColumnMajor,
}

impl Layout {
    /// The distances in memory from an entry to the one below it and to the one on its right,
    /// counted in entries.
    pub fn strides(self, rows: usize, columns: usize) -> (usize, usize) {
        match self {
            Self::RowMajor => (columns, 1),
            Self::ColumnMajor => (1, rows),
        }
    }
}

/// The size of a multiplication: a batch of products of an `m × k` matrix A and a `k × n` matrix B.
/// Computing the whole batch once is called a *use*.
///
/// ```
/// use mare_mark::tune_gemm::{Layout::*, Scale};
///
/// assert_eq!(Scale::square(256).to_string(), "256x256x256");
/// let scale = Scale::new(8, 4, 2).batch(3).reuse(5).layouts(RowMajor, ColumnMajor, RowMajor);
/// assert_eq!(scale.to_string(), "8x4x2-b3-r5-rcr");
/// assert_eq!(scale.gflops(192.0), 2.0);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Scale {
    /// The rows of A and C.
    pub m: usize,
    /// The columns of B and C.
    pub n: usize,
    /// The columns of A and the rows of B.
    pub k: usize,
    /// How many independent products one use computes.
    pub batch: usize,
    /// How many uses share one preparation under
    /// [`TimingScope::Amortised`](super::TimingScope::Amortised).
    pub reuse: usize,
    /// The layouts of A, B and C.
    pub layouts: [Layout; 3],
}

impl Scale {
    /// The scale of a single product of row-major matrices, which is used once.
    pub const fn new(m: usize, n: usize, k: usize) -> Self {
        Self {
            m,
            n,
            k,
            batch: 1,
            reuse: 1,
            layouts: [Layout::RowMajor; 3],
        }
    }

    /// Like [`new`](Self::new), with `m`, `n` and `k` all equal to `side`.
    pub const fn square(side: usize) -> Self {
        Self::new(side, side, side)
    }

    /// Sets the number of independent products.
    pub const fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets the number of uses that share one preparation.
    ///
    /// # Panics
    ///
    /// If `reuse` is zero.
    pub const fn reuse(self, reuse: usize) -> Self {
        assert!(reuse > 0, "a reuse count must be at least 1");
        Self { reuse, ..self }
    }

    /// Sets the layout of each matrix.
    pub const fn layouts(self, a: Layout, b: Layout, c: Layout) -> Self {
        Self {
            layouts: [a, b, c],
            ..self
        }
    }

    /// The floating-point operations of one use: `2·m·n·k·batch`.
    pub fn flops(&self) -> f64 {
        2.0 * self.m as f64 * self.n as f64 * self.k as f64 * self.batch as f64
    }

    /// The speed, in GFLOP/s, at which one use takes `nanoseconds`.
    pub fn gflops(&self, nanoseconds: f64) -> f64 {
        self.flops() / nanoseconds
    }

    /// The strides of A, B and C.
    pub(super) fn strides(&self) -> [(usize, usize); 3] {
        let [a, b, c] = self.layouts;
        [
            a.strides(self.m, self.k),
            b.strides(self.k, self.n),
            c.strides(self.m, self.n),
        ]
    }

    /// How many entries the whole batch has in A, in B and in C.
    pub(super) fn lengths(&self) -> [usize; 3] {
        [(self.m, self.k), (self.k, self.n), (self.m, self.n)].map(|(rows, columns)| {
            let length = rows
                .checked_mul(columns)
                .and_then(|one| one.checked_mul(self.batch));
            length.unwrap_or_else(|| panic!("the matrices of {self} do not fit in memory"))
        })
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.m, self.n, self.k)?;
        if self.batch != 1 {
            write!(f, "-b{}", self.batch)?;
        }
        if self.reuse != 1 {
            write!(f, "-r{}", self.reuse)?;
        }
        if self.layouts.contains(&Layout::ColumnMajor) {
            let [a, b, c] = self
                .layouts
                .map(|layout| if layout == Layout::RowMajor { 'r' } else { 'c' });
            write!(f, "-{a}{b}{c}")?;
        }
        Ok(())
    }
}
