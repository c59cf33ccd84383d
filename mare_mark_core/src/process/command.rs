//! The public builder that turns another program into an implementation.

use super::program::Program;
use super::run_program::run_program;
use crate::model::{ExecutionOutcome, OutcomeKind};
use crate::runner::spec::Implementation;
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

/// A function that makes a `T` from the benchmark's input.
type FromInput<I, T> = Box<dyn Fn(&I) -> T>;

/// An external program that serves as an implementation of a case whose input has type `I`. It is
/// validated and interleaved like any other implementation.
///
/// Each call runs the program once, without a shell. The measured time covers all of the call:
/// making the arguments, starting the process, reading its output to the end, and decoding it.
///
/// A call fails if the program cannot start, exits with a code other than 0, is killed, exceeds its
/// timeout, or prints something that cannot be decoded. The failure is recorded with the program's
/// exit code and output. In WebAssembly, the implementation is `unsupported`.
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
    /// Creates a command that runs `program`. A name with no folder in it is looked up in `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let program = Program {
            path: program.into(),
            folder: None,
            env: Vec::new(),
            timeout: None,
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

    /// Adds the arguments that `make` computes from the input.
    pub fn args<A: IntoIterator<Item: Into<OsString>>>(
        mut self,
        make: impl Fn(&I) -> A + 'static,
    ) -> Self {
        self.arguments.push(Box::new(move |input| {
            make(input).into_iter().map(Into::into).collect()
        }));
        self
    }

    /// Writes the bytes that `make` computes from the input to the program's standard input. By
    /// default, the program's standard input is empty.
    pub fn stdin<B: Into<Vec<u8>>>(mut self, make: impl Fn(&I) -> B + 'static) -> Self {
        self.stdin = Some(Box::new(move |input| make(input).into()));
        self
    }

    /// Sets the program's working directory. Under Cargo, the default is the package's root.
    pub fn current_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.program.folder = Some(folder.into());
        self
    }

    /// Sets an environment variable, in addition to those that the program inherits.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.program.env.push((name.into(), value.into()));
        self
    }

    /// Kills the program if a call takes longer than `timeout`. By default, only the run's timeout
    /// applies.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.program.timeout = Some(timeout);
        self
    }

    /// Finishes the command as an implementation. Its result is what `decode` returns for the
    /// program's standard output, which must be UTF-8.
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

    /// Finishes the command as an implementation. Its result is what `decode` returns for the bytes
    /// of the program's standard output, which must not exceed 64 MiB.
    #[track_caller]
    pub fn binary_implementation<R: 'static, E: Display>(
        self,
        name: impl Into<String>,
        decode: impl Fn(&[u8]) -> Result<R, E> + 'static,
    ) -> Implementation<I, R> {
        Implementation::reporting(name, move |input| {
            let mut arguments = Vec::new();
            for make in &self.arguments {
                arguments.append(&mut make(input));
            }
            let stdin = self.stdin.as_ref().map(|make| make(input));
            let mut result = None;
            let outcome = run_program(&self.program, arguments, stdin, &mut |output| {
                result = Some(decode(output).map_err(|error| error.to_string())?);
                Ok(())
            });
            if let Err(fault) = outcome {
                if fault.kind == OutcomeKind::Unsupported {
                    return ExecutionOutcome::Unsupported(fault.cause);
                }
                fault.raise();
            }
            ExecutionOutcome::Value(result.expect("a successful run has decoded its output"))
        })
    }
}
