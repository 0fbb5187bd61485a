//! Everything that differs between Unix and Windows.

use tokio::io::{AsyncRead, AsyncWrite};

pub(crate) use imp::{Group, stdio, usual_folders, widen_pipe};

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

#[cfg(unix)]
mod imp {
    use std::fs::File;
    use std::io::{PipeWriter, Write};
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::FileTypeExt;
    use std::path::{Path, PathBuf};
    use std::process::Stdio;
    use std::time::Duration;
    use std::{env, io};

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
    use tokio::net::UnixStream;
    use tokio::net::unix::pipe;
    use tokio::process::{Child, Command};

    use super::{Input, Output};

    /// Waits for its stdin to close, which happens however this process dies, and then ends its own group.
    /// Linux's parent-death signal would miss a server behind a launcher, and macOS has none.
    const GUARD: &str = "trap '' TERM INT HUP; read server; read _
        kill -s TERM -- ${server:+-$server} 0; sleep 1; kill -s KILL -- ${server:+-$server} 0";

    /// A server and its descendants, except daemons that have left for a session of their own.
    ///
    /// Not process-wrap's group, which ends only if this process lives to drop it.
    pub(crate) struct Group {
        /// The guard's process group, and the one that a launcher such as `timeout` makes for itself.
        ids: Vec<Pid>,
        guard: Option<(Child, PipeWriter)>,
    }

    impl Group {
        /// The guard comes first and the server is born into its group, so it is never unguarded.
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let mut guard = spawn_guard()
                .inspect_err(|error| {
                    tracing::warn!("the server would outlive a killed bridge: /bin/sh: {error}")
                })
                .ok();
            let leader = guard.as_ref().and_then(|(guard, _)| pid(guard));
            let child = command.process_group(Pid::as_raw(leader)).spawn()?;
            if let (Some((_, lifeline)), Some(id)) = (&mut guard, child.id()) {
                let _ = lifeline.write_all(format!("{id}\n").as_bytes());
            }
            let ids = leader.into_iter().chain(pid(&child)).collect();
            Ok((child, Self { ids, guard }))
        }

        pub fn terminate(&self) {
            self.signal(Signal::TERM);
        }

        /// Kills all that is left, the guard included, and waits until it has gone.
        pub async fn kill(mut self) {
            self.signal(Signal::KILL);
            if let Some((guard, _)) = &mut self.guard {
                let _ = guard.wait().await;
            }
            // The server behind a launcher is not our child, so there is nothing to wait on.
            while self
                .ids
                .iter()
                .any(|id| test_kill_process_group(*id).is_ok())
            {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }

        fn signal(&self, signal: Signal) {
            for id in &self.ids {
                let _ = kill_process_group(*id, signal);
            }
        }
    }

