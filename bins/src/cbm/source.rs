//! Where the settings come from: the config file, DSH and the command line.

use std::path::{Path, PathBuf};

use anyhow::Context;
use cbm_bridge::{Configuration, Settings};
use dsh_graphs::config::{self, Loaded};
use dsh_graphs::dsh;
use serde_yaml::Value;

use super::saved::{self, SECTION};
use super::verbatim;
use super::watcher::Watcher;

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
        let Loaded {
            mut settings,
            warnings,
        } = match read(file).with_context(|| config::failure(file)) {
            Ok(loaded) => loaded,
            Err(error) => return Configuration::new(Err(format!("{error:#}"))),
        };
        if let Some((program, arguments)) = self.command_line.split_first() {
            settings.exe_path = program.into();
            settings.extra_args = arguments.to_vec();
        }
        let mut configuration = Configuration::from(settings);
        configuration.warnings = warnings;
        configuration
    }

    /// Begins to watch the files. Call it before the first `load`, so that no save falls in between.
    pub fn watch(&self) -> Watcher {
        Watcher::new(self.file.iter().cloned().chain(saved::files()).collect())
    }
}

/// Fails if the settings in `file` cannot be used.
pub fn check(file: Option<&Path>) -> anyhow::Result<()> {
    read(file).map(drop).with_context(|| config::failure(file))
}

fn read(file: Option<&Path>) -> anyhow::Result<Loaded<Settings>> {
    // A pipe would be empty at the next reload, which would silently bring in the defaults.
    let is_regular = file
        .map(Path::metadata)
        .transpose()?
        .is_none_or(|metadata| metadata.is_file());
    anyhow::ensure!(is_regular, "it is not a regular file");
    let document = file.map(|file| verbatim::read_yaml(file, |document| section(document).0));
    let (document, warning) = section(document.transpose()?.unwrap_or_default());
    let document = [dsh::row_config()?, saved::read()?]
        .into_iter()
        .fold(document, config::overlay);
    let mut loaded: Loaded<Settings> = config::from_yaml(document)?;
    loaded.warnings.extend(warning);
    // A host starts us in any folder, so a relative path can only mean one beside the file.
    let Some(file) = file.map(Path::to_owned).or_else(|| saved::files().pop()) else {
        return Ok(loaded);
    };
    let folder = std::path::absolute(file)?.with_file_name("");
    let Settings { exe_path, cwd, .. } = &mut loaded.settings;
    let program_path = (exe_path.components().count() > 1).then_some(exe_path);
    for path in program_path
        .into_iter()
        .chain(cwd)
        .filter(|path| !path.starts_with("~"))
    {
        *path = folder.join(&path).components().collect();
    }
    Ok(loaded)
}

/// Our part of a document, and a warning if it has none.
fn section(mut document: Value) -> (Value, Option<String>) {
    let is_section = |(key, value): (&Value, &Value)| key != "env" && value.is_mapping();
    if let Some(section) = document.get_mut(SECTION) {
        (std::mem::take(section), None)
    } else if document
        .as_mapping()
        .is_some_and(|keys| !keys.is_empty() && keys.iter().all(is_section))
    {
        (
            Value::Null,
            Some(format!(
                "the file has no `{SECTION}:` section, so the defaults are used"
            )),
        )
    } else {
        (document, None)
    }
}
