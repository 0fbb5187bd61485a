//! The pull request tools, against a fake `gh`.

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
        pull.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        pull
    };
    let pulls = json!([
        pull(1, json!({"statusCheckRollup": [{"status": "COMPLETED", "conclusion": "SUCCESS"}]})),
        pull(2, json!({"reviewDecision": null})),
        pull(3, json!({"reviewDecision": "APPROVED"})),
        pull(4, json!({"statusCheckRollup": [{"status": "QUEUED"}, {"conclusion": "SUCCESS"}]})),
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
    let triaged = server.call("triage_prs", json!({"base": "trunk", "repo": "acme/shop"})).success();
    assert_eq!(
        statuses(&triaged),
        "8 CI-FAIL, 7 CHANGES-REQ, 6 DRAFT, 4 PENDING, 3 APPROVED, 2 READY, 1 READY"
    );
    let log = rig.portable(&rig.read("gh.log"));
    assert!(
        log.lines().all(|line| line.starts_with("~/my app: ")) && log.contains("pr diff 2 --repo acme/shop"),
        "{log}"
    );
}

#[test]
fn a_pull_requests_lines_lead_to_their_dependents() {
    let text = rig().serve("").call("get_pr_impact", json!({"pr_number": 2})).success();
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
        assert!(server.call("list_prs", json!({"repo": repo})).failure().contains("owner/name"));
    }
    assert!(!rig.home.join("gh.log").exists());
    assert!(
        server.call("get_pr_impact", json!({"pr_number": 77})).failure().contains("no such pull request")
    );
}
