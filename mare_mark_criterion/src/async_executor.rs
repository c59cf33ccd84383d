//! The executors that can run the futures of an async benchmark. Each needs its own Cargo feature.

/// Runs a future to completion. It is called once for each batch of calls.
pub trait AsyncExecutor {
    /// Blocks until `future` is ready.
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T;
}

/// The executor of the `futures` crate. It needs the feature `async_futures`.
#[cfg(feature = "async_futures")]
#[derive(Debug)]
pub struct FuturesExecutor;

/// The executor of the `smol` crate. It needs the feature `async_smol`.
#[cfg(feature = "async_smol")]
#[derive(Debug)]
pub struct SmolExecutor;

/// The executor of the `async-std` crate. It needs the feature `async_std`.
#[cfg(feature = "async_std")]
#[derive(Debug)]
pub struct AsyncStdExecutor;

/// Implements [`AsyncExecutor`] for each type, if its feature is enabled.
macro_rules! executors {
    ($($feature:literal: $executor:ty => |$this:pat_param, $future:ident| $run:expr;)*) => {$(
        #[cfg(feature = $feature)]
        impl AsyncExecutor for $executor {
            fn block_on<T>(&self, $future: impl Future<Output = T>) -> T {
                let $this = self;
                $run
            }
        }
    )*};
}

executors! {
    "async_futures": FuturesExecutor => |_, future| futures_executor::block_on(future);
    // `smol::block_on` is a re-export of this function.
    "async_smol": SmolExecutor => |_, future| async_io::block_on(future);
    "async_std": AsyncStdExecutor => |_, future| async_std::task::block_on(future);
    "async_tokio": tokio::runtime::Runtime => |runtime, future| tokio::runtime::Runtime::block_on(runtime, future);
    "async_tokio": &tokio::runtime::Runtime => |runtime, future| tokio::runtime::Runtime::block_on(runtime, future);
    "async_tokio": tokio::runtime::Handle => |handle, future| tokio::runtime::Handle::block_on(handle, future);
    "async_tokio": &tokio::runtime::Handle => |handle, future| tokio::runtime::Handle::block_on(handle, future);
}
