use std::process::Stdio;

use dsh_graphs_tests::run;

use crate::rig::{APP, Rig};

#[test]
fn the_first_question_builds_the_graph_and_leaves_git_clean() {
    let rig = Rig::new();
    let answer = rig.run(&["query", "who", "calls", "load?"]).success();
    assert_eq!(
        answer,
        "1 caller of load (function, app.py:1):\n  main app.py:5\n  The project's text has no other mention.\n"
    );
    assert_eq!(rig.git("my app", "status --porcelain"), "");
    rig.run(&["update"]).success();
    assert!(
        rig.read("my app/graphify-out/GRAPH_REPORT.md")
            .starts_with("# Graph report")
    );
}

#[test]
fn every_command_answers_in_text_and_json() {
    let rig = Rig::new();
    rig.write("my app/app.py", &APP.replace("Reads", "Loads"));
    for (arguments, text, kind) in [
        (&["node", "load"][..], "Loads the settings", "node"),
        (&["callers", "app.load"], "main app.py:5", "callers"),
        (&["callees", "main"], "load app.py:1", "callees"),
        (
            &["path", "main", "load"],
            "--calls--> load app.py:1 - at app.py:5",
            "path",
        ),
        (&["impact", "load"], "main app.py:5 - calls load", "changed"),
        (&["impact"], "main app.py:5 - calls load", "changed"),
        (
            &["query", "where are the settings"],
            "function load app.py:2",
            "matches",
        ),
    ] {
        let answer = rig.run(arguments).success();
        assert!(answer.contains(text), "{arguments:?}: {answer}");
        let facts = rig.run(&[arguments, &["--json"]].concat()).json();
        assert_eq!(
            (&facts["sections"][0]["kind"], &facts["freshness"]["state"]),
            (&kind.into(), &"fresh".into())
        );
    }
}

#[test]
fn every_command_takes_paths_from_the_current_folder() {
    let rig = Rig::new();
    rig.write("my app/sub/app.py", "def load(): pass\n");
    for (arguments, text) in [
        (&["node", "app.py"][..], "(file, sub/app.py:1"),
        (&["node", "app.py:1"], "load (function, sub/app.py:1)"),
        (&["callers", "../app.py::load"], "1 caller of load"),
        (&["callees", "../app.py"], "load app.py:1"),
        (
            &["path", "../app.py:5", "../app.py::load"],
            "main to load in 1 hop",
        ),
        (&["impact", "."], "Changing 1 symbol"),
        (&["impact", ".."], "Changing 2 symbols"),
    ] {
        let answer = run(rig.command(arguments).current_dir(rig.root().join("sub"))).success();
        assert!(answer.contains(text), "{arguments:?}: {answer}");
    }
}

