//! The pull request tools, against a fake `gh`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::rig::Rig;

const PATCH: &str = "\
diff --git a/app.py b/app.py
index 1111111..2222222 100644
--- a/app.py
+++ b/app.py
@@ -1,5 +1,5 @@
 def load():
-    \"\"\"Reads the settings.\"\"\"
+    return 1
\x20
 def main():
     load()
diff --git a/logo.png b/logo.png
new file mode 100644
index 0000000..3333333
Binary files /dev/null and b/logo.png differ
";

fn rig() -> Rig {
    let rig = Rig::new();
    let pull = |number: u32, extra: serde_json::Value| {
        let mut pull = json!({"number": number, "title": format!("Change {number}"), "headRefName": "topic", "baseRefName": "trunk", "author": {"login": "bot"}, "updatedAt": "2999-01-01T00:00:00Z"});
        pull.as_object_mut()
            .unwrap()
            .extend(extra.as_object().unwrap().clone());
        pull
    };
    let pulls = json!([
        pull(
            1,
            json!({"statusCheckRollup": [{"status": "COMPLETED", "conclusion": "SUCCESS"}]})
        ),
        pull(2, json!({"reviewDecision": null})),
        pull(3, json!({"reviewDecision": "APPROVED"})),
        pull(
            4,
            json!({"statusCheckRollup": [{"status": "QUEUED"}, {"conclusion": "SUCCESS"}]})
        ),
        pull(5, json!({"updatedAt": "2020-01-01T00:00:00Z"})),
        pull(6, json!({"isDraft": true})),
        pull(7, json!({"reviewDecision": "CHANGES_REQUESTED"})),
        pull(8, json!({"statusCheckRollup": [{"state": "ERROR"}]})),
        pull(9, json!({"baseRefName": "old"})),
    ]);
    rig.write("list.json", &pulls.to_string());
    rig.write("view.json", &pulls[1].to_string());
    rig.write("2.patch", PATCH);
    rig.script(
        "gh",
        r#"echo "$PWD: $*" >> ~/gh.log
case "$1 $2 $3" in
  "repo view "*) echo '{"defaultBranchRef": {"name": "trunk"}}' ;;
  "pr list "*) cat ~/list.json ;;
  "pr view 2") cat ~/view.json ;;
  "pr diff 2") cat ~/2.patch ;;
  "pr diff "*) ;;
  *) echo "no such pull request" >&2; exit 1 ;;
esac"#,
    );
    rig
}

fn statuses(text: &str) -> String {
    text.lines()
        .filter_map(|line| line.trim().strip_prefix('#')?.split(']').next())
        .collect::<Vec<_>>()
        .join(", ")
        .replace('[', "")
}

#[test]
fn lists_are_ordered_by_what_needs_doing() {
    let rig = rig();
    let mut server = rig.serve("");
    let listed = server.call("list_prs", json!({})).success();
    assert_eq!(
        statuses(&listed),
        "9 WRONG-BASE, 8 CI-FAIL, 7 CHANGES-REQ, 6 DRAFT, 5 STALE, 4 PENDING, 3 APPROVED, 1 READY, 2 READY"
    );
    let triaged = server
        .call("triage_prs", json!({"base": "trunk", "repo": "acme/shop"}))
        .success();
    assert_eq!(
        statuses(&triaged),
        "8 CI-FAIL, 7 CHANGES-REQ, 6 DRAFT, 4 PENDING, 3 APPROVED, 2 READY, 1 READY"
    );
    let log = rig.portable(&rig.read("gh.log"));
    assert!(
        log.lines().all(|line| line.starts_with("~/my app: "))
            && log.contains("pr diff 2 --repo acme/shop"),
        "{log}"
    );
}

#[test]
fn a_pull_requests_lines_lead_to_their_dependents() {
    let text = rig()
        .serve("")
        .call("get_pr_impact", json!({"pr_number": 2}))
        .success();
    for part in [
        "#2 [READY] Change 2 (by bot",
        "Changing 1 symbol",
        "main app.py:5 - calls load",
        "not in the graph: logo.png",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn failures_of_gh_and_other_hosts_are_errors() {
    let rig = rig();
    let mut server = rig.serve("");
    for repo in ["example.invalid/acme/shop", "--help/x", "acme"] {
        assert!(
            server
                .call("list_prs", json!({"repo": repo}))
                .failure()
                .contains("owner/name")
        );
    }
    assert!(!rig.home.join("gh.log").exists());
    assert!(
        server
            .call("get_pr_impact", json!({"pr_number": 77}))
            .failure()
            .contains("no such pull request")
    );
}

#[test]
fn every_kind_of_change_that_git_writes_is_read() {
    let rig = rig();
    let files = ["my file", "页面", "gone", "old name", "mode only"];
    files.iter().zip(0..).for_each(|(name, at)| {
        rig.write(&format!("my app/{name}.py"), &format!("def f{at}(): pass"))
    });
    let long = format!("def f5(): pass\n{}", "# A comment.\n".repeat(9));
    rig.write("my app/was here.py", &long);
    rig.git("my app", "add -A");
    rig.git("my app", "commit -q -m base");
    std::fs::remove_file(rig.root().join("was here.py")).unwrap();
    rig.write("my app/is here.py", &format!("{long}# More.\n"));
    rig.write("my app/图 片.png", "\0\0");
    rig.write("my app/my file.py", "def f0(x): pass\r\n");
    rig.write("my app/页面.py", "def f1(x): pass");
    std::fs::remove_file(rig.root().join("gone.py")).unwrap();
    std::fs::rename(
        rig.root().join("old name.py"),
        rig.root().join("new name.py"),
    )
    .unwrap();
    std::fs::set_permissions(
        rig.root().join("mode only.py"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    rig.write("my app/a logo.png", "\0");
    rig.write("my app/em pty.txt", "");
    rig.git("my app", "add -A");
    rig.write("2.patch", &rig.git("my app", "diff --cached"));
    rig.git("my app", "reset -q --hard");

    let result = rig.serve("").call("get_pr_impact", json!({"pr_number": 2}));
    let rows = result.structured["sections"][0]["rows"]
        .as_array()
        .unwrap_or_else(|| panic!("{result:?}"));
    let changed: Vec<_> = rows
        .iter()
        .filter(|row| row["kind"] == "function")
        .map(|row| &row["name"])
        .collect();
    assert_eq!(changed, ["f2", "f0", "f3", "f5", "f1"]);
    assert!(
        result
            .text
            .contains("not in the graph: a logo.png and 2 more"),
        "{result:?}"
    );
}
