//! A scratch home with a repository in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use dsh_graphs_tests::{McpClient, Run, command, run};

pub const APP: &str =
    "def load():\n    \"\"\"Reads the settings from the disk.\"\"\"\n\ndef main():\n    load()\n";

pub struct Rig {
    _guard: tempfile::TempDir,
    pub home: PathBuf,
}

impl Rig {
    /// With the repository `my app`, which has `app.py`.
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let rig = Self {
            home: dunce::canonicalize(guard.path()).unwrap(),
            _guard: guard,
        };
        rig.repository("my app", &[("app.py", APP)]);
        rig
    }

    pub fn repository(&self, name: &str, files: &[(&str, &str)]) -> PathBuf {
        files
            .iter()
            .for_each(|(path, text)| self.write(&format!("{name}/{path}"), text));
        for step in ["init -q -b main", "add -A", "commit -q -m first"] {
            self.git(name, step);
        }
        self.home.join(name)
    }

    pub fn git(&self, folder: &str, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ])
        .args(arguments.split(' '));
        run(git
            .current_dir(self.home.join(folder))
            .env("HOME", &self.home))
        .success()
    }

    pub fn root(&self) -> PathBuf {
        self.home.join("my app")
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.home.join(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.home.join(relative)).unwrap()
    }

    /// Puts a shell script on the PATH.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) {
        use std::os::unix::fs::PermissionsExt;

        // Another process copies it: a file that we had open for writing could be busy in a sibling test's fork.
        self.write("draft", &format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(
            self.home.join("draft"),
            std::fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        std::fs::create_dir_all(self.home.join("bin")).unwrap();
        run(Command::new("cp")
            .arg(self.home.join("draft"))
            .arg(self.home.join("bin").join(name)))
        .success();
    }

    /// A command in the repository, with nothing of the user's in its environment.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let path = std::env::join_paths([self.home.join("bin"), "/usr/bin".into(), "/bin".into()])
            .unwrap();
        let mut command = command("dsh-graphify", &self.home);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", path)
            .env("DO_NOT_TRACK", "1");
        if cfg!(windows) {
            let needed =
                ["PATH", "SystemRoot", "TEMP"].map(|name| (name, std::env::var_os(name).unwrap()));
            command.envs(needed).env("USERPROFILE", &self.home);
        }
        command.current_dir(self.root()).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        run(&mut self.command(arguments))
    }

    pub fn serve(&self, config: &str) -> McpClient {
        self.write("config.yml", &format!("structuredContent: true\n{config}"));
        McpClient::start(&mut self.command(&["serve", "--config", "../config.yml"]))
    }

    /// Makes text the same on every machine.
    pub fn portable(&self, text: &str) -> String {
        dsh_graphs_tests::portable(text, &self.home)
    }

    pub fn copy_in(&self, folder: &Path) {
        std::fs::remove_dir_all(self.root()).unwrap();
        run(Command::new("cp")
            .arg("-R")
            .arg(folder.join("."))
            .arg(self.root()))
        .success();
    }
}
