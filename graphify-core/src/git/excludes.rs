//! The file of ignore rules that `core.excludesFile` names, in whichever config that is set.

use std::path::{Path, PathBuf};

use git2::{Config, Repository};

use super::checkout::Checkout;
use super::program;

pub struct Excludes {
    pub file: Option<PathBuf>,
    /// The config files that have a say in it, whether they exist or not.
    pub configs: Vec<PathBuf>,
}

impl Excludes {
    /// The user's own file, by the global config and the environment alone.
    pub fn of_user() -> Option<PathBuf> {
        ignore::gitignore::gitconfig_excludes_path()
    }

    pub fn of(checkout: Option<&Checkout>) -> Self {
        let mut configs = Vec::from_iter(std::env::home_dir().map(|home| home.join(".gitconfig")));
        configs.extend(Config::find_xdg());
        configs.extend(Config::find_system());
        let mut file = None;
        if let Some(checkout) = checkout {
            configs.push(checkout.common_dir.join("config"));
            configs.push(checkout.git_dir.join("config.worktree"));
            let by_library = || {
                let config = Repository::open(&checkout.work_tree)?.config()?;
                add_includes(&config, &mut configs)?;
                Ok(config.get_path("core.excludesFile").ok())
            };
            let by_program = || {
                let arguments = ["config", "--path", "core.excludesFile"];
                Ok(program::line(&checkout.work_tree, &arguments)?.map(PathBuf::from))
            };
            // Without these rules more files are listed, and none goes missing.
            let configured = program::either(by_library, by_program).unwrap_or_default();
            file = configured.map(|file| checkout.work_tree.join(file));
        }
        Self {
            file: file.or_else(Self::of_user),
            configs,
        }
    }
}

/// A relative include starts from the file that has it, which libgit2 does not tell. So all are taken.
fn add_includes(config: &Config, configs: &mut Vec<PathBuf>) -> Result<(), git2::Error> {
    let mut entries = config.entries(Some(r"^include.*\.path$"))?;
    while let Some(entry) = entries.next() {
        let value = String::from_utf8_lossy(entry?.value_bytes()).into_owned();
        let included = match (value.strip_prefix("~/"), std::env::home_dir()) {
            (Some(relative), Some(home)) => home.join(relative),
            _ => value.into(),
        };
        let folders = configs.iter().filter(|config| config.exists());
        let folders = folders.map(PathBuf::as_path).filter_map(Path::parent);
        let candidates: Vec<_> = folders.map(|folder| folder.join(&included)).collect();
        configs.extend(candidates);
        configs.sort();
        configs.dedup();
    }
    Ok(())
}