    fn spawn_guard() -> io::Result<(Child, PipeWriter)> {
        let (stdin, lifeline) = io::pipe()?;
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD, "cbm-guard"])
            .env_clear()
            .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
            .current_dir("/")
            .stdin(stdin)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok((guard, lifeline))
    }

    fn pid(process: &Child) -> Option<Pid> {
        Pid::from_raw(process.id()?.cast_signed())
    }

    pub(crate) fn usual_folders() -> Vec<PathBuf> {
        const IN_HOME: &[&str] = &[
            ".local/bin",
            "bin",
            ".cargo/bin",
            "go/bin",
            ".npm-global/bin",
            ".volta/bin",
            ".bun/bin",
            ".local/share/pnpm",
            "Library/pnpm",
            ".local/share/fnm/aliases/default/bin",
            ".local/share/mise/shims",
            ".asdf/shims",
            ".pyenv/shims",
            ".nix-profile/bin",
        ];
        const IN_ROOT: &[&str] = &[
            "/opt/homebrew/bin",
            "/home/linuxbrew/.linuxbrew/bin",
            "/usr/local/bin",
            "/usr/bin",
            "/bin",
        ];
        let mut folders = Vec::new();
        if let Some(home) = env::home_dir() {
            folders.extend(IN_HOME.iter().map(|folder| home.join(folder)));
            folders.extend(nvm_folders(&home));
        }
        folders.extend(IN_ROOT.iter().map(PathBuf::from));
        folders
    }

    /// The `bin` of each Node version that nvm installed, newest first.
    fn nvm_folders(home: &Path) -> impl Iterator<Item = PathBuf> {
        let mut versions: Vec<_> = home
            .join(".nvm/versions/node")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        versions.sort_by_cached_key(|entry| {
            let name = entry.file_name();
            name.to_string_lossy()
                .split(['v', '.'])
                .filter_map(|part| part.parse().ok())
                .collect::<Vec<u32>>()
        });
        versions
            .into_iter()
            .rev()
            .map(|entry| entry.path().join("bin"))
    }

    /// Lets a large reply cross the pipe in a few steps instead of one for every 64 KiB. More would
    /// use up the allowance that all of a user's pipes share.
    pub(crate) fn widen_pipe(pipe: &impl AsFd) {
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(pipe, 256 << 10);
        #[cfg(not(target_os = "linux"))]
        let _ = pipe;
    }

    /// Tokio's own stdin and stdout hand each read and write to another thread, which would double
    /// the latency that the bridge adds. Hosts give us pipes or sockets, and those can be polled.
    pub(crate) fn stdio() -> io::Result<(Input, Output)> {
        let input: Input = match Stream::of(io::stdin())? {
            Stream::Pipe(fd) => Box::new(pipe::Receiver::from_owned_fd(fd)?),
            Stream::Socket(socket) => Box::new(socket),
            Stream::Other => Box::new(tokio::io::stdin()),
        };
        let output: Output = match Stream::of(io::stdout())? {
            Stream::Pipe(fd) => {
                widen_pipe(&fd);
                Box::new(pipe::Sender::from_owned_fd(fd)?)
            }
            Stream::Socket(socket) => Box::new(socket),
            Stream::Other => Box::new(tokio::io::stdout()),
        };
        Ok((input, output))
    }

    enum Stream {
        Pipe(OwnedFd),
        Socket(UnixStream),
        Other,
    }

    impl Stream {
        fn of(stream: impl AsFd) -> io::Result<Self> {
            let file = File::from(stream.as_fd().try_clone_to_owned()?);
            let kind = file.metadata()?.file_type();
            Ok(if kind.is_fifo() {
                Self::Pipe(file.into())
            } else if kind.is_socket() {
                let socket = std::os::unix::net::UnixStream::from(OwnedFd::from(file));
                socket.set_nonblocking(true)?;
                Self::Socket(UnixStream::from_std(socket)?)
            } else {
                Self::Other
            })
        }
    }
}

#[cfg(windows)]
mod imp {
    use std::path::PathBuf;
    use std::{env, io};

    use tokio::process::{Child, Command};
    use win32job::{ExtendedLimitInfo, Job};

    use super::{Input, Output};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    /// A server and its descendants, in a job that ends with its last handle, however this process dies.
    ///
    /// Not process-wrap's job, which no daemon can leave.
    pub(crate) struct Group(Job);

    impl Group {
        pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
            let mut limits = ExtendedLimitInfo::new();
            // The daemon that other clients share must be free to leave the job.
            limits.limit_kill_on_job_close().limit_breakaway_ok();
            let job = Job::create_with_limit_info(&limits).map_err(io::Error::other)?;
            let child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
            if let Some(Err(error)) = child
                .raw_handle()
                .map(|handle| job.assign_process(handle as isize))
            {
                tracing::warn!("the server would outlive a killed bridge: {error}");
            }
            Ok((child, Self(job)))
        }

        /// Windows cannot ask a windowless process to leave.
        pub fn terminate(&self) {}

        pub async fn kill(self) {
            drop(self.0);
        }
    }

    pub(crate) fn usual_folders() -> Vec<PathBuf> {
        const FOLDERS: &[(&str, &str)] = &[
            ("USERPROFILE", r".local\bin"),
            ("LOCALAPPDATA", r"Programs\codebase-memory-mcp"),
            ("APPDATA", "npm"),
            ("LOCALAPPDATA", "pnpm"),
            ("LOCALAPPDATA", r"Microsoft\WinGet\Links"),
            ("USERPROFILE", r"scoop\shims"),
            ("USERPROFILE", r".cargo\bin"),
            ("ProgramFiles", "nodejs"),
            ("ProgramFiles", r"Git\cmd"),
            ("SystemRoot", "System32"),
            ("SystemRoot", r"System32\WindowsPowerShell\v1.0"),
        ];
        FOLDERS
            .iter()
            .filter_map(|(base, rest)| Some(PathBuf::from(env::var_os(base)?).join(rest)))
            .collect()
    }

    pub(crate) fn widen_pipe<T>(_pipe: &T) {}

    pub(crate) fn stdio() -> io::Result<(Input, Output)> {
        Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout())))
    }
}
