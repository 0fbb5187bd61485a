use dsh_graphs_tests::run;
use serde_json::{Value, json};

use crate::home::{Home, wait_until};
use dsh_graphs_tests::model::{Request, Response, ScriptedModel, pages};

fn filed(request: &Request) -> Response {
    pages(json!([{"title": request.note(), "keyPoints": ["Filed"]}]))
}

#[test]
fn each_kind_of_reply_lands_or_fails_without_holding_up_the_rest() {
    let model = ScriptedModel::start(|request, repeats| match (request.note(), repeats) {
        ("Fenced", _) => {
            let page = json!({"pages": [{"title": "Fenced", "definition": "Run:\n\n```sh\nFenced\n```"}], "log": "Added it"});
            Response::Says(format!("Here you are:\n```json\n{page}\n```"), "stop")
        }
        ("Truncated", _) => Response::Says(
            r#"{"pages": [{"title": "One"}, {"title": "Tw"#.into(),
            "length",
        ),
        ("Empty", _) => Response::Says(String::new(), "stop"),
        ("Limited", 0) => Response::Status(429, String::new()),
        ("Dropped", 0) => Response::HangUp,
        ("Refused", _) => Response::Status(
            400,
            json!({"error": {"message": "sk-secret may not ask this"}}).to_string(),
        ),
        ("Picky", 0) => Response::Status(400, "response_format is not supported".into()),
        _ => filed(request),
    });
    let home = Home::new();
    home.configure(&format!(
        "{}apiKeyRef: TEST_KEY\nmaxTokens: 123",
        model.config
    ));
    for note in [
        "Fenced",
        "Truncated",
        "Empty",
        "Limited",
        "Dropped",
        "Refused",
        "Picky",
    ] {
        home.run(&["save", note]).success();
    }
    assert!(model.requests().is_empty());
    assert!(
        home.run(&["organize"])
            .failure()
            .contains("TEST_KEY, which is not set")
    );

    let organized = run(home
        .command(&["organize", "--json"])
        .env("TEST_KEY", "sk-secret"));
    assert!(
        organized.stderr.contains("3 of 7 jobs failed"),
        "{organized:?}"
    );
    let results = serde_json::from_str::<Value>(&organized.stdout).unwrap()["results"].take();
    let errors: Vec<_> = results
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|result| result["error"].as_str())
        .collect();
    let cut_off = "the model's reply was cut off at 123 tokens; raise maxTokens";
    assert_eq!(
        errors,
        [
            cut_off,
            "the model's reply is empty",
            "the model's server answered 400: [key] may not ask this"
        ]
    );
    assert!(
        home.text("log.md")
            .contains(&format!("整理失败《Truncated》：{cut_off}\n"))
    );
    assert!(
        home.text("log.md")
            .contains(" · Added it → [[wiki/概念/Fenced]]（新建）\n")
    );
    assert!(
        home.text("wiki/概念/Fenced.md")
            .contains("Run:\n\n```\nFenced\n```\n")
    );
    assert!(
        home.run(&["status"])
            .success()
            .contains("0 waiting, 3 held")
    );

    let first = &model.requests()[0];
    assert!(
        first.head.starts_with("post /v1/chat/completions ")
            && first.head.contains("bearer sk-secret")
    );
    assert_eq!(
        (&first.body["model"], &first.body["max_tokens"]),
        (&json!("scripted"), &json!(123))
    );
}

#[test]
fn jobs_wait_while_the_key_is_wrong() {
    let (home, model) = (
        Home::new(),
        ScriptedModel::start(|_, _| Response::Status(401, "bad key".into())),
    );
    home.configure(&model.config);
    home.run(&["save", "Kelp"]).success();
    assert!(
        home.run(&["organize"])
            .failure()
            .contains("answered 401: bad key. Jobs waiting: 1")
    );
    home.run(&["organize"]).failure();
    assert_eq!(home.text("log.md").matches("answered 401").count(), 1);
    assert!(
        home.run(&["status"])
            .success()
            .contains("Waiting: the model's server answered 401")
    );
}

#[test]
fn a_slow_model_times_out_and_the_job_can_be_retried() {
    let (home, silent) = (Home::new(), ScriptedModel::start(|_, _| Response::Silence));
    home.configure(&format!("{}timeoutMs: 1000", silent.config));
    home.run(&["save", "Slow"]).success();
    assert!(
        home.run(&["organize"])
            .stdout
            .contains("did not answer within 1s")
    );

    home.configure(&ScriptedModel::start(|request, _| filed(request)).config);
    assert_eq!(home.run(&["organize"]).success(), "Nothing is waiting.\n");
    assert_eq!(
        home.run(&["organize", "--retry"]).success(),
        "Organized \"Slow\"\n  created wiki/概念/Slow\n"
    );
}

