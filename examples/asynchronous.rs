//! Compares async implementations with a synchronous one, on a runtime that you build.
//!
//! Run it with `cargo run --release --example asynchronous -- --bench`.

use mare_mark::{Context, case, fixture, generator};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};

mare_mark::main!();

/// Builds the runtime. Without `runtime =`, the harness builds a current-thread runtime with every
/// driver enabled.
fn bare_runtime() -> Runtime {
    Builder::new_current_thread().build().expect("a runtime")
}

#[generator(id = "number", version = 1)]
async fn number(cx: &mut Context) -> u64 {
    tokio::task::yield_now().await;
    cx.rng().next_u64()
}

#[case(id = "ask", input = number, runtime = bare_runtime)]
fn called(n: u64) -> u32 {
    n.count_ones()
}

#[case(against = called)]
async fn spawned(n: u64) -> u32 {
    tokio::spawn(async move { n.count_ones() })
        .await
        .expect("the task does not panic")
}

type Service = mpsc::Sender<(u64, oneshot::Sender<u32>)>;

#[fixture(id = "service", version = 1, setup = per_run)]
async fn service() -> Service {
    let (service, mut requests): (Service, _) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Some((n, reply)) = requests.recv().await {
            let _ = reply.send(n.count_ones());
        }
    });
    service
}

#[case(against = called, fixture = service)]
async fn messaged(service: &Service, n: u64) -> u32 {
    let (reply, answer) = oneshot::channel();
    service.send((n, reply)).await.expect("the service is up");
    answer.await.expect("the service answers")
}
