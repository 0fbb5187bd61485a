//! `import`, as a person runs it. The library's tests cover the reading of files.

use std::sync::atomic::{AtomicBool, Ordering};

use dsh_graphs_tests::run;
use nebula_client::testing::{Answer, ServerOptions, movies};
use serde_json::json;

use crate::Site;

#[test]
fn it_says_what_went_in_and_what_did_not() {
    let site = Site::movies("");
    site.write(
        "actors.csv",
        "Cast list\nNr;Name;Born\n1;Ada;09.03.1970\n2;Tomas;soon\n",
    );
    let arguments = [
        "import",
        "actors.csv",
        "--node",
        "Actor",
        "--column",
        "Nr=id",
        "--date-format",
        "%d.%m.%Y",
        "--tls",
        "off",
    ];
    let ran = run(&mut site.command(&arguments));
    assert_eq!(
        (ran.code, &*ran.stdout),
        (Some(1), "Imported 1 of 2 rows.\n")
    );
    insta::assert_snapshot!(ran.stderr);
    assert_eq!(site.server.open_sessions(), 0);
}

#[test]
fn it_says_how_to_go_on_after_a_failure() {
    let has_failed = AtomicBool::new(false);
    let site = Site::new(ServerOptions::default(), "", move |statement| {
        if statement.contains("INSERT") && !has_failed.swap(true, Ordering::SeqCst) {
            return Answer::HangUp;
        }
        movies::answer(statement)
    });
    site.write("actors.jsonl", r#"{"id": 1, "name": "Ada"}"#);
    let import = || site.command(&["import", "actors.jsonl", "--node", "Actor", "--json"]);
    let error = run(&mut import()).failure();
    assert!(
        error.contains("1 of 1 rows not confirmed") && error.trim_end().ends_with("with --resume."),
        "{error}"
    );
    let outcome = run(import().arg("--resume")).json();
    assert_eq!(
        (&outcome["imported"], &outcome["rejects"]),
        (&json!(1), &json!(null))
    );
}
