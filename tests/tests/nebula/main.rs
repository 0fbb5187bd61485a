//! `dsh-nebula` against a fake server, over real gRPC.

mod cli;
mod credentials;
mod import;
#[cfg(target_os = "linux")]
mod load;
mod payload;
mod peers;
mod tools;

use std::path::Path;
use std::process::Command;

use dsh_graphs_tests::{McpClient, command};
use nebula_client::testing::{Answer, FakeServer, PASSWORD, ServerOptions, movies};
use serde_json::json;

/// A server, and a scratch home whose config points at it.
struct Site {
    server: FakeServer,
    home: tempfile::TempDir,
}

impl Site {
    fn movies(config: &str) -> Self {
        Self::new(ServerOptions::default(), config, movies::answer)
    }

    fn new(
        options: ServerOptions,
        config: &str,
        answer: impl Fn(&str) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let site = Self {
            server: FakeServer::start(options, answer),
            home: tempfile::tempdir().unwrap(),
        };
        site.write(
            "config/nebula.yaml",
            format!(
                "port: {}\nstructuredContent: true\n{config}",
                site.server.address().port()
            ),
        );
        site
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.home.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command("dsh-nebula", self.home.path());
        command
            .args(arguments)
            .args(["--config", "config/nebula.yaml"])
            .env("NEBULA_PASSWORD", PASSWORD);
        command
    }

    fn serve(&self) -> McpClient {
        McpClient::start(&mut self.command(&["serve"]))
    }
}

fn connect(client: &mut McpClient) -> String {
    let result = client.call("nebula_connect", json!({}));
    result.structured["connectionId"]
        .as_str()
        .unwrap_or_else(|| panic!("{}", result.text))
        .into()
}

fn vector(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("../nebula-client/tests/vectors/{name}.bin"))
        .display()
        .to_string()
}

fn until(condition: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !condition() {
        assert!(started.elapsed().as_secs() < 120, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
