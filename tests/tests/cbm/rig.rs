//! A scratch home with a config for the scripted server, and ways to see what that server saw.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use dsh_graphs_tests::exists;
use dsh_graphs_tests::{McpClient, command, run};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const FAKE: &str = env!("CARGO_BIN_EXE_fake-mcp-server");
pub const STATUS: &str = "codebase_memory_status";
pub const RESTART: &str = "codebase_memory_restart";

pub struct Rig {
    _folder: TempDir,
    pub home: PathBuf,
    /// The scripted server's first argument.
    pub script: String,
}

impl Rig {
    pub fn new(script: Value) -> Self {
        Self::with(script, json!({}))
    }

    /// `startAfter: true` in the script holds the server back until `open("start")`.
    pub fn with(mut script: Value, settings: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        script["journal"] = json!(home.join("journal"));
        if script["startAfter"] == true {
            script["startAfter"] = json!(home.join("start"));
        }
        for key in ["daemon", "indexAfter"] {
            if let Some(name) = script[key].as_str() {
                script[key] = json!(home.join(name));
            }
        }
        let rig = Self {
            _folder: folder,
            home,
            script: script.to_string(),
        };
        rig.configure(settings);
        rig
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.join(name)
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.path(name)).unwrap();
        self.path(name)
    }

    /// Releases whatever waits for the file `name`.
    pub fn open(&self, name: &str) {
        fs::write(self.path(name), "").unwrap();
    }

    /// Settings that run the scripted server, with `changes` on top.
    pub fn settings(&self, changes: Value) -> Value {
        let mut settings =
            json!({"exePath": FAKE, "extraArgs": [self.script], "structuredContent": true});
        settings
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        settings
    }

    pub fn configure(&self, changes: Value) {
        self.save(self.settings(changes).to_string());
    }

    /// Saves the config by rename, as most editors do.
    pub fn save(&self, content: impl AsRef<[u8]>) {
        fs::write(self.path("cbm.yaml.new"), content).unwrap();
        fs::rename(self.path("cbm.yaml.new"), self.path("cbm.yaml")).unwrap();
    }

    /// Writes an executable. Another process does it: one of ours that had the file open for writing
    /// while a second test forked would make it "text file busy".
    pub fn install(&self, name: &str, content: &str) -> PathBuf {
        let (draft, path) = (self.path("draft"), self.path(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&draft, content).unwrap();
        run(Command::new("cp").arg(draft).arg(self.path("copy"))).success();
        #[cfg(unix)]
        fs::set_permissions(
            self.path("copy"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        fs::rename(self.path("copy"), &path).unwrap();
        path
    }

    /// Installs a copy of the scripted server.
    #[cfg(windows)]
    pub fn install_server(&self, name: &str) -> PathBuf {
        let path: PathBuf = self.path(name).with_extension("exe").components().collect();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(FAKE, &path).unwrap();
        path
    }

    /// Installs a script that becomes the scripted server.
    #[cfg(unix)]
    pub fn install_server(&self, name: &str) -> PathBuf {
        self.install(name, &format!("#!/bin/sh\nexec '{FAKE}' \"$@\"\n"))
    }

    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = command("dsh-cbm", &self.home);
        command
            .args([subcommand, "--config"])
            .arg(self.path("cbm.yaml"));
        if subcommand == "serve" {
            command.stderr(fs::File::create(self.path("log")).map(Stdio::from).unwrap());
        }
        command
    }

    pub fn serve(&self) -> McpClient {
        McpClient::start(&mut self.command("serve"))
    }

    /// As DSH's module starts it, which gets structured content whatever the config holds.
    pub fn serve_hosted(&self) -> McpClient {
        McpClient::start(self.command("serve").env("DSH_GRAPHS_ROW", "{}"))
    }

    pub fn starts(&self) -> Vec<Value> {
        self.journal("start")
    }

    /// The messages with this method that any of the servers has read.
    pub fn read(&self, method: &str) -> Vec<Value> {
        self.journal("read")
            .into_iter()
            .filter(|message| message["method"] == method)
            .collect()
    }

    pub fn journal(&self, kind: &str) -> Vec<Value> {
        let journal = fs::read_to_string(self.path("journal")).unwrap_or_default();
        journal
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok()?.get(kind).cloned())
            .collect()
    }
}

pub fn status(client: &mut McpClient) -> Value {
    client.call(STATUS, json!({})).structured
}

#[track_caller]
pub fn status_when(client: &mut McpClient, wanted: impl Fn(&Value) -> bool) -> Value {
    let mut latest = Value::Null;
    eventually(|| {
        latest = status(client);
        wanted(&latest)
    });
    latest
}

/// Sends a call of the scripted tool without waiting.
pub fn begin(client: &mut McpClient, script: Value) -> u64 {
    client.send("tools/call", json!({"name": "act", "arguments": script}))
}

pub fn cancel(client: &mut McpClient, id: u64) {
    client.notify("notifications/cancelled", json!({ "requestId": id }));
}

#[track_caller]
pub fn notification(client: &mut McpClient, method: &str) -> Value {
    client.receive(|message| message["method"] == method)["params"].take()
}

/// Polls until `condition` holds. The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "the condition never held");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Sends a signal to a process that the test has started.
pub fn signal(name: &str, pid: impl std::fmt::Display) -> bool {
    run(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")])).code == Some(0)
}

/// The processes whose parent is `pid`, zombies included.
#[cfg(target_os = "linux")]
pub fn children(pid: u32) -> Vec<String> {
    let stats = fs::read_dir("/proc").unwrap().flatten();
    let stats = stats.filter_map(|entry| fs::read_to_string(entry.path().join("stat")).ok());
    let is_child = |stat: &String| {
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(1) == Some(&pid.to_string())
    };
    stats
        .filter(is_child)
        .map(|stat| stat.split(' ').next().unwrap().to_owned())
        .collect()
}

#[track_caller]
pub fn assert_contains(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
