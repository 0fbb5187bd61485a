//! Search by meaning: the download, `embed`, and a server that embeds by itself.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use dsh_graphs_tests::{McpClient, peer, run};
use serde_json::{Value, json};

use crate::home::{Home, wait_until};

type Files = HashMap<&'static str, Vec<u8>>;

/// A BERT without layers, in whose table a word and its translation have the same row.
fn tiny_model() -> Files {
    let words = ["[UNK]", "ferry", "färja", "invoice", "faktura"];
    let table = [
        [0., 0., 0., 0.],
        [1., -1., 0., 0.],
        [1., -1., 0., 0.],
        [0., 0., 1., -1.],
        [0., 0., 1., -1.],
    ];
    let tensors: [(&str, Value, Vec<f32>); 5] = [
        ("word_embeddings.weight", json!([5, 4]), table.concat()),
        ("position_embeddings.weight", json!([64, 4]), vec![0.0; 256]),
        ("token_type_embeddings.weight", json!([1, 4]), vec![0.0; 4]),
        ("LayerNorm.weight", json!([4]), vec![1.0; 4]),
        ("LayerNorm.bias", json!([4]), vec![0.0; 4]),
    ];
    let mut header = json!({});
    let mut data = Vec::new();
    for (name, shape, numbers) in tensors {
        let start = data.len();
        data.extend(numbers.into_iter().flat_map(f32::to_le_bytes));
        header[format!("embeddings.{name}")] =
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": 4, "intermediate_size": 4, "layer_norm_eps": 1e-12,
        "max_position_embeddings": 64, "num_attention_heads": 1, "num_hidden_layers": 0,
    });
    let tokenizer = json!({
        "version": "1.0", "truncation": null, "padding": null, "added_tokens": [], "normalizer": null,
        "pre_tokenizer": {"type": "BertPreTokenizer"}, "post_processor": null, "decoder": null,
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": words.into_iter().zip(0..).collect::<HashMap<_, u8>>(),
        },
    });
    let length = (header.len() as u64).to_le_bytes();
    Files::from([
        ("config.json", config.to_string().into()),
        ("tokenizer.json", tokenizer.to_string().into()),
        (
            "model.safetensors",
            [&length, header.as_bytes(), &data].concat(),
        ),
    ])
}

/// A mirror on loopback that has the model `tiny/model`, and redirects to its files as the hub does.
struct Mirror {
    address: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    /// The first download of the weights breaks off if `flaky`.
    fn start(files: Files, mut flaky: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = Self {
            address: format!("http://{}/", listener.local_addr().unwrap()),
            asked: Arc::default(),
        };
        let asked = mirror.asked.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                asked.lock().unwrap().push(path.to_owned());
                let stored = path
                    .strip_prefix("/blobs/")
                    .and_then(|file| files.get(file));
                let (status, mut body) =
                    match (path.strip_prefix("/tiny/model/resolve/main/"), stored) {
                        (Some(file), _) => {
                            (format!("302 Found\r\nLocation: /blobs/{file}"), &[][..])
                        }
                        (None, Some(bytes)) => ("200 OK".to_owned(), bytes.as_slice()),
                        (None, None) => ("404 Not Found".to_owned(), &[][..]),
                    };
                let head = format!(
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                if path == "/blobs/model.safetensors" && std::mem::take(&mut flaky) {
                    body = &body[..100];
                }
                _ = stream.write_all(&[head.as_bytes(), body].concat());
            }
        });
        mirror
    }

    fn command(&self, home: &Home, arguments: &[&str]) -> std::process::Command {
        let mut command = home.command(arguments);
        command.env("HF_ENDPOINT", &self.address);
        command
    }

    fn requests(&self) -> usize {
        self.asked.lock().unwrap().len()
    }
}

fn two_notes() -> Home {
    let home = Home::new();
    home.put("Trip.md", "The ferry leaves at nine.");
    home.put("Tax.md", "Keep each invoice.");
    home
}

