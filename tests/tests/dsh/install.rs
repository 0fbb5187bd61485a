//! `install`, `uninstall` and what `status` says of them.

use std::fs;
use std::path::PathBuf;

use dsh_graphs_tests::{Run, binary, command, run};
use serde_json::json;

const PROGRAMS: [&str; 4] = ["dsh-graphify", "dsh-knowledge", "dsh-cbm", "dsh-nebula"];
const PATCH: &str = "cordis.patch.yml";
const USERS_ROWS: &str =
    "# mine\r\n- id: a # why\r\n  config:\r\n    key: !!js process.env.A ?? ''\r\n";

struct Home(tempfile::TempDir);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
            fs::write(home.path(name), text).unwrap();
        }
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(".dsh").join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Run {
        run(command(program, self.0.path()).args(arguments))
    }

    fn knowledge(&self, arguments: &[&str]) -> Run {
        self.run("dsh-knowledge", arguments)
    }
}

#[test]
fn all_four_go_in_at_once_and_come_out_without_a_trace() {
    let home = Home::with(&[(PATCH, USERS_ROWS), ("knowledge/index.md", "data")]);
    std::thread::scope(|scope| {
        for program in PROGRAMS {
            scope.spawn(|| home.run(program, &["install"]).success());
        }
    });
    let installed = home.text(PATCH);
    assert!(installed.starts_with(USERS_ROWS));
    assert_eq!(home.text("cordis.patch.yml.bak-1"), USERS_ROWS);
    for program in PROGRAMS {
        assert!(installed.contains(&format!("binary: {}\r\n", json!(binary(program)))));
        assert!(
            home.run(program, &["install"])
                .success()
                .contains("already registered")
        );
    }
    assert_eq!(home.text(PATCH), installed);
    assert!(!home.path("cordis.patch.yml.bak-5").exists());

    for program in PROGRAMS {
        home.run(program, &["uninstall"]).success();
        assert!(
            home.run(program, &["uninstall"])
                .success()
                .contains("is not registered")
        );
    }
    assert_eq!(
        (home.text(PATCH), home.text("knowledge/index.md")),
        (USERS_ROWS.into(), "data".into())
    );
    assert!(
        !home
            .path("profiles/node_modules/dsh-graphs-knowledge")
            .exists()
    );
}

#[test]
fn status_notices_a_moved_binary_and_install_mends_it() {
    let home = Home::with(&[]);
    assert!(
        home.knowledge(&["status"])
            .success()
            .contains("not registered; run `dsh-knowledge install`")
    );
    home.knowledge(&["install"]).success();
    assert!(
        home.knowledge(&["status"])
            .success()
            .contains("and points at this binary")
    );

    let tuned = home.text(PATCH) + "        maxTokens: 99 # mine\n";
    fs::write(
        home.path(PATCH),
        tuned.replace(
            &json!(binary("dsh-knowledge")).to_string(),
            "/gone/dsh-knowledge",
        ),
    )
    .unwrap();
    assert!(
        home.knowledge(&["status"])
            .success()
            .contains("points at a missing file, /gone/dsh-knowledge")
    );
    assert_eq!(
        home.knowledge(&["status", "--json"]).json()["dsh"]["mounts"][0]["isThisBinary"],
        false
    );
    home.knowledge(&["install"]).success();
    assert_eq!(home.text(PATCH), tuned);
    assert!(
        home.knowledge(&["status"])
            .success()
            .contains("The row sets maxTokens")
    );

    fs::write(
        home.path("profiles/node_modules/dsh-graphs-knowledge/index.js"),
        "// older",
    )
    .unwrap();
    assert!(
        home.knowledge(&["status"])
            .success()
            .contains("out of date")
    );
}

#[test]
fn nothing_is_loaded_twice() {
    let bundles = format!(
        "\u{feff}{}",
        json!({"dsh": {"profile": {"bundles": ["dsh-knowledge-graph"]}}})
    );
    let row = "- insert:\n    - id: nebula\n      name: dsh-nebula\n";
    let home = Home::with(&[("profiles/web/package.json", &bundles), (PATCH, row)]);
    let refusal = home.knowledge(&["install"]).failure();
    assert!(
        refusal.contains("`dsh plugin --profile web remove dsh-knowledge-graph`"),
        "{refusal}"
    );
    assert!(
        home.run("dsh-nebula", &["install", "--profile", "web"])
            .failure()
            .contains("TypeScript plugin dsh-nebula")
    );
    assert_eq!(home.text(PATCH), row);

    home.knowledge(&["install", "--profile", "headless"])
        .success();
    home.run("dsh-cbm", &["install"]).success();
    assert!(
        home.run("dsh-cbm", &["install", "--profile", "web"])
            .failure()
            .contains("`dsh-cbm uninstall`")
    );

    fs::write(
        home.path(PATCH),
        home.run("dsh-graphify", &["install", "--print"]).success(),
    )
    .unwrap();
    assert!(
        home.run("dsh-graphify", &["install"])
            .failure()
            .contains("stock MCP bridge")
    );
}

