//! Graphs that Graphify built: judging them by the records that others left, and the policy for updating them.
//!
//! Graphify is a shell script here. The end-to-end tests run the real one.

use std::time::{Duration, Instant, SystemTime};

use graphify_core::{
    BuildOptions, Control, Engine, Error, Evidence, Graphify, Locator, Mode, Project, State,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::folder::{Folder, changes, check, current, settle, update};

/// Makes a node of each Python file's text. A file that says `fail` is left out of the manifest.
const SCRIPT: &str = r#"#!/bin/sh
echo "$@" >> "$0.log"
mkdir -p graphify-out
nodes= entries=
for file in $(find . -name '*.py' -o -name '*.md' | cut -c3- | sort); do
  grep -q fail "$file" && continue
  nodes="$nodes,{\"id\":\"$file\",\"label\":\"$(cat "$file")\",\"source_file\":\"$file\"}"
  hash=$( (md5sum || md5) < "$file" 2>/dev/null | cut -c1-32)
  entries="$entries,\"$file\":{\"ast_hash\":\"$hash\",\"semantic_hash\":\"$hash\"}"
done
[ -f "$0.hook" ] && . "$0.hook"
echo "{\"nodes\":[${nodes#,}],\"links\":[]}" > graphify-out/graph.json
echo "{${entries#,}}" > graphify-out/manifest.json
"#;

struct Rig {
    folder: Folder,
    tools: Folder,
}

impl Rig {
    fn new() -> Self {
        let tools = Folder::new(&[("graphify", SCRIPT)]);
        let folder = Folder::committed(&[
            ("a.py", "one"),
            ("sub/b.py", "two"),
            ("README.md", "read"),
            ("data.csv", "1"),
        ]);
        Self { folder, tools }
    }

    fn open(&self) -> Project {
        let cli_args = vec![self.tools.path("graphify").to_string_lossy().into()];
        Project::new(
            Locator::default().locate(&self.folder.root).unwrap(),
            Graphify::default()
                .with_cli_command(Some("sh".into()))
                .with_cli_args(cli_args),
        )
    }

    fn build(&self, code_only: bool) -> Project {
        let project = self.open();
        project
            .build(
                BuildOptions::default()
                    .with_engine(Engine::Graphify)
                    .with_code_only(code_only),
                &Control::default(),
            )
            .unwrap();
        settle();
        project
    }

    fn runs(&self) -> Vec<String> {
        self.tools
            .read("graphify.log")
            .replace(&*self.folder.root.to_string_lossy(), "ROOT")
            .lines()
            .map(String::from)
            .collect()
    }

    /// Leaves what the TypeScript plugin would after its build.
    fn plugin_index(&self, edit: impl FnOnce(&mut Value)) {
        let modified = self
            .folder
            .path("graphify-out/graph.json")
            .metadata()
            .unwrap()
            .modified()
            .unwrap();
        let time = modified
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap()
            .as_secs_f64()
            * 1000.0;
        let git = json!({"head": self.folder.git("rev-parse HEAD"), "baselineComplete": true, "indexedPaths": {}});
        let mut index = json!({"version": 3, "graphMtimeMs": time, "git": git});
        edit(&mut index);
        self.folder.write(
            "graphify-out/.dsh-graphify-index.json",
            format!("{index:#}"),
        );
        settle();
    }
}

#[test]
fn the_manifest_alone_tells_fresh_from_stale_but_allows_no_auto_update() {
    let rig = Rig::new();
    let project = rig.build(true);
    assert_eq!(
        (check(&project).state, check(&project).evidence),
        (State::Fresh, vec![Evidence::Manifest])
    );
    rig.folder.write("data.csv", "2");
    rig.folder.commit();
    assert_eq!(changes(&project), [""; 0]);
    rig.folder.write_keeping_time("a.py", "eno");
    rig.folder.remove("sub/b.py");
    rig.folder.write("new.sql", "");
    assert_eq!(
        changes(&project),
        ["a.py (modified)", "new.sql (added)", "sub/b.py (removed)"]
    );
    assert!(
        current(&project)
            .freshness
            .unwrap()
            .auto_update_block_reason
            .unwrap()
            .contains("no full build")
    );
    assert_eq!(rig.runs(), ["ROOT --code-only"]);
}

#[test]
fn the_plugins_index_counts_dirty_files_and_must_agree_with_the_manifest() {
    let rig = Rig::new();
    rig.folder.write("a.py", "dirty");
    rig.folder.remove("README.md");
    let project = rig.build(true);
    let dirty = |text: &str| json!({"a.py": {"kind": "modified", "hash": hex::encode(Sha256::digest(text))}, "README.md": {"kind": "deleted"}});
    rig.plugin_index(|index| index["git"]["indexedPaths"] = dirty("dirty"));
    assert_eq!(
        (changes(&project), check(&project).evidence),
        (vec![], vec![Evidence::PluginIndex, Evidence::Manifest])
    );

    // The plugin hashed bytes that Graphify never saw.
    rig.folder.write("a.py", "later");
    rig.plugin_index(|index| index["git"]["indexedPaths"] = dirty("later"));
    assert_eq!(changes(&project), ["a.py (modified)"]);

    rig.folder.remove("graphify-out/manifest.json");
    assert_eq!(
        (changes(&project), check(&project).evidence),
        (vec![], vec![Evidence::PluginIndex])
    );
    rig.folder.git("checkout .");
    rig.folder.git("update-index --assume-unchanged sub/b.py");
    rig.folder.write("sub/b.py", "owt");
    assert_eq!(
        changes(&project),
        [
            "README.md (added)",
            "a.py (modified)",
            "sub/b.py (modified)"
        ]
    );
}

#[test]
fn an_old_incomplete_or_unrelated_index_is_no_evidence() {
    let rig = Rig::new();
    let project = rig.build(true);
    rig.folder.remove("graphify-out/manifest.json");
    assert_eq!(check(&project).state, State::Unknown);
    let flaws: [fn(&mut Value); 6] = [
        |index| index["version"] = 1.into(),
        |index| index["version"] = 2.into(),
        |index| index["git"]["baselineComplete"] = false.into(),
        |index| index["git"]["head"] = "0".repeat(40).into(),
        |index| index["git"] = Value::Null,
        |index| index["graphMtimeMs"] = 5.into(),
    ];
    for flaw in flaws {
        rig.plugin_index(flaw);
        let freshness = current(&project).freshness.unwrap();
        assert_eq!(
            (
                freshness.state,
                freshness.auto_update_block_reason.is_some()
            ),
            (State::Unknown, true)
        );
    }
}

#[test]
fn a_replaced_graph_is_unknown_by_every_record() {
    let rig = Rig::new();
    let project = rig.build(false);
    rig.plugin_index(|_| {});
    rig.folder
        .write("graphify-out/graph.json", r#"{"nodes": [], "links": []}"#);
    assert_eq!(check(&project).state, State::Unknown);
}

#[test]
fn a_graph_swapped_just_after_graphify_wrote_its_own_is_unknown() {
    let rig = Rig::new();
    let project = rig.build(true);
    let path = |name| rig.folder.path(&format!("graphify-out/{name}"));
    let seconds = |time: SystemTime| {
        time.duration_since(SystemTime::UNIX_EPOCH)
            .unwrap()
            .as_secs_f64()
    };
    let set_time = |name, time| {
        std::fs::File::options()
            .write(true)
            .open(path(name))
            .unwrap()
            .set_modified(time)
            .unwrap()
    };
    let state_if = |source_time: f64, graph_is_later_by: u64| {
        let written = SystemTime::now();
        let mut manifest: Value =
            serde_json::from_str(&rig.folder.read("graphify-out/manifest.json")).unwrap();
        (manifest["a.py"]["mtime"], manifest["a.py"]["seen"]) =
            (source_time.into(), seconds(written).into());
        rig.folder
            .write("graphify-out/manifest.json", manifest.to_string());
        set_time("manifest.json", written);
        set_time(
            "graph.json",
            written + Duration::from_millis(graph_is_later_by),
        );
        settle();
        check(&project).state
    };
    let in_place = seconds(
        rig.folder
            .path("a.py")
            .metadata()
            .unwrap()
            .modified()
            .unwrap(),
    );
    assert_eq!(
        [state_if(in_place, 0), state_if(in_place, 1)],
        [State::Fresh, State::Unknown]
    );
    assert_eq!(
        state_if(in_place - 60.0, 1),
        State::Fresh,
        "a copy writes its files in any order"
    );
}

#[test]
fn auto_update_takes_code_and_refuses_documents() {
    let rig = Rig::new();
    let project = rig.build(false);
    rig.folder.rename("a.py", "c.py");
    assert_eq!(
        project
            .current(None, &Control::default())
            .unwrap()
            .freshness
            .unwrap()
            .state,
        State::Stale,
        "warn is the default"
    );
    assert_eq!(current(&project).freshness.unwrap().state, State::Fresh);

    rig.folder.write("c.py", "three");
    rig.folder.write("README.md", "changed");
    let blocked = current(&project).freshness.unwrap();
    assert_eq!(
        blocked.auto_update_block_reason.unwrap(),
        "README.md (modified) is not code, so it takes a full build"
    );
    assert_eq!(rig.runs(), ["ROOT", "update ROOT"]);

    project
        .update(
            BuildOptions::default()
                .with_code_only(true)
                .with_force(true)
                .with_no_viz(true),
            &Control::default(),
        )
        .unwrap();
    assert_eq!(
        (changes(&project), &*rig.runs()[2]),
        (vec!["README.md (modified)".into()], "update ROOT --force")
    );
    rig.folder.write("README.md", "read");
    assert_eq!(changes(&project), [""; 0]);
}

#[test]
fn a_code_only_build_drops_the_baselines() {
    let rig = Rig::new();
    rig.build(false);
    rig.plugin_index(|_| {});
    assert_eq!(check(&rig.build(true)).evidence, [Evidence::Manifest]);
}

#[test]
fn an_edit_during_the_run_is_stale_even_if_it_was_undone() {
    let rig = Rig::new();
    rig.tools.write(
        "graphify.hook",
        "sleep 0.05; printf later > a.py; printf one > a.py; printf new > new.py",
    );
    assert_eq!(
        changes(&rig.build(false)),
        ["a.py (modified)", "new.py (modified)"]
    );
}

#[test]
fn a_file_that_graphify_failed_on_is_never_fresh_and_not_retried_in_a_loop() {
    let rig = Rig::new();
    rig.folder.write("a.py", "fail");
    let project = rig.build(false);
    assert_eq!(
        current(&project).freshness.unwrap().reason,
        "a.py (Graphify did not index it)"
    );
    assert_eq!(rig.runs().len(), 1);
    rig.folder.write("a.py", "fixed");
    assert_eq!(current(&project).freshness.unwrap().state, State::Fresh);
}

#[test]
fn a_file_that_git_ignores_counts_if_graphify_indexed_it() {
    let rig = Rig::new();
    rig.folder.write(".gitignore", "gen/\n");
    rig.folder.write("gen/x.py", "made");
    for (code_only, text) in [(true, "edit"), (false, "again")] {
        let project = rig.build(code_only);
        assert_eq!(changes(&project), [""; 0]);
        rig.folder.write("gen/x.py", text);
        assert_eq!(changes(&project), ["gen/x.py (modified)"]);
    }
}

#[test]
fn a_link_that_leaves_the_root_fails_the_capture() {
    let rig = Rig::new();
    rig.folder.link("out", &rig.tools.root);
    let freshness = current(&rig.build(false)).freshness.unwrap();
    assert_eq!(
        (freshness.state, &*freshness.reason),
        (State::Stale, "out (a link that leaves the project)")
    );
    assert_eq!(rig.runs().len(), 1);
}

#[test]
fn a_run_that_times_out_is_ended_before_the_lock_is_released() {
    let rig = Rig::new();
    let project = rig.build(false);
    rig.folder.write("a.py", "slow");
    rig.tools.write(
        "graphify.hook",
        r#"trap '' TERM; echo $$ > "$0.pid"; sleep 600"#,
    );
    let has_hung = || rig.tools.path("graphify.pid").exists();
    let control = Control::default()
        .with_cancellation(&has_hung)
        .with_deadline(Instant::now() + Duration::from_secs(100));
    assert_eq!(
        project
            .current(Some(Mode::Auto), &control)
            .unwrap()
            .freshness
            .unwrap()
            .state,
        State::Stale
    );
    let probe = std::process::Command::new("sh")
        .args(["-c", &format!("kill -0 {}", rig.tools.read("graphify.pid"))])
        .output()
        .unwrap();
    assert!(!probe.status.success(), "Graphify is still running");
    rig.tools.remove("graphify.hook");
    assert!(update(&project).is_rewritten);
}

#[test]
fn a_failed_switch_to_graphify_keeps_the_embedded_graph() {
    let rig = Rig::new();
    rig.folder.build();
    rig.tools
        .write("graphify.hook", "echo no API key >&2; exit 1");
    let built = rig.open().build(
        BuildOptions::default().with_engine(Engine::Graphify),
        &Control::default(),
    );
    assert!(
        matches!(&built, Err(Error::Command { source, .. }) if source.to_string().ends_with("no API key")),
        "{built:?}"
    );
    assert_eq!(check(&rig.open()).state, State::Fresh);
}

#[test]
fn a_document_that_only_the_parser_has_read_again_stays_stale() {
    let rig = Rig::new();
    let project = rig.build(true);
    let mut manifest: Value =
        serde_json::from_str(&rig.folder.read("graphify-out/manifest.json")).unwrap();
    manifest["README.md"]["semantic_hash"] = "".into();
    rig.folder
        .write("graphify-out/manifest.json", manifest.to_string());
    assert_eq!(changes(&project), ["README.md (modified)"]);
}

#[test]
fn an_edited_graph_of_ours_is_not_handed_to_graphify_unasked() {
    let rig = Rig::new();
    rig.folder.build();
    rig.folder.write(
        "graphify-out/graph.json",
        rig.folder
            .read("graphify-out/graph.json")
            .replace(",", ", "),
    );
    assert!(matches!(
        rig.open()
            .build(BuildOptions::default(), &Control::default()),
        Err(Error::ForeignGraph { .. })
    ));
    assert!(!rig.tools.path("graphify.log").exists());
}