#[test]
fn a_server_organizes_what_others_save_and_its_death_frees_the_queue() {
    let model = ScriptedModel::start(|request, repeats| match (request.note(), repeats) {
        ("Stuck", 0) => Response::Silence,
        _ => filed(request),
    });
    let home = Home::new();
    home.configure(&model.config);
    let mut server = home.serve();
    home.run(&["save", "Kelp"]).success();
    wait_until(|| {
        server
            .call("knowledge_read", json!({"path": "Kelp"}))
            .success()
            .contains("- Filed")
    });

    home.run(&["save", "Stuck"]).success();
    wait_until(|| model.requests().len() == 2);
    server
        .call("knowledge_search", json!({"query": "stuck"}))
        .success();
    assert!(
        home.run(&["organize"])
            .success()
            .starts_with("Another process")
    );
    home.run(&["delete", "Kelp"]).success();
    assert!(home.run(&["status"]).success().contains("Running: Stuck"));
    drop(server);
    assert!(
        home.run(&["organize"])
            .success()
            .starts_with("Organized \"Stuck\"")
    );
}

#[test]
fn trouble_that_would_hit_any_job_fails_none() {
    let error = |status, error: Value| {
        move || Response::Status(status, json!({"error": error}).to_string())
    };
    let troubles: [Box<dyn Fn() -> Response + Send + Sync>; 6] = [
        Box::new(error(400, json!({"message": "Model Not Exist"}))),
        Box::new(error(400, json!({"message": "API key not valid"}))),
        Box::new(error(
            429,
            json!({"message": "No money", "code": "insufficient_quota"}),
        )),
        Box::new(error(
            200,
            json!({"message": "Upstream says no", "code": 402}),
        )),
        Box::new(|| Response::Status(200, "<html>Welcome to the hotel's network</html>".into())),
        Box::new(|| Response::RetryAfter(3600)),
    ];
    for trouble in troubles {
        let (home, model) = (Home::new(), ScriptedModel::start(move |_, _| trouble()));
        home.configure(&model.config);
        home.run(&["save", "Kelp"]).success();
        home.run(&["save", "Reef"]).success();
        let said = home.run(&["organize"]).failure();
        let queue = home.run(&["status", "--json"]).json()["queue"].take();
        assert_eq!(
            (&queue["pending"], model.requests().len()),
            (&json!(2), 1),
            "{said}"
        );
        assert!(said.contains(queue["waiting"]["reason"].as_str().unwrap()));
    }
}

#[test]
fn a_server_s_dialect_is_learnt_once_and_its_parts_are_joined() {
    let model = ScriptedModel::start(|request, _| {
        if request.body["response_format"]["type"] == "json_schema" {
            return Response::Status(400, "This response_format type is unavailable now".into());
        }
        assert_eq!(request.body["thinking"]["type"], "disabled");
        let parts = json!([{"type": "text", "text": r#"{"pages": [{"title": "T", "#}, {"type": "text", "text": r#""summary": "S"}]}"#}]);
        Response::Status(
            200,
            json!({"choices": [{"message": {"content": parts}}]}).to_string(),
        )
    });
    let home = Home::new();
    home.configure(&model.config);
    home.run(&["save", "Kelp"]).success();
    home.run(&["save", "Reef"]).success();
    home.run(&["organize"]).success();
    let requests = model.requests();
    assert_eq!(requests.len(), 3);
    assert_eq!(
        requests[0].body["response_format"]["json_schema"]["schema"]["required"],
        json!(["pages"])
    );
}

#[test]
fn a_prompt_that_was_cut_in_silence_is_sent_again_shorter() {
    let model = ScriptedModel::start(|request, _| {
        if request.note().chars().count() < 1500 {
            return pages(json!([{"title": "潮汐", "summary": "每天两次"}]));
        }
        let cut =
            json!({"choices": [{"message": {"content": "?"}}], "usage": {"prompt_tokens": 4096}});
        Response::Status(200, cut.to_string())
    });
    let home = Home::new();
    home.configure(&model.config);
    home.run(&["save", &"潮汐每天涨落两次。".repeat(600)])
        .success();
    home.run(&["organize"]).success();
    assert_eq!(model.requests()[1].body["max_tokens"], 1024);
}
