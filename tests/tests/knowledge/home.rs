//! A scratch home with the default vault in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use dsh_graphs_tests::{McpClient, Run, command, run};

pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.configure("");
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn vault(&self) -> PathBuf {
        self.path().join(".dsh/knowledge")
    }

    pub fn configure(&self, yaml: &str) {
        let yaml = format!("structuredContent: true\n{yaml}");
        fs::write(self.path().join("config.yml"), yaml).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command("dsh-knowledge", self.path());
        command.args(["--config", "config.yml"]).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        run(&mut self.command(arguments))
    }

    pub fn serve(&self) -> McpClient {
        McpClient::start(&mut self.command(&["serve"]))
    }

    pub fn put(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.vault().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn text(&self, file: &str) -> String {
        fs::read_to_string(self.vault().join(file))
            .unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.vault())
    }
}

/// Every file below a folder, hidden ones aside.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with('.') {
            continue;
        }
        match entry.path().is_dir() {
            true => files.extend(
                files_in(&entry.path())
                    .into_iter()
                    .map(|(file, bytes)| (format!("{name}/{file}"), bytes)),
            ),
            false => drop(files.insert(name, fs::read(entry.path()).unwrap())),
        }
    }
    files
}

/// The limit only turns a hang into a failure.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting");
        std::thread::sleep(Duration::from_millis(20));
    }
}