#[test]
fn a_model_is_downloaded_once_and_only_when_asked_for() {
    let home = two_notes();
    let mirror = Mirror::start(tiny_model(), true);
    let run = |arguments: &[&str]| run(&mut mirror.command(&home, arguments));
    assert!(
        run(&["embed"])
            .failure()
            .contains("`embeddings: sentence-transformers/")
    );

    home.configure("embeddings: tiny/model");
    let by_words = run(&["search", "ferry"]);
    assert!(
        by_words.stderr.contains("run `dsh-knowledge embed`")
            && by_words.stdout.starts_with("- Trip")
    );
    assert!(run(&["status"]).success().contains("not downloaded yet"));
    assert_eq!(mirror.requests(), 0);

    assert!(
        run(&["embed"])
            .failure()
            .contains("cannot download tiny/model/model.safetensors")
    );
    assert_eq!(
        run(&["embed"]).success().trim(),
        "Notes embedded: 2. New passages: 2."
    );
    let requests = mirror.requests();
    assert_eq!(
        run(&["embed"]).success().trim(),
        "Every note is embedded already."
    );
    assert_eq!(
        run(&["search", "färja"]).success().trim(),
        "- Trip · Trip — The ferry leaves at nine."
    );
    home.put("Bill.md", "faktura");
    assert!(run(&["search", "invoice"]).success().contains("- Bill"));
    assert_eq!(mirror.requests(), requests);
}

#[test]
fn a_model_that_cannot_be_used_is_named_and_words_still_work() {
    let home = two_notes();
    let mut files = tiny_model();
    let damaged = home.path().join(".dsh/damaged");
    fs::create_dir(&damaged).unwrap();
    for (file, bytes) in &files {
        let cut = if file.ends_with("safetensors") { 8 } else { 0 };
        fs::write(damaged.join(file), &bytes[..bytes.len() - cut]).unwrap();
    }
    files.insert("config.json", br#"{"model_type": "t5"}"#.into());
    let mirror = Mirror::start(files, false);
    for (setting, cause) in [
        ("tiny/model", "the architecture t5"),
        ("tiny/other", "HF_ENDPOINT"),
        ("a/../b", "neither a folder nor"),
        ("./nowhere", "is not a folder"),
        ("damaged", "model.safetensors: it is cut short"),
    ] {
        home.configure(&format!("embeddings: {setting}"));
        let failure = run(&mut mirror.command(&home, &["embed"])).failure();
        assert!(failure.contains(cause), "{failure}");
    }
    assert!(
        !mirror
            .asked
            .lock()
            .unwrap()
            .concat()
            .contains("safetensors")
    );

    let mut server = McpClient::start(&mut mirror.command(&home, &["serve"]));
    wait_until(|| {
        let answer = server
            .call("knowledge_search", json!({"query": "ferry"}))
            .success();
        assert!(answer.starts_with("- Trip"));
        answer.contains("cut short")
    });
}

#[test]
fn a_server_embeds_in_the_background_and_follows_edits() {
    let home = two_notes();
    home.configure("embeddings: tiny/model");
    let mirror = Mirror::start(tiny_model(), false);
    let mut server = McpClient::start(&mut mirror.command(&home, &["serve"]));
    let mut finds = |query: &str, start: &str| {
        let answer = server
            .call("knowledge_search", json!({"query": query}))
            .success();
        answer.starts_with(start)
    };
    assert!(finds("ferry", "- Trip"));
    wait_until(|| finds("färja", "- Trip"));
    home.put("Trip.md", "Cancelled.");
    home.put("Boat.md", "A new ferry.");
    wait_until(|| finds("färja", "- Boat"));
}

#[test]
#[ignore = "needs the models"]
fn a_real_model_finds_pages_across_languages_and_keeps_exact_matches_first() {
    let home = Home::new();
    for (file, text) in [
        (
            "a.md",
            "The ferry to the island leaves at nine, and bicycles travel free.",
        ),
        (
            "b.md",
            "Keep every receipt. Finance pays expenses back at the end of the month.",
        ),
        ("c.md", "番茄要种在阳光充足的地方，每两天浇一次水。"),
        ("d.md", "The deploy failed with error E4012."),
        ("e.md", "The deploy failed with an error code."),
    ] {
        home.put(file, text);
    }
    home.configure(&format!(
        "embeddings: {}",
        peer("embeddings-multilingual").display()
    ));
    home.run(&["embed"]).success();
    let mut server = home.serve();
    let mut search = |query: &str| {
        server
            .call("knowledge_search", json!({"query": query}))
            .success()
    };
    wait_until(|| !search("ferry").contains("still loading"));
    for (question, start) in [
        ("去岛上的船几点开？", "- a · a —"),
        ("怎么报销费用", "- b · b"),
        ("how often should I water tomatoes?", "- c · c —"),
        ("error E4012", "- d · d —"),
    ] {
        let answer = search(question);
        assert!(answer.starts_with(start), "{question}: {answer}");
    }
    assert!(!search("who composed the moonlight sonata?").starts_with("- "));
}
