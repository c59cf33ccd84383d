//! Another program as an implementation.

use super::capture::{MAX_CAPTURED, Stream};
use super::connection::{ended, timed_out};
use crate::model::{ExecutionOutcome, OutcomeKind};
use crate::runner::payload::Fault;
use crate::runner::spec::Implementation;
use std::cell::OnceCell;
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::future::poll_fn;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::process::Stdio;
use std::task::Poll;
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::runtime::Runtime;

/// The most standard output that is decoded.
const MAX_DECODED: usize = 64 << 20;

type FromInput<I, T> = Box<dyn Fn(&I) -> T>;

/// A program that answers a case with inputs of type `I`, validated and interleaved like any other implementation.
///
/// Each call runs the program once, with no shell. The clock covers all of it: making the arguments, starting the
/// process, reading its output to the end, and decoding that. A program that cannot start, exits with another code than
/// 0, dies, outlasts its timeout or prints what cannot be decoded fails, with its exit code and output as evidence.
///
/// ```
/// use mare_mark::{ExternalCommand, Implementation};
/// use std::time::Duration;
///
/// let lines: Implementation<String, usize> = ExternalCommand::new("wc")
///     .arg("-l")
///     .stdin(|text: &String| text.clone())
///     .env("LC_ALL", "C")
///     .timeout(Duration::from_secs(5))
///     .implementation("wc", |output| output.trim().parse());
/// ```
#[must_use]
pub struct ExternalCommand<I> {
    program: Program,
    arguments: Vec<FromInput<I, Vec<OsString>>>,
    stdin: Option<FromInput<I, Vec<u8>>>,
}

impl<I> fmt::Debug for ExternalCommand<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ExternalCommand")
            .field(&self.program.path)
            .finish()
    }
}

impl<I: 'static> ExternalCommand<I> {
    /// Runs `program`, which is looked up in `PATH` unless it has a folder in it.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let program = Program {
            path: program.into(),
            folder: None,
            env: Vec::new(),
            timeout: None,
            runtime: OnceCell::new(),
        };
        Self {
            program,
            arguments: Vec::new(),
            stdin: None,
        }
    }

    /// Adds an argument that is the same for every input.
    pub fn arg(self, argument: impl Into<OsString>) -> Self {
        let argument = argument.into();
        self.args(move |_| [argument.clone()])
    }

    /// Adds arguments made from the input.
    pub fn args<A: IntoIterator<Item: Into<OsString>>>(
        mut self,
        make: impl Fn(&I) -> A + 'static,
    ) -> Self {
        self.arguments.push(Box::new(move |input| {
            make(input).into_iter().map(Into::into).collect()
        }));
        self
    }

    /// Feeds the program bytes made from the input. Otherwise its standard input is empty.
    pub fn stdin<B: Into<Vec<u8>>>(mut self, make: impl Fn(&I) -> B + 'static) -> Self {
        self.stdin = Some(Box::new(move |input| make(input).into()));
        self
    }

    /// Sets the program's working directory. Under Cargo, the default is the package's root.
    pub fn current_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.program.folder = Some(folder.into());
        self
    }

    /// Sets a variable, on top of the environment that the program inherits.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.program.env.push((name.into(), value.into()));
        self
    }

    /// Kills a call that takes longer. Otherwise only the run's timeout applies.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.program.timeout = Some(timeout);
        self
    }

    /// The implementation whose result is what `decode` makes of the program's standard output, which must be UTF-8.
    #[track_caller]
    pub fn implementation<R: 'static, E: Display>(
        self,
        name: impl Into<String>,
        decode: impl Fn(&str) -> Result<R, E> + 'static,
    ) -> Implementation<I, R> {
        self.binary_implementation(name, move |output| {
            decode(str::from_utf8(output).map_err(|error| error.to_string())?)
                .map_err(|error| error.to_string())
        })
    }

    /// The implementation whose result is what `decode` makes of the program's standard output, of at most 64 MiB.
    #[track_caller]
    pub fn binary_implementation<R: 'static, E: Display>(
        self,
        name: impl Into<String>,
        decode: impl Fn(&[u8]) -> Result<R, E> + 'static,
    ) -> Implementation<I, R> {
        Implementation::reporting(name, move |input| {
            let arguments = self.arguments.iter().flat_map(|make| make(input)).collect();
            let stdin = self.stdin.as_ref().map(|make| make(input));
            let mut output = self
                .program
                .run(arguments, stdin)
                .unwrap_or_else(|fault| fault.raise());
            let reason = match output.stdout.tail.whole().map(&decode) {
                Some(Ok(result)) => return ExecutionOutcome::Value(result),
                Some(Err(error)) => error.to_string(),
                None => format!("it is longer than the limit of {} MiB", MAX_DECODED >> 20),
            };
            let fault = Fault::new(OutcomeKind::ParseFailure, "its output cannot be decoded");
            output
                .explain(Fault {
                    cause: format!("{}: {reason}", fault.cause),
                    exit_code: Some(0),
                    ..fault
                })
                .raise()
        })
    }
}

