//! Runs the scenarios in `e2e/` in each version of DSH, with the built binaries and a fake NebulaGraph server.

use nebula_client::testing::{FakeServer, ServerOptions, movies};

use crate::offline::{offline, run_script};

/// Plain letters, so that no escaping could hide it in a log.
const PASSWORD: &str = "tidalKumquat77";

const PACKAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/packages");

fn scenario(name: &str, version: &str) {
    offline(|| {
        let options = ServerOptions {
            password: PASSWORD.into(),
            ..ServerOptions::default()
        };
        let nebula = FakeServer::start(options, movies::answer);
        let variables = [
            ("DSH_VERSION", version),
            ("DSH_GRAPHS_PACKAGES", PACKAGES),
            ("NEBULA_PORT", &nebula.address().port().to_string()),
            ("NEBULA_PASSWORD", PASSWORD),
        ];
        run_script(&format!("e2e/{name}.test.js"), &variables);
        assert!(nebula.logins() > 0);
        assert_eq!(
            nebula.open_sessions(),
            0,
            "unloading closes the database's sessions"
        );
    });
}

#[test]
#[ignore = "needs DSH and a network namespace"]
fn headless_turns_in_0_1() {
    scenario("headless", "0.1");
}

#[test]
#[ignore = "needs DSH, Chromium and a network namespace"]
fn in_the_browser_in_0_1() {
    scenario("web", "0.1");
}

#[test]
#[ignore = "needs DSH and a network namespace"]
fn headless_turns_in_0_2() {
    scenario("headless", "0.2");
}

#[test]
#[ignore = "needs DSH, Chromium and a network namespace"]
fn in_the_browser_in_0_2() {
    scenario("web", "0.2");
}

#[test]
#[ignore = "needs DSH, a network namespace, and what .ci/packages.sh builds"]
fn from_the_packages() {
    scenario("packages", "0.1");
}
