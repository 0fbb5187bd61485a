//! A binary that is run from a cache registers a copy of itself.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dsh_graphs_tests::{McpClient, binary, command, run};
use serde_json::Value;

/// Puts dsh-knowledge in `folder` below the home, and makes the other files.
fn place(home: &Path, folder: &str, markers: &[&str]) -> PathBuf {
    let folder: PathBuf = home.join(folder).components().collect();
    fs::create_dir_all(&folder).unwrap();
    for marker in markers {
        fs::write(home.join(marker), "").unwrap();
    }
    let program = folder.join(format!("dsh-knowledge{EXE_SUFFIX}"));
    // On Unix a fresh copy may be busy. On Windows a link is, while another test runs its file.
    match cfg!(windows) {
        true => _ = fs::copy(binary("dsh-knowledge"), &program).unwrap(),
        false => fs::hard_link(binary("dsh-knowledge"), &program).unwrap(),
    }
    program
}

/// On the binaries' file system.
fn new_home() -> tempfile::TempDir {
    tempfile::tempdir_in(binary("dsh-knowledge").parent().unwrap()).unwrap()
}

fn start(program: &Path, home: &Path, arguments: &[&str]) -> Command {
    let usual = command("dsh-knowledge", home);
    let mut command = Command::new(program);
    for (name, value) in usual.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.current_dir(home).args(arguments);
    command
}

fn install(program: &Path, home: &Path) -> PathBuf {
    run(&mut start(program, home, &["install"])).success();
    let status: Value = run(&mut start(program, home, &["status", "--json"])).json();
    let mount = &status["dsh"]["mounts"][0];
    assert_eq!(mount["isThisBinary"], true);
    mount["binary"].as_str().unwrap().into()
}

#[test]
fn the_registered_path_outlasts_the_folder_that_it_was_run_from() {
    let versioned = concat!("gone/Cellar/dsh-graphs/", env!("CARGO_PKG_VERSION"), "/bin");
    let places: [(_, &[_]); 3] = [
        (
            "gone/archive/x1/bin",
            &["gone/CACHEDIR.TAG", "gone/archive/x1/pyvenv.cfg"],
        ),
        ("gone/_npx/x1/node_modules/ours", &[]),
        (versioned, &[]),
    ];
    for (folder, markers) in places {
        let home = new_home();
        let registered = install(&place(home.path(), folder, markers), home.path());
        fs::remove_dir_all(home.path().join("gone")).unwrap();
        assert!(registered.is_file(), "{folder}");
    }
}

#[test]
fn a_binary_that_is_upgraded_in_place_registers_itself() {
    let home = new_home();
    let program = place(
        home.path(),
        "tools/ours/bin",
        &["tools/ours/CACHEDIR.TAG", "tools/ours/pyvenv.cfg"],
    );
    assert_eq!(install(&program, home.path()), program);
}

#[test]
fn an_upgrade_replaces_the_copy_while_a_host_runs_it() {
    let home = new_home();
    let home = home.path();
    let newer = place(home, "_npx/newer", &[]);
    let kept = install(&newer, home);
    // Another of our programs stands in for the older release.
    fs::remove_file(&kept).unwrap();
    fs::hard_link(binary("dsh-nebula"), &kept).unwrap();
    let mut older = McpClient::start(&mut start(&kept, home, &["serve"]));

    assert_eq!(install(&newer, home), kept);
    assert!(
        run(&mut start(&kept, home, &["--version"]))
            .success()
            .contains("dsh-knowledge")
    );
    assert!(
        older
            .tool_names()
            .iter()
            .any(|name| name == "nebula_connect")
    );
}