#[test]
fn a_profile_keeps_the_package_that_it_shares() {
    let home = Home::with(&[]);
    for profile in ["web", "headless"] {
        home.knowledge(&["install", "--profile", profile]).success();
    }
    assert!(
        home.knowledge(&["uninstall", "--profile", "web"])
            .success()
            .contains("It is still registered")
    );
    assert_eq!(home.text("profiles/web/cordis.patch.yml"), "[]\n");
    assert!(
        home.path("profiles/node_modules/dsh-graphs-knowledge/index.js")
            .exists()
    );
    for profile in ["wbe", "..", "node_modules"] {
        assert!(
            home.knowledge(&["install", "--profile", profile])
                .failure()
                .contains("there is no profile")
        );
    }
}

#[test]
fn files_that_are_not_ours_to_change_stay() {
    let home = Home::with(&[(PATCH, "id: no list\n")]);
    assert!(
        home.knowledge(&["install"])
            .failure()
            .contains("must be a YAML list")
    );
    assert!(
        home.knowledge(&["install", "--bundle", ".dsh"])
            .failure()
            .contains("holds other files")
    );
    assert_eq!(home.text(PATCH), "id: no list\n");
}

#[cfg(unix)]
#[test]
fn a_linked_patch_file_stays_linked() {
    let home = Home::with(&[("dotfiles/patch.yml", "[]\n")]);
    std::os::unix::fs::symlink("dotfiles/patch.yml", home.path(PATCH)).unwrap();
    home.knowledge(&["install"]).success();
    assert!(
        home.path(PATCH).is_symlink()
            && home
                .text("dotfiles/patch.yml")
                .contains("dsh-graphs-knowledge")
    );
}

#[test]
fn the_printed_entries_name_the_config_and_forward_its_secret() {
    let home = Home::with(&[("nebula.yaml", "passwordRef: GRAPH_SECRET")]);
    let print = |form| {
        home.run(
            "dsh-nebula",
            &["install", form, "--config", ".dsh/nebula.yaml"],
        )
    };
    assert!(
        print("--print")
            .success()
            .ends_with("GRAPH_SECRET: !!js process.env.GRAPH_SECRET ?? ''\n")
    );
    let config = dunce::canonicalize(home.path("nebula.yaml")).unwrap();
    let entry = json!({"command": binary("dsh-nebula"), "args": ["serve", "--config", config]});
    assert_eq!(
        print("--print=json").json(),
        json!({"mcpServers": {"nebula": entry}})
    );
    assert!(!home.path(PATCH).exists());
}

#[test]
fn the_command_line_and_the_next_install_use_the_rows_settings() {
    let home = Home::with(&[("other.yml", "rootDir: other")]);
    home.knowledge(&["install"]).success();
    let settings = "        rootDir: mine\n        model: !!js process.env.MODEL\n";
    let row = home.text(PATCH) + settings;
    fs::write(home.path(PATCH), &row).unwrap();

    let saved = home.knowledge(&["save", "Lanternfish compacts logs."]);
    assert!(
        saved.stderr.contains("Using the settings of DSH's row"),
        "{saved:?}"
    );
    assert!(
        saved.stderr.contains("only DSH can compute `model`"),
        "{saved:?}"
    );
    assert!(home.path("mine/index.md").exists());
    let other = home.knowledge(&["status", "--json", "--config", ".dsh/other.yml"]);
    assert_eq!(other.json()["root"], json!(home.path("other")));

    let removed = home.knowledge(&["uninstall"]).success();
    assert!(removed.contains("the next install brings them back"));
    assert_eq!(home.text(PATCH), "[]\n");
    home.knowledge(&["install"]).success();
    assert_eq!(home.text(PATCH), row);
}

#[test]
fn a_config_that_the_binary_could_not_use_is_not_installed() {
    let home = Home::with(&[("bad.yml", "structuredContent: perhaps")]);
    for program in PROGRAMS {
        let refused = home.run(program, &["install", "--config", ".dsh/bad.yml"]);
        assert_eq!(refused.code, Some(1));
        assert!(refused.stderr.contains("structuredContent"), "{refused:?}");
    }
    assert!(!home.path(PATCH).exists());
}
