//! Where the settings come from: the config file, DSH and the command line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use cbm_bridge::{Configuration, Settings};
use serde_yaml::Value;
use tokio::time::sleep;

use super::saved::{self, SECTION};
use super::verbatim;
use crate::config::{self, Loaded};
use crate::dsh;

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
        let file = self.file.as_deref();
        match read(file).with_context(|| config::failure(file)) {
            Ok(Loaded { mut settings, warnings }) => {
                if let Some((program, arguments)) = self.command_line.split_first() {
                    (settings.exe_path, settings.extra_args) = (program.into(), arguments.to_vec());
                }
                Configuration { settings: Ok(settings), warnings }
            }
            Err(error) => Configuration { settings: Err(format!("{error:#}")), warnings: Vec::new() },
        }
    }

    /// Begins to watch the files. Call it before the first `load`, so that no save falls in between.
    pub fn watch(&self) -> Watcher {
        let mut watcher =
            Watcher { files: self.file.iter().cloned().chain(saved::files()).collect(), content: Vec::new() };
        watcher.content = watcher.read();
        watcher
    }
}

/// Compares the bytes behind the path. Unlike change events, that needs no special case for a save by
/// rename, a symlink into a dotfiles folder, a folder that is made later or a network drive.
pub struct Watcher {
    files: Vec<PathBuf>,
    content: Vec<Option<Vec<u8>>>,
}

impl Watcher {
    /// Waits until a file has been saved with other content, or removed.
    pub async fn changed(&mut self) {
        if self.files.is_empty() {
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

    fn read(&self) -> Vec<Option<Vec<u8>>> {
        self.files.iter().map(|file| file.is_file().then(|| std::fs::read(file).ok()).flatten()).collect()
    }
}

fn read(file: Option<&Path>) -> anyhow::Result<Loaded<Settings>> {
    // A pipe would be empty at the next reload, which would silently bring in the defaults.
    let is_regular = file.map(Path::metadata).transpose()?.is_none_or(|metadata| metadata.is_file());
    anyhow::ensure!(is_regular, "it is not a regular file");
    let (document, warning) = section(file.map(verbatim::read_yaml).transpose()?.unwrap_or_default());
    let document = [dsh::row_config()?, saved::read()?].into_iter().fold(document, config::overlay);
    let mut loaded: Loaded<Settings> = config::from_yaml(document)?;
    loaded.warnings.extend(warning);
    // A host starts us in any folder, so a relative path can only mean one beside the file.
    let Some(file) = file.map(Path::to_owned).or_else(|| saved::files().pop()) else { return Ok(loaded) };
    let folder = std::path::absolute(file)?.with_file_name("");
    let Settings { exe_path, cwd, .. } = &mut loaded.settings;
    let program_path = (exe_path.components().count() > 1).then_some(exe_path);
    for path in program_path.into_iter().chain(cwd).filter(|path| !path.starts_with("~")) {
        *path = folder.join(&path).components().collect();
    }
    Ok(loaded)
}

/// Our part of a document, and a warning if it has none.
fn section(mut document: Value) -> (Value, Option<String>) {
    let is_section = |(key, value): (&Value, &Value)| key != "env" && value.is_mapping();
    if let Some(section) = document.get_mut(SECTION) {
        (std::mem::take(section), None)
    } else if document.as_mapping().is_some_and(|keys| !keys.is_empty() && keys.iter().all(is_section)) {
        (Value::Null, Some(format!("the file has no `{SECTION}:` section, so the defaults are used")))
    } else {
        (document, None)
    }
}
