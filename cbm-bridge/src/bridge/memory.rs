//! What each server said about itself the last time, for handshakes that come before its start.

use std::hash::Hasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::{ServerInfo, Settings, lock};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    /// A [`ServerInfo`] in this version, and unknown in a later one.
    #[serde(default)]
    server: serde_json::Value,
}

pub(super) struct Memory {
    folder: Option<PathBuf>,
    latest: Mutex<Option<(String, Arc<ServerInfo>)>>,
}

impl Memory {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            latest: Mutex::default(),
        }
    }

    pub fn recall(&self, settings: &Settings) -> Option<Arc<ServerInfo>> {
        let name = file_name(settings);
        let mut latest = lock(&self.latest);
        if latest.as_ref().is_none_or(|(known, _)| *known != name) {
            let stored = read(&self.folder.as_ref()?.join(&name))
                .filter(|stored| stored.version == VERSION)?;
            *latest = Some((name, Arc::new(serde_json::from_value(stored.server).ok()?)));
        }
        latest.as_ref().map(|(_, server)| Arc::clone(server))
    }

    pub fn remember(&self, settings: &Settings, server: &Arc<ServerInfo>) {
        if self.recall(settings).as_ref() == Some(server) {
            return;
        }
        let name = file_name(settings);
        if let Some(folder) = &self.folder
            && let Err(error) = write(folder, &name, server)
        {
            tracing::warn!(
                "cannot remember the server's instructions in {}: {error}",
                folder.display()
            );
        }
        *lock(&self.latest) = Some((name, Arc::clone(server)));
    }
}

/// Arguments can change what a server offers. They can also hold secrets, so only a hash is stored.
/// FNV is the same in every release and on every platform, as the name of a stored file must be.
fn file_name(settings: &Settings) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(settings.exe_path.to_string_lossy().as_bytes());
    for argument in &settings.extra_args {
        hasher.write_u8(0);
        hasher.write(argument.as_bytes());
    }
    format!("{:016x}.json", hasher.finish())
}

fn read(path: &Path) -> Option<Stored> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

fn write(folder: &Path, name: &str, server: &ServerInfo) -> io::Result<()> {
    let path = folder.join(name);
    if read(&path).is_some_and(|stored| stored.version > VERSION) {
        return Err(io::Error::other(format!(
            "{name} was written by a newer release"
        )));
    }
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(&Stored {
        version: VERSION,
        server: serde_json::to_value(server)?,
    })?)?;
    // Unlike `persist`, this works on Windows while another bridge reads the old file.
    let (_, draft) = file.keep()?;
    std::fs::rename(&draft, path).inspect_err(|_| _ = std::fs::remove_file(&draft))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server() -> Arc<ServerInfo> {
        Arc::new(ServerInfo {
            instructions: Some("Search first.".to_owned()),
            ..ServerInfo::default()
        })
    }

    #[test]
    fn each_command_line_has_its_own_memory() {
        let folder = tempfile::tempdir().unwrap();
        let memory = || Memory::new(Some(folder.path().join("new")));
        memory().remember(&Settings::command("a", ["b"]), &server());
        assert_eq!(
            memory().recall(&Settings::command("a", ["b"])),
            Some(server())
        );
        assert_eq!(memory().recall(&Settings::command("ab", [""; 0])), None);
    }

    #[test]
    fn a_newer_file_is_left_alone_and_a_damaged_one_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings::default();
        let path = folder.path().join(file_name(&settings));
        for (content, survives) in [(r#"{"version":2}"#, true), (r#"{"vers"#, false)] {
            std::fs::write(&path, content).unwrap();
            let memory = Memory::new(Some(folder.path().to_owned()));
            assert_eq!(memory.recall(&settings), None);
            memory.remember(&settings, &server());
            assert_eq!(std::fs::read_to_string(&path).unwrap() == content, survives);
        }
    }
}
