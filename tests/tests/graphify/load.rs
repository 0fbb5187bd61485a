//! Many calls at once while the files change and the caches vanish.

use dsh_graphs_tests::{ToolResult, Workload, sustain_load};
use serde_json::{Value, json};

use crate::rig::Rig;

const MODULES: usize = 6;
const CALLS_PER_EDIT: usize = 100;

/// Module `m` has `hub_m`, whose only caller is named for the module's version.
struct Edits<'a> {
    rig: &'a Rig,
    versions: [usize; MODULES],
}

enum Expected {
    /// The caller of this module's hub, no older than this version.
    Caller { module: usize, version: usize },
    /// This text, whatever the versions.
    Text(&'static str),
    /// That a function which is gone is not found.
    Miss,
}

impl Edits<'_> {
    /// Saves as editors do, so that no call can see half a file.
    fn save(&self, module: usize) {
        let version = self.versions[module];
        self.rig.write(
            "draft",
            &format!(
                "def hub_{module}(): pass\ndef v{version}_of_{module}():\n    hub_{module}()\n"
            ),
        );
        std::fs::rename(
            self.rig.home.join("draft"),
            self.rig.root().join(format!("m{module}.py")),
        )
        .unwrap();
    }
}

impl Workload for Edits<'_> {
    type Expectation = Expected;

    fn next_call(&mut self, number: usize, random: &mut fastrand::Rng) -> (Value, Expected) {
        let module = random.usize(..MODULES);
        if number.is_multiple_of(CALLS_PER_EDIT) {
            self.versions[module] += 1;
            self.save(module);
        }
        if number % 100 == 5 {
            // Fails if the server is writing there just now.
            let _ = std::fs::remove_dir_all(self.rig.root().join("graphify-out/.dsh-cache"));
        }
        if number % 1000 == 700 {
            self.rig.run(&["update"]).success();
        }
        let (hub, version) = (format!("hub_{module}"), self.versions[module]);
        let caller = Expected::Caller { module, version };
        let (tool, arguments, expected) = match random.u32(..20) {
            0..5 => (
                "query_graph",
                json!({"question": format!("who calls {hub}")}),
                caller,
            ),
            5..8 => ("get_node", json!({"label": hub}), caller),
            8..10 => ("get_neighbors", json!({"label": hub}), caller),
            10..12 => ("get_impact", json!({"targets": [hub]}), caller),
            12..14 => (
                "get_node",
                json!({"label": format!("v{}_of_{module}", version - 1)}),
                Expected::Miss,
            ),
            14 => (
                "shortest_path",
                json!({"source": "main", "target": "load"}),
                Expected::Text("in 1 hop"),
            ),
            15 => (
                "query_graph",
                json!({"question": "settings on disk"}),
                Expected::Text("load app.py:2"),
            ),
            16 => (
                "graph_stats",
                json!({}),
                Expected::Text("Files: 7\nNodes: 21\nEdges: 21"),
            ),
            17 => (
                "graphify_project_resource",
                json!({"resource": "report"}),
                Expected::Text("- Nodes: 21"),
            ),
            18 => (
                "get_impact",
                json!({}),
                Expected::Text("Changing 12 symbols"),
            ),
            _ => (
                "graphify_status",
                json!({}),
                Expected::Text("7 files, 21 nodes"),
            ),
        };
        (json!({"name": tool, "arguments": arguments}), expected)
    }

    fn check(&mut self, expected: Expected, response: &Value) {
        let result = ToolResult::from_response(response);
        let text = &result.text;
        let is_right = match expected {
            Expected::Caller { module, version } => {
                (version..=self.versions[module])
                    .filter(|it| text.contains(&format!(" v{it}_of_{module} ")))
                    .count()
                    == 1
            }
            Expected::Text(part) => !result.is_error && text.contains(part),
            Expected::Miss => result.is_error && text.contains("Nothing in the graph is named"),
        };
        assert!(is_right, "{text}");
    }
}

#[test]
#[ignore = "a load test"]
fn every_answer_is_as_new_as_the_files_were_when_it_was_asked_for() {
    let rig = Rig::new();
    let mut edits = Edits {
        rig: &rig,
        versions: [1; MODULES],
    };
    (0..MODULES).for_each(|module| edits.save(module));
    rig.run(&["build"]).success();
    let mut server = rig.serve("");
    sustain_load(&mut server, &mut edits);
    assert!(server.close().success());
}
