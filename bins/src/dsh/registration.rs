//! What `status` says about DSH.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::layers::{self, Kind, Layer, Mount};
use super::{Plugin, package};

/// Whether DSH loads the plugin, and whether it would start this very binary.
#[derive(Serialize)]
pub struct Registration {
    registered: bool,
    mounts: Vec<Checked>,
    problems: Vec<String>,
    #[serde(skip)]
    plugin: &'static Plugin,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Checked {
    #[serde(flatten)]
    mount: Mount,
    is_this_binary: bool,
    has_stale_files: bool,
}

impl Registration {
    /// Reads the DSH home. What cannot be read becomes a problem to show.
    pub fn of(plugin: &'static Plugin) -> Self {
        let (mut mounts, mut problems) = (Vec::new(), Vec::new());
        match super::home() {
            Err(error) => problems.push(error.to_string()),
            Ok(home) => {
                for layer in Layer::all(&home) {
                    match layer.mounts(plugin, &home) {
                        Ok(found) => mounts
                            .extend(found.into_iter().map(|mount| check(plugin, &home, mount))),
                        Err(error) => problems.push(format!("{error:#}")),
                    }
                }
            }
        }
        Self {
            registered: mounts.iter().any(|checked| checked.mount.binary.is_some()),
            mounts,
            problems,
            plugin,
        }
    }

    /// The fields of `status`, and this as `dsh`.
    pub fn beside<'a>(&'a self, status: &'a impl Serialize) -> impl Serialize {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            status: &'a T,
            dsh: &'a Registration,
        }
        Both { status, dsh: self }
    }

    fn describe(
        &self,
        Checked {
            mount,
            is_this_binary,
            has_stale_files,
        }: &Checked,
    ) -> String {
        let install = match (mount.kind, &mount.profile) {
            (Kind::Bundle, _) => "install --bundle DIR".into(),
            (Kind::StockRow, _) => "install --print".into(),
            (_, Some(profile)) => format!("install --profile {profile}"),
            (_, None) => "install".into(),
        };
        let (place, remedy) = (
            mount.describe(self.plugin),
            format!("run `{} {install}`", self.plugin.program()),
        );
        match &mount.binary {
            None => place,
            Some(other) if !is_this_binary => {
                let fault = if other.exists() {
                    "another binary"
                } else {
                    "a missing file"
                };
                format!(
                    "{place}, but points at {fault}, {}; {remedy}",
                    other.display()
                )
            }
            Some(_) if *has_stale_files => {
                format!("{place}, but its files are missing or out of date; {remedy}")
            }
            Some(_) if !mount.settings.is_empty() => format!(
                "{place}, and points at this binary. The row sets {}, which the command line does not see; \
                 to share settings, keep them in a file and {remedy} with `--config FILE`",
                mount.settings.join(", ")
            ),
            Some(_) => format!("{place}, and points at this binary"),
        }
    }
}

fn check(plugin: &Plugin, home: &Path, mount: Mount) -> Checked {
    let this = std::env::current_exe().and_then(std::fs::canonicalize).ok();
    let packages = match mount.kind {
        Kind::Row => Some(layers::packages(home)),
        Kind::Bundle => Some(mount.file.with_file_name("node_modules")),
        _ => None,
    };
    Checked {
        is_this_binary: this.is_some()
            && mount
                .binary
                .as_ref()
                .and_then(|path| path.canonicalize().ok())
                == this,
        has_stale_files: packages
            .is_some_and(|folder| !package::is_current(plugin, &folder.join(plugin.package()))),
        mount,
    }
}

/// A width pads the label, to line up with the rest of a status.
impl fmt::Display for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let absent = (!self.registered)
            .then(|| format!("not registered; run `{} install`", self.plugin.program()));
        let mounts = self.mounts.iter().map(|checked| self.describe(checked));
        let lines: Vec<_> = absent
            .into_iter()
            .chain(mounts)
            .chain(self.problems.iter().cloned())
            .collect();
        let label = format!("{:1$}", "DSH: ", f.width().unwrap_or(0));
        write!(f, "{label}{}", lines.join(&format!("\n{label}")))
    }
}