/// All of a command that does not depend on the input.
struct Program {
    path: PathBuf,
    folder: Option<PathBuf>,
    env: Vec<(OsString, OsString)>,
    timeout: Option<Duration>,
    runtime: OnceCell<io::Result<Runtime>>,
}

struct Output {
    stdout: Stream,
    stderr: Stream,
}

impl Output {
    fn explain(mut self, fault: Fault) -> Box<Fault> {
        Box::new(Fault {
            stdout: self.stdout.tail.evidence(),
            stderr: self.stderr.tail.evidence(),
            ..fault
        })
    }
}

impl Program {
    fn run(&self, arguments: Vec<OsString>, stdin: Option<Vec<u8>>) -> Result<Output, Box<Fault>> {
        let runtime = self.runtime.get_or_init(|| {
            tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
        });
        runtime
            .as_ref()
            .map_err(|error| self.cannot_run(error))?
            .block_on(self.converse(arguments, stdin))
    }

    fn cannot_run(&self, error: &io::Error) -> Box<Fault> {
        let folder = std::path::absolute(self.folder.clone().unwrap_or_else(|| ".".into()))
            .unwrap_or_default();
        let cause = format!(
            "cannot run {} in {}: {error}",
            self.path.display(),
            folder.display()
        );
        Box::new(Fault::new(OutcomeKind::Aborted, cause))
    }

    /// The child stays in the worker's process group, so whatever it starts ends with the worker.
    async fn converse(
        &self,
        arguments: Vec<OsString>,
        stdin: Option<Vec<u8>>,
    ) -> Result<Output, Box<Fault>> {
        let mut command = Command::new(&self.path);
        command
            .args(arguments)
            .envs(self.env.iter().cloned())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.stdin(if stdin.is_some() {
            Stdio::piped()
        } else {
            Stdio::null()
        });
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let mut child = command.spawn().map_err(|error| self.cannot_run(&error))?;
        let mut output = Output {
            stdout: Stream::new(child.stdout.take(), MAX_DECODED, false),
            stderr: Stream::new(child.stderr.take(), MAX_CAPTURED, false),
        };
        let finished = {
            let mut exited = pin!(async {
                if let Some((mut pipe, bytes)) = child.stdin.take().zip(stdin) {
                    // A program need not read all of its input.
                    let _ = pipe.write_all(&bytes).await;
                }
                child.wait().await
            });
            let mut status = None;
            let finished = poll_fn(|cx| {
                let ends = [output.stdout.poll_drain(cx), output.stderr.poll_drain(cx)];
                if status.is_none()
                    && let Poll::Ready(found) = exited.as_mut().poll(cx)
                {
                    status = Some(found);
                }
                status
                    .take_if(|_| ends.iter().all(Poll::is_ready))
                    .map_or(Poll::Pending, Poll::Ready)
            });
            match self.timeout {
                Some(limit) => tokio::time::timeout(limit, finished)
                    .await
                    .map_err(|_| limit),
                None => Ok(finished.await),
            }
        };
        match finished {
            Ok(Ok(status)) if status.success() => Ok(output),
            Ok(Ok(status)) => Err(output.explain(ended(status))),
            Ok(Err(error)) => Err(self.cannot_run(&error)),
            Err(limit) => {
                // It fails only if the program has ended by itself.
                let _ = child.kill().await;
                Err(output.explain(timed_out(limit)))
            }
        }
    }
}
