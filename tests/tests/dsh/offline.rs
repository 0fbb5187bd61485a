//! Runs tests of real hosts where there is only loopback, since hosts phone home.

use std::path::Path;
use std::process::Command;

use dsh_graphs_tests::{binary, node, run};

const INSIDE: &str = "DSH_GRAPHS_OFFLINE";

/// Runs the calling test again in a network namespace, where `body` is called. So the servers that `body` starts
/// are in the namespace too.
pub fn offline(body: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let thread = std::thread::current();
    let test = thread.name().expect("a test's thread has its name");
    let output = run(Command::new("unshare")
        .args(["--map-root-user", "--net", "sh", "-c"])
        .args(["ip link set lo up && exec \"$@\"", "sh"])
        .arg(std::env::current_exe().unwrap())
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env("DSH_GRAPHS_BINARIES", binaries())
        .env(INSIDE, "1"));
    let has_passed = output.stdout.contains("test result: ok. 1 passed");
    assert!(has_passed, "{}\n{}", output.stdout, output.stderr);
}

/// Runs a file of Node tests in this folder, which must pass.
pub fn run_script(script: &str, variables: &[(&str, &str)]) {
    let home = tempfile::tempdir().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dsh");
    let status = node(home.path())
        .arg("--test-reporter=spec")
        .arg(folder.join(script))
        .envs(variables.iter().copied())
        .status();
    assert!(status.unwrap().success());
}

fn binaries() -> &'static Path {
    binary("dsh-knowledge").parent().unwrap()
}
