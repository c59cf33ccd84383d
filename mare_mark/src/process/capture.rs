//! Keeping the end of what a process prints, however much that is.

use crate::model::MAX_TEXT;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll};
use tokio::io::{AsyncRead, ReadBuf};

/// The most bytes kept of one stream.
pub(super) const MAX_CAPTURED: usize = 1 << 20;
const MARK: &str = "[cut]…";

/// The last bytes of a stream.
#[derive(Debug)]
pub(crate) struct Tail {
    bytes: VecDeque<u8>,
    limit: usize,
    is_cut: bool,
}

impl Default for Tail {
    fn default() -> Self {
        Self::new(MAX_CAPTURED)
    }
}

impl Tail {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            bytes: VecDeque::new(),
            limit,
            is_cut: false,
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let excess = self.bytes.len().saturating_sub(self.limit);
        self.bytes.drain(..excess);
        self.is_cut |= excess > 0;
    }

    pub(super) fn append(&mut self, other: &mut Self) {
        self.push(other.bytes.make_contiguous());
        self.is_cut |= other.is_cut;
    }

    /// Every byte of the stream, unless some were dropped.
    pub(super) fn whole(&mut self) -> Option<&[u8]> {
        (!self.is_cut).then(|| &*self.bytes.make_contiguous())
    }

    /// At most `limit` bytes of text from the end, after a mark if there was more; `None` for an empty stream.
    fn last(&mut self, limit: usize) -> Option<String> {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        if !self.is_cut && text.len() <= limit {
            return (!text.is_empty()).then(|| text.into_owned());
        }
        let start = (text.len().saturating_sub(limit - MARK.len())..)
            .find(|&at| text.is_char_boundary(at))?;
        Some(format!("{MARK}{}", &text[start..]))
    }

    /// All that was kept.
    pub fn text(&mut self) -> Option<String> {
        self.last(self.limit)
    }

    /// As much as a record takes.
    pub(super) fn evidence(&mut self) -> Option<String> {
        self.last(MAX_TEXT)
    }
}

/// What workers printed.
#[derive(Debug, Default)]
pub(crate) struct Printed {
    pub stdout: Tail,
    pub stderr: Tail,
}

/// A child's standard output or error.
pub(super) struct Stream {
    pipe: Option<Pin<Box<dyn AsyncRead>>>,
    /// Whether to pass it on to our standard error as it comes.
    forwards: bool,
    pub tail: Tail,
}

impl Stream {
    pub fn new(pipe: Option<impl AsyncRead + 'static>, limit: usize, forwards: bool) -> Self {
        Self {
            pipe: pipe.map(|pipe| Box::pin(pipe) as _),
            forwards,
            tail: Tail::new(limit),
        }
    }

    /// Takes what is waiting, but only so much that a flood cannot starve the caller. Ready once the stream has ended.
    pub fn poll_drain(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let mut space = [MaybeUninit::uninit(); 16 << 10];
        for _ in 0..16 {
            let Some(pipe) = &mut self.pipe else {
                return Poll::Ready(());
            };
            let mut buffer = ReadBuf::uninit(&mut space);
            let read = std::task::ready!(pipe.as_mut().poll_read(cx, &mut buffer));
            if read.is_err() || buffer.filled().is_empty() {
                self.pipe = None;
            }
            self.tail.push(buffer.filled());
            if self.forwards {
                // With standard error closed, there is nobody to tell.
                let _ = io::stderr().write_all(buffer.filled());
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_leaves_its_end_behind_a_mark() {
        let mut tail = Tail::default();
        assert_eq!(tail.evidence(), None);
        (0..3).for_each(|_| tail.push("é".repeat(MAX_CAPTURED / 3).as_bytes()));
        tail.push(b"\xff last");
        assert_eq!((tail.bytes.len(), tail.whole()), (MAX_CAPTURED, None));
        let text = tail.evidence().unwrap();
        assert!(
            text.len() <= MAX_TEXT
                && text.starts_with("[cut]…é")
                && text.ends_with("é\u{fffd} last")
        );
    }
}
