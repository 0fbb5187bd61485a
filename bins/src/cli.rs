//! Exit codes, logging and printing. Data goes to stdout and everything else to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Runs the body of `main`: exit 0 on success or a closed pipe, otherwise the error and exit 1.
///
/// Misuse exits with 2 from clap. `DSH_LOG` (`off` to `trace`, `warn` by default) sets the log level.
pub fn run(body: impl FnOnce() -> anyhow::Result<()> + Send) -> ExitCode {
    run_logging(LevelFilter::WARN, body)
}

/// Like [`run`], with another log level for when `DSH_LOG` is unset.
pub fn run_logging(
    default: LevelFilter,
    body: impl FnOnce() -> anyhow::Result<()> + Send,
) -> ExitCode {
    let level = std::env::var("DSH_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(default);
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(io::stderr)
        .with_target(false)
        .without_time()
        .log_internal_errors(false)
        .finish()
        // Below this level rmcp logs whole messages, and DSH sends passwords in them.
        .with(
            Targets::new()
                .with_default(level)
                .with_target("rmcp", level.min(LevelFilter::INFO)),
        )
        .init();
    match on_large_stack(body) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<ClosedPipe>() => ExitCode::SUCCESS,
        Err(error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Windows gives the main thread 1 MiB, where our limits of depth assume the 8 of other systems.
fn on_large_stack(body: impl FnOnce() -> anyhow::Result<()> + Send) -> anyhow::Result<()> {
    if !cfg!(windows) {
        return body();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(8 << 20);
        let outcome = thread.spawn_scoped(scope, body)?.join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The reader of stdout has gone. A broken pipe to anything else is a failure.
#[derive(Debug)]
struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("standard output was closed")
    }
}

/// Streams data to a buffered stdout.
pub fn write(body: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    body(&mut out)
        .and_then(|()| out.flush())
        .map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => anyhow::Error::msg(ClosedPipe),
            _ => error.into(),
        })
}

/// Prints data and a newline.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    write(|out| writeln!(out, "{text}"))
}

/// Prints data as indented JSON.
pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    write(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Blanks control characters but newlines, so that text from outside cannot drive a terminal.
pub fn printable(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() && character != '\n',
        " ",
    )
}

/// Tells the user something that is not data.
pub fn note(text: impl Display) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{text}");
}

/// Runs `future` on a new single-threaded runtime, and does not wait for blocking work left behind.
pub fn block_on<T>(future: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(future);
    // A read of stdin cannot be interrupted, so waiting for it would hang after a signal.
    runtime.shutdown_background();
    outcome
}
