//! Runs the scenarios in `e2e/`, each with the built binaries and a fake NebulaGraph server.

use std::path::Path;

use dsh_graphs_tests::{binary, node, run};
use nebula_client::testing::{FakeServer, ServerOptions, movies};

/// Plain letters, so that no escaping could hide it in a log.
const PASSWORD: &str = "tidalKumquat77";

fn scenario(name: &str) {
    let options = ServerOptions {
        password: PASSWORD.into(),
        ..ServerOptions::default()
    };
    let (home, nebula) = (
        tempfile::tempdir().unwrap(),
        FakeServer::start(options, movies::answer),
    );
    let outcome = run(node(home.path())
        .arg("--test-reporter=spec")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/dsh/e2e/{name}.test.js")))
        .env("DSH_GRAPHS_BINARIES", binary("dsh-cbm").parent().unwrap())
        .env("NEBULA_PORT", nebula.address().port().to_string())
        .env("NEBULA_PASSWORD", PASSWORD));
    assert_eq!(
        outcome.code,
        Some(0),
        "{}\n{}",
        outcome.stdout,
        outcome.stderr
    );
    assert!(nebula.logins() > 0);
    assert_eq!(
        nebula.open_sessions(),
        0,
        "unloading closes the database's sessions"
    );
}

#[test]
#[ignore = "needs DSH"]
fn headless_turns() {
    scenario("headless");
}

#[test]
#[ignore = "needs DSH and Chromium"]
fn in_the_browser() {
    scenario("web");
}

#[test]
#[ignore = "needs Node 22"]
fn under_an_imitation_of_a_later_dsh() {
    scenario("later");
}
