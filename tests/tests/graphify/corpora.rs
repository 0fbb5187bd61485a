//! Real projects: call edges against a compiler's, and questions with known answers.

use std::path::Path;
use std::process::Command;

use dsh_graphs_tests::{binary, peer, run, shared};
use serde_json::json;

use crate::rig::Rig;

fn indexed(corpus: &str) -> Rig {
    let rig = Rig::new();
    rig.copy_in(&peer(&format!("corpora/{corpus}")));
    rig.run(&["build", "--no-viz"]).success();
    rig
}

fn accuracy_script(name: &str) -> Command {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/accuracy");
    let mut command = Command::new("python3");
    command.arg("-B").arg(folder.join(name));
    command
}

#[test]
#[ignore = "needs the corpora"]
fn no_recorded_accuracy_score_drops() {
    let mut check = accuracy_script("check.py");
    run(check.arg(binary("dsh-graphify")).arg(peer("corpora"))).success();
}

/// These answers come from other scripts than ours, and include Rust's.
#[test]
#[ignore = "needs the corpora and their true call edges"]
fn call_edges_are_precise_and_complete() {
    for (corpus, least_right, most_wrong) in [
        ("flask", 161, 1),
        ("rxjs", 969, 0),
        ("gin", 749, 0),
        ("clap_builder", 993, 0),
        ("jsoup", 1429, 0),
        ("libuv", 493, 2),
        ("yaml-cpp", 588, 0),
        ("pythonnet", 1914, 3),
        ("kotlinx-coroutines", 659, 7),
    ] {
        let rig = indexed(corpus);
        let score = run(accuracy_script("score.py")
            .arg(shared(&format!("accuracy/truth/{corpus}.json")))
            .arg(rig.root().join("graphify-out/graph.json"))
            .arg("--json"))
        .json();
        assert!(
            score["right"].as_u64() >= Some(least_right)
                && score["wrong"].as_u64() <= Some(most_wrong),
            "{corpus}: {score}"
        );
    }
}

#[test]
#[ignore = "needs the corpora"]
fn questions_about_flask_get_short_right_answers() {
    let rig = indexed("flask");
    let mut server = rig.serve("");
    for (question, expected) in [
        (
            "who calls ensure_sync",
            &[
                "13 callers of Flask.ensure_sync",
                "MethodView.dispatch_request src/flask/views.py:191",
            ][..],
        ),
        (
            "who calls get_debug_flag",
            &["5 callers", "App.make_config"],
        ),
        (
            "who calls url_for (the function)",
            &[
                "40 callers of url_for (function, src/flask/helpers.py:188)",
                "tests/test_testing.py",
            ],
        ),
        (
            "what breaks if save_session changes",
            &[
                "Flask.process_response",
                "FlaskClient.session_transaction",
                "tests/test_testing.py",
            ],
        ),
        (
            "path from wsgi_app to dispatch_request",
            &["2 hops", "--calls--> Flask.full_dispatch_request"],
        ),
        (
            "path from wsgi_app to open_session",
            &["2 hops", "--calls--> RequestContext.push"],
        ),
        (
            "where is the cookie signed",
            &["first:\n  method SecureCookieSessionInterface.get_signing_serializer"],
        ),
        (
            "where are 404s handled",
            &["Flask.handle_http_exception", "Scaffold.errorhandler"],
        ),
        (
            "subclasses of Scaffold",
            &[
                "App src/flask/sansio/app.py:59",
                "Flask src/flask/app.py:81",
                "Blueprint src/flask/blueprints.py:18",
            ],
        ),
        (
            "what is Flask, current_app",
            &[
                "Flask (class, src/flask/app.py:81",
                "current_app (variable, src/flask/globals.py:28",
            ],
        ),
    ] {
        let text = server
            .call("query_graph", json!({"question": question}))
            .success();
        assert!(
            text.len() < 2500 && expected.iter().all(|part| text.contains(part)),
            "{question}\n{text}"
        );
    }
}
