//! Where the settings come from: the config file and the command line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use cbm_bridge::{Configuration, Settings};
use serde_yaml::Value;
use tokio::time::sleep;

use crate::config::{self, Loaded};

/// Our section in DSH's settings document.
const SECTION: &str = "codebase-memory-mcp";
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A file is taken as saved once it has not changed for this long. Halfway it can be empty or missing.
const SETTLE_TIME: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Source {
    file: Option<PathBuf>,
    command_line: Vec<String>,
}

impl Source {
    pub fn new(file: Option<PathBuf>, command_line: Vec<String>) -> Self {
        Self { file, command_line }
    }

    pub fn load(&self) -> Configuration {
        let loaded = self.file.as_deref().map_or_else(
            || Ok(Loaded::default()),
            |file| read(file).with_context(|| format!("cannot use the config {}", file.display())),
        );
        match loaded {
            Ok(Loaded { mut settings, warnings }) => {
                if let Some((program, arguments)) = self.command_line.split_first() {
                    (settings.exe_path, settings.extra_args) = (program.into(), arguments.to_vec());
                }
                Configuration { settings: Ok(settings), warnings }
            }
            Err(error) => Configuration { settings: Err(format!("{error:#}")), warnings: Vec::new() },
        }
    }

    /// Begins to watch the file. Call it before the first `load`, so that no save falls in between.
    pub fn watch(&self) -> Watcher {
        let mut watcher = Watcher { file: self.file.clone(), content: None };
        watcher.content = watcher.read();
        watcher
    }
}

/// Compares the bytes behind the path. Unlike change events, that needs no special case for a save by
/// rename, a symlink into a dotfiles folder, a folder that is made later or a network drive.
pub struct Watcher {
    file: Option<PathBuf>,
    content: Option<Vec<u8>>,
}

impl Watcher {
    /// Waits until the file has been saved with other content, or removed.
    pub async fn changed(&mut self) {
        if self.file.is_none() {
            return std::future::pending().await;
        }
        loop {
            sleep(POLL_INTERVAL).await;
            let content = self.read();
            if content != self.content {
                sleep(SETTLE_TIME).await;
                if content == self.read() {
                    self.content = content;
                    return;
                }
            }
        }
    }

    fn read(&self) -> Option<Vec<u8>> {
        std::fs::read(self.file.as_ref().filter(|file| file.is_file())?).ok()
    }
}

fn read(file: &Path) -> anyhow::Result<Loaded<Settings>> {
    // A pipe would be empty at the next reload, which would silently bring in the defaults.
    anyhow::ensure!(file.metadata()?.is_file(), "it is not a regular file");
    let mut loaded = from_document(config::read_yaml(file)?)?;
    // A host starts us in any folder, so a relative path can only mean one beside the file.
    let folder = std::path::absolute(file)?.with_file_name("");
    let Settings { exe_path, cwd, .. } = &mut loaded.settings;
    let program_path = (exe_path.components().count() > 1).then_some(exe_path);
    for path in program_path.into_iter().chain(cwd).filter(|path| !path.starts_with("~")) {
        *path = folder.join(&path).components().collect();
    }
    Ok(loaded)
}

fn from_document(mut document: Value) -> anyhow::Result<Loaded<Settings>> {
    let is_section = |(key, value): (&Value, &Value)| key != "env" && value.is_mapping();
    if let Some(section) = document.get_mut(SECTION) {
        document = std::mem::take(section);
    } else if document.as_mapping().is_some_and(|keys| !keys.is_empty() && keys.iter().all(is_section)) {
        let warning = format!("the file has no `{SECTION}:` section, so the defaults are used");
        return Ok(Loaded { settings: Settings::default(), warnings: vec![warning] });
    }
    // The parser's own message would quote the text, and a `.env` file given by mistake holds secrets.
    anyhow::ensure!(document.is_mapping() || document.is_null(), "expected one `key: value` on each line");
    config::from_yaml(document)
}
