//! Builds and runs the binaries. Cargo does not build another package's binaries for a test.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use escargot::format::Message;

const PRODUCTS: [(&str, bool); 4] = [
    ("graphify", cfg!(feature = "graphify")),
    ("knowledge", cfg!(feature = "knowledge")),
    ("cbm", cfg!(feature = "cbm")),
    ("nebula", cfg!(feature = "nebula")),
];

static EXECUTABLES: LazyLock<HashMap<String, PathBuf>> =
    LazyLock::new(|| match std::env::var_os("DSH_GRAPHS_BINARIES") {
        Some(folder) => prebuilt(folder.as_ref()),
        None => build(),
    });

/// For tests that run where Cargo does not, as under wine.
fn prebuilt(folder: &Path) -> HashMap<String, PathBuf> {
    let names = PRODUCTS.map(|(product, _)| format!("dsh-{product}"));
    let located = names.map(|name| {
        let path = folder
            .join(&name)
            .with_extension(std::env::consts::EXE_EXTENSION);
        (name, path)
    });
    located.into()
}

fn build() -> HashMap<String, PathBuf> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../Cargo.toml");
    let build = escargot::CargoBuild::new()
        .manifest_path(manifest)
        .current_release()
        .arg("--bins");
    // Cargo sets these for a test. Build scripts watch them, and would run again after every outer build.
    let set_for_test = std::env::vars_os().map(|(key, _)| key).filter(|key| {
        ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|prefix| key.to_string_lossy().starts_with(prefix))
    });
    let build = set_for_test.fold(build, |build, key| build.env_remove(key));
    let enabled: Vec<_> = PRODUCTS
        .iter()
        .filter(|(_, on)| *on)
        .map(|(name, _)| *name)
        .collect();
    let build = if enabled.len() == PRODUCTS.len() {
        // The selection of `cargo test --workspace`, so that its dependencies are reused.
        build.args(["--workspace", "--tests"])
    } else {
        build
            .package("dsh-graphs")
            .no_default_features()
            .features(enabled.join(","))
    };
    let mut executables = HashMap::new();
    for message in build.exec().expect("cargo starts") {
        let message = message.expect("the binaries build");
        if let Ok(Message::CompilerArtifact(artifact)) = message.decode()
            && let Some(path) = artifact.executable
            && !artifact.profile.test
        {
            executables.insert(artifact.target.name.into_owned(), path.into_owned());
        }
    }
    executables
}

/// The path of an up-to-date binary of this workspace.
pub fn binary(name: &str) -> &'static Path {
    EXECUTABLES
        .get(name)
        .unwrap_or_else(|| panic!("no binary {name} was built"))
}

/// A command for a binary, with `home` as its home and working folder and no DSH settings inherited.
pub fn command(name: &str, home: &Path) -> Command {
    let mut command = Command::new(binary(name));
    command
        .current_dir(home)
        .env("HOME", home)
        .env("USERPROFILE", home)
        .env("APPDATA", home.join("AppData").join("Roaming"))
        .env("LOCALAPPDATA", home.join("AppData").join("Local"))
        .env("RUST_BACKTRACE", "0");
    for (key, _) in std::env::vars_os() {
        if ["DSH_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_"]
            .iter()
            .any(|prefix| key.to_string_lossy().starts_with(prefix))
        {
            command.env_remove(key);
        }
    }
    command
}

/// What a finished command left.
#[derive(Debug)]
pub struct Run {
    /// Its exit code; none if a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Run {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    /// The message of a command that must have failed with exit code 1.
    #[track_caller]
    pub fn failure(self) -> String {
        assert_eq!(self.code, Some(1), "{self:#?}");
        self.stderr
    }

    /// The JSON output of a command that must have succeeded.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.success()).expect("the output is JSON")
    }
}

/// Runs a command to its end.
#[track_caller]
pub fn run(command: &mut Command) -> Run {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// Makes output the same on every machine: `home` becomes `~`, and on Windows backslashes become slashes.
pub fn portable(text: &str, home: &Path) -> String {
    let text = text.replace(&*home.to_string_lossy(), "~");
    text.replace(std::path::MAIN_SEPARATOR, "/")
}
