//! Turns settings into a command: the executable, its folder and its environment.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tokio::process::Command;

use crate::secrets::is_inherited;
use crate::{Cause, Settings, platform};

/// A command that was found on disk. It compares unequal once the executable has been replaced.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Launch {
    pub executable: PathBuf,
    pub cwd: PathBuf,
    stamp: Option<Stamp>,
    path: OsString,
}

/// Tells one build of an executable from another at the same path.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// An installer may keep the time of modification.
    created: Option<SystemTime>,
}

impl Stamp {
    fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Some(Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
        })
    }
}

impl Launch {
    pub fn resolve(settings: &Settings) -> Result<Self, Cause> {
        let mut folders = search_folders(settings);
        let executable = locate(&settings.exe_path, &folders)?;
        let cwd = Self::folder(settings);
        if !cwd.is_dir() {
            return Err(Cause::NoSuchFolder(cwd));
        }
        // A launcher script's interpreter often lies beside it.
        folders.extend(executable.parent().map(Path::to_owned));
        Ok(Self {
            stamp: Stamp::of(&executable),
            executable,
            cwd,
            path: join(&folders),
        })
    }

    /// The folder that a server with these settings runs in.
    pub fn folder(settings: &Settings) -> PathBuf {
        Self::absolute(settings.cwd.as_deref().unwrap_or(Path::new(".")))
    }

    /// The same command in another folder.
    pub fn in_folder(&self, cwd: PathBuf) -> Self {
        Self {
            cwd,
            ..self.clone()
        }
    }

    /// Whether another file has taken the executable's place. While there is none, it has not.
    pub fn is_outdated(&self) -> bool {
        let now = Stamp::of(&self.executable);
        now.is_some() && now != self.stamp
    }

    /// Expands a leading `~` and anchors the path at this process's folder.
    pub fn absolute(path: &Path) -> PathBuf {
        let path = match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.to_owned(),
        };
        std::path::absolute(&path).unwrap_or(path)
    }

    pub fn command(&self, settings: &Settings) -> Command {
        let mut command = Command::new(&self.executable);
        command
            .args(&settings.extra_args)
            .current_dir(&self.cwd)
            .env_clear()
            .envs(env::vars_os().filter(|(name, value)| is_inherited(name, value)))
            .env("PATH", &self.path)
            .env("PWD", &self.cwd)
            .envs(&settings.env);
        command
    }
}

fn locate(program: &Path, folders: &[PathBuf]) -> Result<PathBuf, Cause> {
    // `which` also tries PATHEXT, and so finds the `.cmd` shims that npm makes on Windows.
    if program.file_name() == Some(program.as_os_str()) {
        let found = which::which_in_global(program, Some(join(folders)))
            .ok()
            .and_then(|mut all| all.next());
        return found.ok_or_else(|| {
            let unusable = folders
                .iter()
                .map(|folder| folder.join(program))
                .find(|path| path.is_file());
            unusable.map_or_else(
                || Cause::NotOnPath(program.to_owned()),
                Cause::NotExecutable,
            )
        });
    }
    let path = Launch::absolute(program);
    which::which_in(&path, None::<&OsStr>, &path).map_err(|_| {
        if path.exists() {
            Cause::NotExecutable(path)
        } else {
            Cause::NoSuchFile(path)
        }
    })
}

/// `PATH`, then the folders that a program started from a desktop does not have on it.
fn search_folders(settings: &Settings) -> Vec<PathBuf> {
    let path = settings
        .env
        .get("PATH")
        .map(OsString::from)
        .or_else(|| env::var_os("PATH"));
    let listed = env::split_paths(path.as_deref().unwrap_or_default());
    let usual = platform::usual_folders()
        .into_iter()
        .filter(|folder| folder.is_dir());
    // A relative entry would run programs out of whichever repository the server is started in.
    listed
        .chain(usual)
        .filter(|folder| folder.is_absolute())
        .collect()
}

fn join(folders: &[PathBuf]) -> OsString {
    let mut usable = Vec::new();
    for folder in folders {
        // A folder with the separator in its name cannot be on a `PATH`.
        if !usable.contains(&folder) && env::join_paths([folder]).is_ok() {
            usable.push(folder);
        }
    }
    env::join_paths(usable).unwrap_or_default()
}
