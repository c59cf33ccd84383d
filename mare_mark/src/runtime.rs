//! Gives the library tokio's runtime, on which async payloads, fixtures and generators run.

use mare_mark_core::__private::{AsyncRuntime, Entered, set_default_runtime};
use std::borrow::Borrow;
use std::future::poll_fn;
use std::task::{Context, Poll};
use tokio::runtime::{Builder, Runtime};

struct Tokio(Box<dyn Borrow<Runtime>>);

impl Tokio {
    fn runtime(&self) -> &Runtime {
        (*self.0).borrow()
    }
}

impl AsyncRuntime for Tokio {
    fn enter(&self) -> Box<dyn Entered + '_> {
        Box::new(self.runtime().enter())
    }

    fn poll_to_completion(&self, poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>) {
        self.runtime().block_on(poll_fn(poll));
    }
}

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

/// Returns a function that makes the runtime which the option `runtime =` names. `option` evaluates
/// the option's expression.
pub fn runtime_factory<R: IntoRuntime<How>, How>(
    option: impl Fn() -> R,
) -> impl Fn() -> Box<dyn AsyncRuntime> {
    move || Box::new(Tokio(option().into_runtime()))
}

/// Makes async code that names no runtime run on a current-thread one, with all drivers on.
pub fn use_tokio_by_default() {
    set_default_runtime(|| {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.expect("cannot start a tokio runtime");
        Box::new(Tokio(Box::new(runtime)))
    });
}
