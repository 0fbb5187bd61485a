//! Runs another program to its end, or stops it and all that it started.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::{Control, Error};

const POLL: Duration = Duration::from_millis(5);
/// How long a program has to stop by itself before it is killed.
const GRACE: Duration = Duration::from_millis(1500);
pub const MAX_OUTPUT: u64 = 64 << 20;

#[cfg_attr(
    not(feature = "github"),
    expect(dead_code, reason = "only gh's output must be whole")
)]
pub struct Output {
    pub stdout: Vec<u8>,
    /// Whether `stdout` is only the start of what was printed.
    pub is_cut: bool,
}

/// The last lines of some output.
pub fn tail(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(&output[output.len().saturating_sub(1200)..]);
    let lines: Vec<_> = text.trim().lines().collect();
    lines[lines.len().saturating_sub(8)..].join("\n")
}

/// Returns only once the program has really ended.
///
/// `held` becomes its standard input. A lock on that file then lasts as long as the program, even if we are killed.
pub fn run(
    mut command: Command,
    held: Option<&File>,
    control: &Control<'_>,
) -> Result<Output, Error> {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args().take(2));
    let name = words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ");
    let failed = |cause: std::io::Error| Error::Command {
        command: name.clone(),
        source: cause.into(),
    };
    let start = || {
        // Files rather than pipes: nothing has to be drained, and a leftover grandchild cannot hold us up.
        let outputs = [tempfile::tempfile()?, tempfile::tempfile()?];
        command.stdin(
            held.map(File::try_clone)
                .transpose()?
                .map_or_else(Stdio::null, Stdio::from),
        );
        command
            .stdout(outputs[0].try_clone()?)
            .stderr(outputs[1].try_clone()?);
        std::io::Result::Ok((spawn(command)?, outputs))
    };
    let (mut child, outputs) = start().map_err(failed)?;
    let status = loop {
        match child
            .try_wait()
            .map_err(failed)
            .and_then(|status| status.map_or(control.check(), |_| Ok(())).map(|()| status))
        {
            Ok(Some(status)) => break status,
            Ok(None) => std::thread::sleep(POLL),
            Err(error) => {
                stop(&mut *child);
                return Err(error);
            }
        }
    };
    let [stdout, stderr] = outputs.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.take(MAX_OUTPUT + 1).read_to_end(&mut bytes))
            .map(|_| bytes)
    });
    let [stdout, stderr] = [stdout, stderr].map(|bytes| bytes.map_err(failed));
    let stdout = stdout?;
    let stderr = stderr?;
    match status.success() {
        true => Ok(Output {
            is_cut: stdout.len() as u64 > MAX_OUTPUT,
            stdout,
        }),
        false => Err(failed(std::io::Error::other(format!(
            "{status}\n{}",
            tail(if stderr.is_empty() { &stdout } else { &stderr })
        )))),
    }
}

fn stop(child: &mut dyn ChildWrapper) {
    let asked = Instant::now();
    if ask_to_stop(child) {
        while asked.elapsed() < GRACE && matches!(child.try_wait(), Ok(None)) {
            std::thread::sleep(POLL);
        }
    }
    // Fails only if all of them have ended already.
    let _ = child.kill();
}

#[cfg(unix)]
fn spawn(command: Command) -> std::io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command)
        .wrap(process_wrap::std::ProcessGroup::leader())
        .spawn()
}

#[cfg(unix)]
fn ask_to_stop(child: &dyn ChildWrapper) -> bool {
    const SIGTERM: i32 = 15;
    child.signal(SIGTERM).is_ok()
}

#[cfg(windows)]
fn spawn(command: Command) -> std::io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command)
        .wrap(process_wrap::std::JobObject)
        .spawn()
}

#[cfg(windows)]
fn ask_to_stop(_: &dyn ChildWrapper) -> bool {
    false
}

/// Looks on PATH and then where installers put programs, since a desktop application has a short PATH.
pub fn find(program: impl AsRef<Path>) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let usual = std::env::home_dir()
        .map(|home| home.join(".local/bin"))
        .into_iter()
        .chain(["/opt/homebrew/bin".into(), "/usr/local/bin".into()]);
    // A relative entry would run a program out of whatever repository is open.
    let folders = std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .chain(usual);
    let folders: OsString = std::env::join_paths(folders).ok()?;
    which::which_in(
        program.as_ref(),
        Some(folders),
        std::env::current_dir().ok()?,
    )
    .ok()
}
