//! What `status` says about DSH and other hosts.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::hosts::HostConfig;
use super::layers::{self, Kind, Layer, Mount};
use super::{Plugin, executable, package};

/// Whether DSH loads the plugin, and whether it would start this very binary.
#[derive(Serialize)]
pub struct Registration {
    registered: bool,
    mounts: Vec<Checked>,
    problems: Vec<String>,
    #[serde(rename = "otherHosts")]
    hosts: Vec<HostConfig>,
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
        let mut mounts = Vec::new();
        let mut problems = Vec::new();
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
            hosts: HostConfig::all_with(plugin),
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
        let place = mount.describe(self.plugin);
        let remedy = format!("run `{} {install}`", self.plugin.program());
        match &mount.binary {
            None => place,
            Some(_) if is_from_npm(self.plugin, mount) => {
                format!("{place}, and runs the binary that came with it from npm")
            }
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
                "{place}, and points at this binary. The row sets {}",
                mount.settings.join(", ")
            ),
            Some(_) => format!("{place}, and points at this binary"),
        }
    }
}

/// Such a plugin needs nothing of this binary, and is upgraded by `dsh plugin add`.
fn is_from_npm(plugin: &Plugin, mount: &Mount) -> bool {
    let packages = mount.file.with_file_name("node_modules");
    mount.kind == Kind::Bundle && package::is_from_npm(&packages.join(plugin.package()))
}

fn check(plugin: &Plugin, home: &Path, mount: Mount) -> Checked {
    let packages = match mount.kind {
        Kind::Row => Some(layers::packages(home)),
        Kind::Bundle => Some(mount.file.with_file_name("node_modules")),
        _ => None,
    };
    Checked {
        is_this_binary: mount
            .binary
            .as_ref()
            .is_some_and(|path| executable::is_this(plugin, path)),
        has_stale_files: packages
            .is_some_and(|folder| !package::is_current(plugin, &folder.join(plugin.package()))),
        mount,
    }
}

/// A width pads the label, to line up with the rest of a status.
impl fmt::Display for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        if !self.registered {
            lines.push((
                "DSH:",
                format!("not registered; run `{} install`", self.plugin.program()),
            ));
        }
        lines.extend(
            self.mounts
                .iter()
                .map(|checked| ("DSH:", self.describe(checked))),
        );
        lines.extend(
            self.problems
                .iter()
                .map(|problem| ("DSH:", problem.clone())),
        );
        for HostConfig { host, file } in &self.hosts {
            lines.push(("Host:", format!("{}, in {}", host.title(), file.display())));
        }
        let width = f.width().unwrap_or(0).saturating_sub(1);
        let lines = lines
            .iter()
            .map(|(label, text)| format!("{label:width$} {text}"));
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
