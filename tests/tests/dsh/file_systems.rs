//! Writing where the file system is less obliging than a local disk on Linux.

use std::fs;
use std::path::Path;
use std::time::Duration;

use dsh_graphs_tests::{command, run};

const LEDGER: &str = "def settle():\n    pass\n\n\ndef checkout():\n    settle()\n";

fn home_with_project() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("shop")).unwrap();
    fs::write(home.path().join("shop/ledger.py"), LEDGER).unwrap();
    home
}

/// Runs a command while `file` is open, as a virus scanner has it for a moment after each change.
fn while_open(file: &Path, command: &mut std::process::Command) {
    let mut options = fs::File::options();
    options.read(true);
    // Others may read and write it, but not delete or replace it.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0b11);
    let open = options.open(file).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(1500));
        drop(open);
    });
    run(command).success();
}

#[test]
fn a_file_that_another_program_has_open_is_replaced() {
    let home = home_with_project();
    let home = home.path();
    let build = || {
        let mut build = command("dsh-graphify", home);
        build.args(["build", "shop"]);
        build
    };
    run(&mut build()).success();
    fs::write(
        home.join("shop/ledger.py"),
        LEDGER.replace("checkout", "refund"),
    )
    .unwrap();
    let graph = home.join("shop/graphify-out/graph.json");
    while_open(&graph, &mut build());
    assert!(fs::read_to_string(graph).unwrap().contains("refund"));

    let save = |text| {
        let mut save = command("dsh-knowledge", home);
        save.args(["--root", "vault", "save", text]);
        save
    };
    run(&mut save("Kelp is a plant.")).success();
    let index = home.join("vault/index.md");
    while_open(&index, &mut save("Tides rise twice a day."));
    assert!(fs::read_to_string(index).unwrap().contains("Tides"));
}

/// Runs a program with each of its syncs failing with `errno`.
#[cfg(target_os = "linux")]
fn with_failing_syncs(
    errno: &str,
    home: &Path,
    program: &str,
    arguments: &[&str],
) -> dsh_graphs_tests::Run {
    run(std::process::Command::new("strace")
        .args([
            "--follow-forks",
            "--output=/dev/null",
            "--trace=fsync,fdatasync",
        ])
        .arg(format!("--inject=fsync,fdatasync:error={errno}"))
        .arg(dsh_graphs_tests::binary(program))
        .args(arguments)
        .env_clear()
        .env("HOME", home)
        .current_dir(home))
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn a_share_that_refuses_to_sync_is_written_to_and_a_failing_disk_is_reported() {
    let jobs: [(_, &[_]); 3] = [
        ("dsh-graphify", &["build", "shop"]),
        ("dsh-knowledge", &["save", "Kelp is a plant."]),
        ("dsh-cbm", &["install"]),
    ];
    let home = home_with_project();
    for (program, arguments) in jobs {
        let message =
            with_failing_syncs("EIO", home_with_project().path(), program, arguments).failure();
        assert!(message.contains("Input/output error"), "{message}");
        with_failing_syncs("EOPNOTSUPP", home.path(), program, arguments).success();
    }
    // The text index is on disk too, and not only in memory.
    let stores = fs::read_dir(home.path().join("shop/graphify-out/.dsh-cache")).unwrap();
    let mut commits =
        stores.flat_map(|store| fs::read_to_string(store.unwrap().path().join("text/meta.json")));
    assert!(commits.any(|commit| commit.contains("segment_id")));
}
