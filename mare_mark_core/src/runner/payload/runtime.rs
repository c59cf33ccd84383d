//! The runtime on which async payloads, fixtures and generators run.
//!
//! It is always tokio's. The crate `mare_mark` supplies it, so that this crate can be compiled
//! without waiting for tokio.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;
use std::task::{Context, Poll};

/// Makes the runtime of async code that names none.
static DEFAULT_FACTORY: OnceLock<fn() -> Box<dyn AsyncRuntime>> = OnceLock::new();

thread_local! {
    /// The runtime that [`block_on`] uses.
    static CURRENT: RefCell<Option<RuntimeHandle>> = const { RefCell::new(None) };
}

/// What the library needs of a runtime.
pub trait AsyncRuntime {
    /// Makes this the runtime that spawned tasks and new sockets and timers use, until the result
    /// is dropped.
    fn enter(&self) -> Box<dyn Entered + '_>;

    /// Polls until `poll` is ready. It is not generic, so the executor is compiled once instead of
    /// once for each benchmark.
    fn poll_to_completion(&self, poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>);
}

/// A value that leaves a runtime when it is dropped.
pub trait Entered {}

impl<T> Entered for T {}

/// Makes the runtime that the user's `runtime =` option names.
pub(crate) type RuntimeFactory = Rc<dyn Fn() -> Box<dyn AsyncRuntime>>;

/// Says how to make the runtime of async code that names none. `main!` calls this before any such
/// code can run, and only the first call counts.
pub fn set_default_runtime(factory: fn() -> Box<dyn AsyncRuntime>) {
    DEFAULT_FACTORY.get_or_init(|| factory);
}

/// A shared runtime. Its holders keep it alive for as long as any state that was made on it.
#[derive(Clone)]
pub(crate) struct RuntimeHandle(Rc<dyn AsyncRuntime>);

impl RuntimeHandle {
    /// Makes the user's runtime or, without a factory, the default one.
    pub fn new(factory: Option<&RuntimeFactory>) -> Self {
        let runtime = match factory {
            Some(factory) => factory(),
            None => DEFAULT_FACTORY.get().expect("`main!` has set the default")(),
        };
        Self(runtime.into())
    }

    /// Runs `work` inside the runtime, if there is one. [`block_on`], `tokio::spawn` and the `Drop`
    /// of tokio's types then all use that runtime.
    pub fn within<T>(handle: Option<&Self>, work: impl FnOnce() -> T) -> T {
        let _entered = handle.map(Self::enter);
        work()
    }

    /// Makes this the current runtime, both for tokio and for [`block_on`], until the guards drop.
    fn enter(&self) -> (Box<dyn Entered + '_>, RestoreCurrent) {
        (
            self.0.enter(),
            RestoreCurrent(CURRENT.replace(Some(self.clone()))),
        )
    }
}

/// Puts the previous runtime back in [`CURRENT`] when it is dropped.
struct RestoreCurrent(Option<RuntimeHandle>);

impl Drop for RestoreCurrent {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

/// Runs a future to completion on the runtime of the current implementation or case.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    let mut output = None;
    poll_to_completion(&mut |cx| future.as_mut().poll(cx).map(|value| output = Some(value)));
    output.expect("the future is ready")
}

fn poll_to_completion(poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>) {
    let handle = CURRENT.with_borrow_mut(|current| {
        current
            .get_or_insert_with(|| RuntimeHandle::new(None))
            .clone()
    });
    handle.0.poll_to_completion(poll);
}
