//! The tokio runtime on which async payloads, fixtures and generators run.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::rc::Rc;
use tokio::runtime::{Builder, EnterGuard, Runtime};

thread_local! {
    /// The runtime that [`block_on`] uses.
    static CURRENT: RefCell<Option<RuntimeHandle>> = const { RefCell::new(None) };
}

/// Makes the runtime that the user's `runtime =` option names.
pub(crate) type RuntimeFactory = Rc<dyn Fn() -> Box<dyn Borrow<Runtime>>>;

/// A value that `runtime =` accepts: a runtime, a reference to one, or a function that returns
/// either. `How` only keeps the implementations from overlapping.
#[diagnostic::on_unimplemented(
    message = "`runtime` takes a tokio `Runtime`, or a function that returns one"
)]
pub trait IntoRuntime<How> {
    /// Returns the runtime.
    fn into_runtime(self) -> Box<dyn Borrow<Runtime>>;
}

impl<R: Borrow<Runtime> + 'static> IntoRuntime<()> for R {
    fn into_runtime(self) -> Box<dyn Borrow<Runtime>> {
        Box::new(self)
    }
}

impl<R: Borrow<Runtime> + 'static, F: FnOnce() -> R> IntoRuntime<fn()> for F {
    fn into_runtime(self) -> Box<dyn Borrow<Runtime>> {
        Box::new(self())
    }
}

/// A shared runtime. Its holders keep it alive for as long as any state that was made on it.
#[derive(Clone)]
pub(crate) struct RuntimeHandle(Rc<dyn Borrow<Runtime>>);

impl RuntimeHandle {
    /// Makes the user's runtime or, without a factory, a current-thread one with all drivers on.
    pub fn new(factory: Option<&RuntimeFactory>) -> Self {
        Self(match factory {
            Some(factory) => factory().into(),
            None => Rc::new(
                Builder::new_current_thread()
                    .enable_all()
                    .build()
                    .expect("cannot start a tokio runtime"),
            ),
        })
    }

    fn runtime(&self) -> &Runtime {
        (*self.0).borrow()
    }

    /// Runs `work` inside the runtime, if there is one. [`block_on`], `tokio::spawn` and the `Drop`
    /// of tokio's types then all use that runtime.
    pub fn within<T>(handle: Option<&Self>, work: impl FnOnce() -> T) -> T {
        let _entered = handle.map(Self::enter);
        work()
    }

    /// Makes this the current runtime, both for tokio and for [`block_on`], until the guards drop.
    fn enter(&self) -> (EnterGuard<'_>, RestoreCurrent) {
        (
            self.runtime().enter(),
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

/// Polls until `poll` is ready. This function is not generic, so that tokio's executor is compiled
/// once instead of once for each benchmark.
fn poll_to_completion(poll: &mut dyn FnMut(&mut std::task::Context<'_>) -> std::task::Poll<()>) {
    let handle = CURRENT.with_borrow_mut(|current| {
        current
            .get_or_insert_with(|| RuntimeHandle::new(None))
            .clone()
    });
    handle.runtime().block_on(std::future::poll_fn(poll));
}
