//! Async payloads: the runtime that they run on, and timed loops that await each call in place.

use super::window::{Outputs, Window, cycle, first_state};
use std::borrow::Borrow;
use std::cell::RefCell;
use std::mem::needs_drop;
use std::rc::Rc;
use tokio::runtime::{Builder, Runtime};

thread_local! {
    static CURRENT: RefCell<Option<RuntimeHandle>> = const { RefCell::new(None) };
}

/// Makes the runtime that a user asked for.
pub(crate) type RuntimeFactory = Rc<dyn Fn() -> Box<dyn Borrow<Runtime>>>;

/// What `runtime =` accepts: a runtime, a reference to one, or a function that gives either.
#[diagnostic::on_unimplemented(
    message = "`runtime` takes a tokio `Runtime`, or a function that returns one"
)]
pub trait IntoRuntime<How> {
    /// The runtime.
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

/// A runtime that lives as long as any state made on it.
#[derive(Clone)]
pub(crate) struct RuntimeHandle(Rc<dyn Borrow<Runtime>>);

impl RuntimeHandle {
    /// The user's runtime, or else one on this thread with every driver on.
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

    /// Runs `work` inside the runtime, if there is one, so that [`block_on`], spawning and `Drop` all find it.
    pub fn within<T>(handle: Option<&Self>, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<RuntimeHandle>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _entered = handle.map(|handle| {
            (
                handle.runtime().enter(),
                Restore(CURRENT.replace(Some(handle.clone()))),
            )
        });
        work()
    }
}

/// Runs a future on the runtime of the implementation or case at work.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    let mut output = None;
    drive(&mut |cx| future.as_mut().poll(cx).map(|value| output = Some(value)));
    output.expect("the future is ready")
}

/// Not generic, so that tokio's executor is compiled once, and not for each benchmark.
fn drive(poll: &mut dyn FnMut(&mut std::task::Context<'_>) -> std::task::Poll<()>) {
    let handle = CURRENT.with_borrow_mut(|current| {
        current
            .get_or_insert_with(|| RuntimeHandle::new(None))
            .clone()
    });
    handle.runtime().block_on(std::future::poll_fn(poll));
}

impl<'w, 'i, I, S> Window<'w, 'i, I, S> {
    /// [`shared`](Self::shared), with the runtime entered before the clock starts.
    #[inline(never)]
    pub fn shared_async<F: Future>(self, mut call: impl FnMut(&'w S, &'i I) -> F) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs): (&'w [S], _) = (states, Outputs::with_room(calls));
        block_on(async {
            meter.start();
            cycle!(turn in turns, calls, outputs.keep(call(&states[turn.state_of::<S>()], turn.input).await));
            meter.stop(calls);
        });
        needs_drop::<F::Output>()
    }

    /// [`exclusive`](Self::exclusive), with the runtime entered before the clock starts.
    #[inline(never)]
    pub fn exclusive_async<F: Future>(self, mut call: impl FnMut(&'w mut S, &'i I) -> F) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let (states, mut outputs) = (
            states[first_state(turns)..].iter_mut(),
            Outputs::with_room(calls),
        );
        block_on(async {
            meter.start();
            for (state, turn) in states.zip(turns) {
                outputs.keep(call(state, turn.input).await);
            }
            meter.stop(calls);
        });
        needs_drop::<F::Output>()
    }

    /// [`owned`](Self::owned), with the runtime entered before the clock starts.
    #[inline(never)]
    pub fn owned_async<F: Future>(self, mut call: impl FnMut(S, &'i I) -> F) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        let (mut states, mut outputs) = (states.drain(..), Outputs::with_room(calls));
        block_on(async {
            meter.start();
            for (turn, state) in turns.iter().zip(&mut states) {
                outputs.keep(call(state, turn.input).await);
            }
            meter.stop(calls);
        });
        needs_drop::<F::Output>()
    }

    /// On the clock: calls on states that are used again, so that their outputs drop in the loop.
    #[inline(never)]
    pub fn discarding_async(self, mut call: impl AsyncFnMut(&mut S, &'i I)) -> bool {
        let Self {
            states,
            turns,
            calls,
            meter,
            ..
        } = self;
        block_on(async {
            meter.start();
            cycle!(turn in turns, calls, call(&mut states[turn.state_of::<S>()], turn.input).await);
            meter.stop(calls);
        });
        false
    }
}
