//! Runs the `git` program, for a repository that libgit2 cannot read.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// A partial clone fetches old versions of files, which may hang.
const TIMEOUT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(1);
/// A hook sets these, and they would lead git to another repository than the folder's.
const REDIRECTIONS: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
];

/// What git prints, or `None` if it answers "no" by the exit code 1.
pub fn ask(folder: &Path, arguments: &[&str], input: &[u8]) -> io::Result<Option<Vec<u8>>> {
    // Files rather than pipes, so that nothing has to be drained meanwhile.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut stdout = tempfile::tempfile()?;
    let mut stderr = tempfile::tempfile()?;
    let mut command = Command::new("git");
    command
        .arg("-C")
        .arg(folder)
        // The monitor is a command from the repository's config.
        .args([
            "-c",
            "core.fsmonitor=false",
            "--no-optional-locks",
            "--literal-pathspecs",
        ])
        .args(arguments)
        .env("GIT_TERMINAL_PROMPT", "0")
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    for name in REDIRECTIONS {
        command.env_remove(name);
    }
    let mut child = command.spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > TIMEOUT {
            child.kill()?;
            child.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        std::thread::sleep(POLL);
    };
    let read = |file: &mut std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    match status.code() {
        Some(0) => read(&mut stdout).map(Some),
        Some(1) => Ok(None),
        _ => {
            let message = read(&mut stderr)?;
            let message = String::from_utf8_lossy(&message);
            Err(io::Error::other(message.lines().next().unwrap_or_default()))
        }
    }
}

/// The one line that git prints, if it has an answer.
pub fn line(folder: &Path, arguments: &[&str]) -> io::Result<Option<String>> {
    let output = ask(folder, arguments, b"")?;
    Ok(output.map(|output| String::from_utf8_lossy(&output).trim_end().into()))
}

/// The records that git prints when given `-z`.
pub fn records(folder: &Path, arguments: &[&str]) -> io::Result<Vec<String>> {
    let output = ask(folder, arguments, b"")?.ok_or_else(|| io::Error::other("it failed"))?;
    let output = String::from_utf8_lossy(&output);
    Ok(output.split_terminator('\0').map(String::from).collect())
}

/// What `library` says, or else what `program` does. An error names both causes.
pub fn either<T>(
    library: impl FnOnce() -> Result<T, git2::Error>,
    program: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    library().or_else(|first| {
        program().map_err(|second| {
            let first = first.message();
            io::Error::other(format!(
                "libgit2 failed ({first}), and so did the git program ({second})"
            ))
        })
    })
}
