//! Runs blocking calls on another thread, and hands their results to the thread that waits.

use super::wait_set::WaitSet;
use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;
use std::{io, thread};

/// A helper thread blocks when this many of its messages have not been received.
const MAX_QUEUED_MESSAGES: usize = 16;

/// A thread that sends messages of type `T`. It unparks the thread that started it after each
/// message, and when it finishes.
pub(super) struct HelperThread<T> {
    messages: Receiver<T>,
    /// A message that `register` took from the queue to see whether there was one.
    peeked: Cell<Option<T>>,
}

impl<T: Send + 'static> HelperThread<T> {
    /// Runs `work` on a new thread. Its argument sends a message, and returns `false` if this value
    /// has been dropped.
    pub fn spawn(work: impl FnOnce(&dyn Fn(T) -> bool) + Send + 'static) -> io::Result<Self> {
        let (sender, messages) = mpsc::sync_channel(MAX_QUEUED_MESSAGES);
        let owner = thread::current();
        thread::Builder::new().spawn(move || {
            work(&|message| {
                let is_sent = sender.send(message).is_ok();
                owner.unpark();
                is_sent
            });
            drop(sender);
            owner.unpark();
        })?;
        Ok(Self {
            messages,
            peeked: Cell::new(None),
        })
    }

    /// The next message. The error is `Disconnected` once the thread has finished.
    pub fn try_receive(&self) -> Result<T, TryRecvError> {
        match self.peeked.take() {
            Some(message) => Ok(message),
            None => self.messages.try_recv(),
        }
    }

    /// Waits for the next message. Returns `None` if the thread finishes or `timeout` passes first.
    pub fn receive_within(&self, timeout: Duration) -> Option<T> {
        let peeked = self.peeked.take();
        peeked.or_else(|| self.messages.recv_timeout(timeout).ok())
    }

    /// Makes `set` wake when there is a message, or the thread has finished.
    pub fn register(&self, set: &mut WaitSet) {
        match self.try_receive() {
            Err(TryRecvError::Empty) => return,
            Err(TryRecvError::Disconnected) => {}
            Ok(message) => self.peeked.set(Some(message)),
        }
        set.add_ready_source();
    }
}