#[test]
fn exit_codes_tell_failure_from_misuse() {
    let rig = Rig::new();
    assert!(
        rig.run(&["node", "laod"])
            .failure()
            .contains("Near matches:\n  function load app.py:1")
    );
    assert!(
        rig.run(&["-C", "missing", "status"])
            .failure()
            .contains("cannot read missing")
    );
    assert_eq!(rig.run(&["callers"]).code, Some(2));
    assert_eq!(
        rig.run(&["node", "load", "--token-budget", "0"]).code,
        Some(2)
    );
    assert!(rig.run(&["--help"]).success().contains("Examples:"));

    let mut closed = rig
        .command(&["export"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(closed.stdout.take());
    assert!(closed.wait().unwrap().success());
}

#[test]
fn nothing_is_built_unasked_outside_git_or_at_home() {
    let rig = Rig::new();
    rig.write("plain/a.py", APP);
    let refusal = rig.run(&["-C", "../plain", "node", "load"]).failure();
    assert!(
        refusal.contains("there is no graph") && refusal.contains("dsh-graphify build"),
        "{refusal}"
    );
    rig.git("", "init -q");
    rig.run(&["-C", "..", "node", "load"]).failure();
    assert!(
        !rig.home.join("graphify-out").exists() && !rig.home.join("plain/graphify-out").exists()
    );

    assert!(
        rig.run(&["build", "../plain", "--code-only", "--force", "--no-viz"])
            .success()
            .starts_with("Built")
    );
    assert!(
        rig.run(&["update", "../plain", "--code-only", "--force", "--no-viz"])
            .success()
            .starts_with("Nothing has changed")
    );
}

#[test]
fn a_stale_answer_names_the_files_and_the_remedy_on_stderr() {
    let rig = Rig::new();
    rig.write(
        "warn.yml",
        "\u{feff}freshness:\r\n  mode: warn\r\ntoolmode: compact\r\n",
    );
    rig.run(&["build"]).success();
    rig.write("my app/new.py", "");
    let answer = rig.run(&["--config", "../warn.yml", "callers", "load"]);
    assert!(
        answer.stderr.contains(
            "[STALE GRAPH, changed since indexing: new.py (added). Run `dsh-graphify update`"
        ),
        "{answer:?}"
    );
    assert!(answer.stderr.contains("the nearest is `toolMode`"));
    assert!(answer.success().starts_with("1 caller"));
}

#[test]
fn status_has_a_remedy_for_each_problem_and_changes_nothing() {
    let rig = Rig::new();
    let status = || {
        let facts = rig.run(&["status", "--json"]).json();
        (
            facts["overall"].as_str().unwrap().to_owned(),
            facts["problems"][0]["remedy"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
        )
    };
    assert_eq!(
        status(),
        ("missing".into(), "The first question builds it.".into())
    );
    rig.write("my app/broken.py", "def (((");
    rig.run(&["build"]).success();
    let text = rig.portable(&rig.run(&["status"]).success());
    for line in [
        "Graphify Status: HEALTHY",
        "• Project Root: ~/my app",
        "Evidence: .dsh-cache",
        "(main), with changes",
        "broken.py: indexed in part",
    ] {
        assert!(text.contains(line), "{text}");
    }
    rig.write("my app/app.py", "");
    assert_eq!(
        status(),
        ("stale".into(), "The next question updates it.".into())
    );
    rig.write(
        "my app/graphify-out/graph.json",
        r#"{"nodes": [], "links": []}"#,
    );
    assert_eq!(status().0, "unknown");
    rig.write("my app/graphify-out/graph.json", r#"{"nodes": ["#);
    assert!(
        matches!(status(), (overall, remedy) if overall == "error" && remedy.contains("--engine embedded"))
    );
    assert!(
        rig.run(&["build", "--engine", "embedded"])
            .success()
            .contains("is kept as")
    );
}

#[test]
#[cfg(unix)]
fn without_graphify_its_engine_says_how_to_install_it() {
    let rig = Rig::new();
    let install = "uv tool install 'graphifyy[mcp]==";
    assert!(
        rig.run(&["build", "--engine", "graphify"])
            .failure()
            .contains(install)
    );
    let mut server = rig.serve("engine: graphify\ngraphifyVersion: 0.9.57");
    let status = server
        .call("graphify_status", serde_json::json!({}))
        .success();
    assert!(
        status.starts_with("Graphify Status: UNAVAILABLE")
            && status.contains(&format!("{install}0.9.57'")),
        "{status}"
    );

    rig.script("uv", "exit 1");
    let status = server
        .call("graphify_status", serde_json::json!({}))
        .success();
    assert!(
        status.contains("bin/uv tool run --from graphifyy[mcp]==0.9.57 graphify"),
        "found without a restart: {status}"
    );
}

#[test]
#[cfg(unix)]
fn an_unreadable_file_is_listed_and_keeps_the_graph_from_being_fresh() {
    use std::process::Command;

    use dsh_graphs_tests::binary;

    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let rig = Rig::new();
    rig.write("my app/locked.py", APP);
    rig.write("my app/closed/a.py", APP);
    let copy = rig.home.join("dsh-graphify");
    run(Command::new("cp").arg(binary("dsh-graphify")).arg(&copy)).success();
    run(Command::new("chmod").args(["-R", "a+rwX"]).arg(&rig.home)).success();
    let set_mode = |mode| {
        ["locked.py", "closed"].map(|name| {
            std::fs::set_permissions(rig.root().join(name), std::fs::Permissions::from_mode(mode))
                .unwrap()
        })
    };
    set_mode(0);
    let unprivileged = |argument| {
        let mut command = Command::new(&copy);
        // Root reads anything.
        if copy.metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        run(command
            .arg(argument)
            .current_dir(rig.root())
            .env("HOME", &rig.home))
        .success()
    };
    unprivileged("build");
    let status = unprivileged("status");
    set_mode(0o755);
    for line in [
        "STALE - closed (permission denied), locked.py (permission denied)",
        "locked.py: skipped: cannot be read",
    ] {
        assert!(status.contains(line), "{status}");
    }
}

#[test]
fn a_build_killed_at_any_moment_leaves_a_graph_that_is_ours() {
    let rig = Rig::new();
    (0..60).for_each(|number| rig.write(&format!("my app/m{number}.py"), APP));
    rig.run(&["build"]).success();
    let started = std::time::Instant::now();
    rig.run(&["build"]).success();
    let whole = started.elapsed();
    for step in 0..12 {
        rig.write("my app/app.py", &format!("def version_{step}(): pass\n"));
        let mut build = rig
            .command(&["build"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole * (step + 4) / 14);
        build.kill().unwrap();
        build.wait().unwrap();
        let answer = rig.run(&["node", &format!("version_{step}")]);
        assert_eq!((answer.code, &*answer.stderr), (Some(0), ""));
    }
}

#[test]
fn the_export_is_a_script_of_whole_statements_in_which_text_stays_text() {
    let rig = Rig::new();
    let many: String = (0..600)
        .map(|number| format!("def f{number}(): load()\n"))
        .collect();
    rig.write(
        "my app/app.py",
        &format!("def load():\n    '''\"}}; DROP GRAPH x; \\\\'''\n{many}"),
    );
    let script = rig
        .run(&["export", "--format", "gql", "--repository", "a\"b"])
        .success();
    let statements = nebula_client::gql::split_statements(&script);
    let starts: Vec<_> = statements
        .iter()
        .map(|statement| statement.split(' ').next().unwrap())
        .collect();
    assert_eq!(
        starts,
        [
            "CREATE", "CREATE", "USE", "TABLE", "TABLE", "TABLE", "TABLE", "TABLE"
        ]
    );
    assert!(statements[2].ends_with(r#"WHERE s.`repository` = "a\"b" DETACH DELETE s"#));
    assert!(
        statements[3].contains(r#"`doc`: "\"}; DROP GRAPH x; \\\\""#),
        "{}",
        &statements[3][..900]
    );
    assert_eq!(
        script,
        rig.run(&["export", "--repository", "a\"b"]).success()
    );
}
