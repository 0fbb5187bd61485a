//! Real projects: call edges against a compiler's, and questions with known answers.

use std::path::Path;
use std::process::Command;

use dsh_graphs_tests::{peer, run, shared};
use serde_json::json;

use crate::rig::Rig;

fn indexed(corpus: &str) -> Rig {
    let rig = Rig::new();
    rig.copy_in(&peer(&format!("corpora/{corpus}")));
    rig.run(&["build", "--no-viz"]).success();
    rig
}

#[test]
#[ignore = "needs the corpora and their true call edges"]
fn call_edges_are_precise_and_complete() {
    let scorer = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/accuracy/score.py");
    // The least recall is 90%, or the better peer's where that is higher.
    for (corpus, least_recall) in [
        ("flask", 0.951),
        ("rxjs", 0.9),
        ("gin", 0.901),
        ("clap_builder", 0.9),
        ("jsoup", 0.9),
    ] {
        let rig = indexed(corpus);
        let truth = shared(&format!("accuracy/truth/{corpus}.json"));
        let score = run(Command::new("python3")
            .arg(&scorer)
            .arg(truth)
            .arg(rig.root().join("graphify-out/graph.json"))
            .arg("--json"))
        .json();
        assert!(
            score["precision"].as_f64() >= Some(0.97)
                && score["recall"].as_f64() >= Some(least_recall),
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
