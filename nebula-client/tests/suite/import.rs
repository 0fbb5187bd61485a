//! Imports into a fake that keeps the actors that it is sent.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use nebula_client::import::{DecimalMark, Import, ImportError, OnConflict, Outcome};
use nebula_client::testing::{Answer, FakeServer, PASSWORD, ResultBuilder, movies};
use nebula_client::{Pool, PoolOptions};

use crate::cluster::{Port, cluster};

#[derive(Default)]
struct Graph {
    /// Each actor's properties, by id.
    actors: BTreeMap<u32, String>,
    /// It writes the batch that has this id, and then hangs up.
    dies_at: Option<u32>,
}

fn answer(graph: &mut Graph, statement: &str) -> Answer {
    let result = ResultBuilder::new();
    if statement.starts_with("TABLE") {
        let ends = statement
            .lines()
            .filter_map(|line| line.strip_prefix('(')?.split_once(','));
        let found = ends
            .enumerate()
            .filter(|(_, (id, _))| graph.actors.contains_key(&id.parse().unwrap()));
        let found: Vec<_> = found.map(|(position, _)| position as i32).collect();
        let result = if statement.contains("INSERT") {
            result.affected(0, found.len() as i64)
        } else {
            result.column("i", found)
        };
        return result.encode().into();
    }
    if !statement.starts_with("USE `movie` INSERT") {
        return movies::answer(statement);
    }
    let patterns = statement
        .split("(@`Actor` {`id`: ")
        .skip(1)
        .map(|pattern| pattern.split_once(", ").unwrap());
    let rows: Vec<(u32, _)> = patterns
        .map(|(id, rest)| {
            (
                id.parse().unwrap(),
                rest.trim_end_matches(['}', ')', ',', '\n']),
            )
        })
        .collect();
    if !statement.contains("INSERT OR") && rows.iter().any(|(id, _)| graph.actors.contains_key(id))
    {
        return ResultBuilder::failure("NR205", "primary key constraint violation")
            .encode()
            .into();
    }
    let dies = graph
        .dies_at
        .take_if(|fatal| rows.iter().any(|(id, _)| id == fatal));
    graph
        .actors
        .extend(rows.into_iter().map(|(id, rest)| (id, rest.into())));
    if dies.is_some() {
        Answer::HangUp
    } else {
        result.encode().into()
    }
}

struct Site {
    graph: Arc<Mutex<Graph>>,
    servers: [FakeServer; 2],
    pool: Pool,
    folder: tempfile::TempDir,
}

impl Site {
    async fn new() -> Self {
        let (graph, ports) = (Arc::<Mutex<Graph>>::default(), [Port::new(), Port::new()]);
        let servers = ports.each_ref().map(|port| {
            let graph = graph.clone();
            FakeServer::start(port.options(), move |statement| {
                answer(&mut graph.lock().unwrap(), statement)
            })
        });
        let pool = Pool::connect_with(
            cluster(&ports),
            PASSWORD,
            PoolOptions::default().max_sessions(3),
        )
        .await
        .unwrap();
        Self {
            graph,
            servers,
            pool,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    fn actors(&self, content: impl AsRef<[u8]>) -> Import {
        Import::nodes(self.file("actors.csv", content), "movie", "Actor")
    }

    async fn run(&self, import: Import) -> Result<Outcome, ImportError> {
        import.run(&self.pool, |_| {}).await
    }

    fn take_actors(&self) -> BTreeMap<u32, String> {
        std::mem::take(&mut self.graph.lock().unwrap().actors)
    }

    fn writes(&self) -> Vec<String> {
        let statements = self.servers.iter().flat_map(FakeServer::statements);
        statements
            .filter(|statement| statement.contains("INSERT"))
            .collect()
    }

    fn files(&self) -> usize {
        std::fs::read_dir(self.folder.path()).unwrap().count()
    }
}

const CLEAN: &str = "id,name,born\n1,\"Quill, Ada\",1970-03-09\n2,林小满,\n3,=Tomas,1988-12-01\n";

#[tokio::test]
async fn a_file_gives_the_same_rows_however_it_was_saved() {
    let site = Site::new().await;
    let outcome = site.run(site.actors(CLEAN)).await.unwrap();
    assert_eq!(
        (outcome.progress.imported, outcome.rejects, site.files()),
        (3, None, 1)
    );
    insta::assert_snapshot!(site.writes().join("\n"));
    let expected = site.take_actors();

    let utf16: Vec<_> = format!("\u{FEFF}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let json_lines = r#"{"name": "Quill, Ada", "id": 1, "born": "1970-03-09"}

        {"id": "2", "name": "林小满", "born": null}
        {"id": 3.0, "name": "=Tomas", "born": "1988-12-01"}"#;
    for saved in [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")).as_bytes(),
        CLEAN.replace('\n', "\r").trim_end().as_bytes(),
        CLEAN.replace('\n', ",,\n\n").as_bytes(),
        CLEAN.replace(",=", ",'=").as_bytes(),
        &utf16,
        "sep=;\nOur actors;;\n;;\nID;Name;Born\n1;Quill, Ada;1970/3/9\n2;林小满;\n;;\nID;Name;Born\n3;=Tomas;1988/12/1\n".as_bytes(),
        "born\tname\tid\n1970-03-09 00:00\tQuill, Ada\t1\n\t林小满\t2\n1988-12-01\t=Tomas\t3.0".as_bytes(),
        "id | name | born\n1 | Quill, Ada | 1970-03-09\n2 | 林小满 | \n3 | =Tomas | 1988-12-01\n".as_bytes(),
        json_lines.as_bytes(),
    ] {
        let outcome = site.run(site.actors(saved)).await.unwrap();
        assert_eq!((outcome.examples, site.take_actors()), (vec![], expected.clone()), "{}", String::from_utf8_lossy(saved));
    }

    let local =
        "Nr;name;born;notes\n1,0;Quill, Ada;09.03.1970;x\n2;林小满;n/a;y\n3;=Tomas;01.12.1988;z\n";
    let import = site
        .actors(encoding_rs::GBK.encode(local).0)
        .encoding("gbk")
        .column("Nr", "id")
        .skip_column("notes");
    site.run(
        import
            .decimal_mark(DecimalMark::Comma)
            .date_format("%d.%m.%Y")
            .null("n/a"),
    )
    .await
    .unwrap();
    assert_eq!(site.take_actors(), expected);
}

#[tokio::test]
async fn a_file_that_does_not_fit_is_refused_before_anything_is_written() {
    let site = Site::new().await;
    let mut messages = Vec::new();
    for content in [
        &b""[..],
        b"1,Ada,1970-03-09\n",
        b"id,name,age\n1,Ada,3\n",
        b"id,born\n1,\n",
        b"id,name,Name\n1,a,b\n",
        b"id,name\n1,Ada\n2,Ren\xe9\n",
        b"id,name\r\n1,\"two\r\nlines\"\r\n\r\n2,\"Ada\r\n3,Tomas\r\n",
        b"id,name\n1,\"two\nlines\"\n\n2,\"Ada\n3,Tomas",
        b"PK\x03\x04\x14\0\x06\0",
        b"[\n  {\"id\": 1}\n]",
        b"{\"id\": 1, \"name\": \"a\"}\n{\"id\": 2, \"nmae\": \"b\"}",
    ] {
        let error = site
            .run(site.actors(content))
            .await
            .unwrap_err()
            .to_string();
        messages.push(error.split_once("actors.csv: ").unwrap().1.to_owned());
    }
    assert_eq!((site.writes().len(), site.files()), (0, 1));
    insta::assert_snapshot!(messages.join("\n"));
}

#[tokio::test]
async fn bad_rows_go_to_a_file_that_can_be_mended_and_imported() {
    let site = Site::new().await;
    site.graph.lock().unwrap().actors.insert(4, "old".into());
    let content = "id,name,born\n1,\"two\nlines\",\n2,Ada,01/02/1970\nx,=1+1,\n4,Twin,\n5,Short\n6,Quill, Ada,1970-01-01\n,Nobody,\n8,Fine,N/A\n9,Last,\n";
    let outcome = site.run(site.actors(content)).await.unwrap();
    assert_eq!(
        (outcome.progress.imported, outcome.progress.rejected),
        (2, 7)
    );
    assert_eq!(site.graph.lock().unwrap().actors[&4], "old");
    let rejects = outcome.rejects.unwrap();
    let text = std::fs::read_to_string(&rejects).unwrap();
    insta::assert_snapshot!(text.trim_start_matches('\u{FEFF}'));

    let mended = text
        .replace(",x,", ",3,")
        .replace("Short", "Short,")
        .replace("Quill, Ada", "Ada")
        .replace(",,Nobody", ",7,Nobody");
    std::fs::write(&rejects, mended).unwrap();
    let again = Import::nodes(rejects, "movie", "Actor")
        .date_format("%d/%m/%Y")
        .null("N/A")
        .on_conflict(OnConflict::Update);
    assert_eq!(site.run(again).await.unwrap().progress.imported, 7);
    let actors = site.take_actors();
    assert_eq!(
        (actors.len(), &*actors[&3]),
        (9, "`name`: \"=1+1\", `born`: NULL")
    );
}

#[tokio::test]
async fn an_edge_whose_end_is_missing_is_rejected() {
    let site = Site::new().await;
    site.run(site.actors(CLEAN)).await.unwrap();
    let content = r#"{"src": 1, "dst.title": "Low Tide", "dst.year": 2004, "role": "lead"}
        {"src": 99, "dst.title": "Low Tide", "dst.year": 2004, "role": "ghost"}
        {"src": 2, "dst.title": "Low Tide",
        {"src": 3, "dst.title": "Up North", "dst.year": 2019, "role": "cook"}"#;
    let outcome = site
        .run(Import::edges(
            site.file("acts.jsonl", content),
            "movie",
            "Act",
        ))
        .await
        .unwrap();
    assert_eq!(
        (outcome.progress.imported, outcome.progress.rejected),
        (2, 2)
    );
    site.run(Import::edges(
        site.file("knows.csv", "from,to\n1,2\n"),
        "movie",
        "Knows",
    ))
    .await
    .unwrap();
    let mut sent: Vec<_> = site
        .servers
        .iter()
        .flat_map(FakeServer::statements)
        .filter(|sent| sent.starts_with("TABLE"))
        .collect();
    sent.sort();
    sent.push(std::fs::read_to_string(outcome.rejects.unwrap()).unwrap());
    insta::assert_snapshot!(sent.join("\n\n"));
}

#[tokio::test]
async fn an_import_outlives_a_server_and_resumes_what_is_in_doubt() {
    let site = Site::new().await;
    site.graph.lock().unwrap().dies_at = Some(305);
    let rows: String = (0..1000)
        .map(|id| format!("{id},Actor {id},{}\n", if id == 5 { "never" } else { "" }))
        .collect();
    let content = format!("id,name,born\n{rows}");
    let import = || site.actors(&content).batch_rows(10);
    let error = site.run(import()).await.unwrap_err();
    assert!(
        matches!(
            error,
            ImportError::Interrupted {
                remaining: 10..=30,
                ..
            }
        ),
        "{error:?}"
    );
    let mut first_run = site.writes();
    first_run.sort();
    assert!(first_run.windows(2).all(|pair| pair[0] != pair[1]));

    let refusal = site.run(import()).await.unwrap_err().to_string();
    assert!(refusal.contains("did not finish"), "{refusal}");
    let refusal = site
        .run(
            site.actors(format!("{content}1000,New,\n"))
                .batch_rows(10)
                .resume(),
        )
        .await
        .unwrap_err()
        .to_string();
    assert!(refusal.contains("have changed"), "{refusal}");

    let outcome = site.run(import().resume()).await.unwrap();
    assert_eq!(
        (
            outcome.progress.imported,
            outcome.progress.rejected,
            site.take_actors().len()
        ),
        (999, 1, 999)
    );
    let mut resent = site.writes();
    resent.retain(|write| !first_run.contains(write));
    assert!(
        resent.len() <= 3
            && resent
                .iter()
                .any(|write| write.contains("INSERT OR IGNORE") && write.contains("`id`: 305,"))
    );
    assert_eq!(
        (
            std::fs::read_to_string(outcome.rejects.unwrap())
                .unwrap()
                .lines()
                .count(),
            site.files()
        ),
        (2, 2)
    );
}

#[tokio::test]
async fn an_import_that_is_dropped_resumes() {
    let site = Site::new().await;
    let rows: String = (0..500).map(|id| format!("{id},a\n")).collect();
    let import = site.actors(format!("id,name\n{rows}")).batch_rows(5);
    let halfway = tokio::sync::Notify::new();
    let report = |progress: nebula_client::import::Progress| {
        if progress.imported >= 100 {
            halfway.notify_one();
        }
    };
    tokio::select! {
        biased;
        () = halfway.notified() => {}
        _ = import.clone().run(&site.pool, report) => panic!("it was to be cut short"),
    }
    let outcome = site.run(import.resume()).await.unwrap();
    assert_eq!(
        (
            outcome.progress.imported,
            site.take_actors().len(),
            site.files()
        ),
        (500, 500, 1)
    );
}

#[tokio::test]
async fn one_decimal_comma_makes_a_point_ambiguous_in_the_whole_file() {
    let server = FakeServer::start(Default::default(), |statement| match statement {
        _ if statement.starts_with("DESCRIBE") => movies::describe_type(&[("id", "DOUBLE", false)])
            .encode()
            .into(),
        _ => movies::answer(statement),
    });
    let mut site = Site::new().await;
    site.pool = Pool::connect(server.connect_options(), PASSWORD)
        .await
        .unwrap();
    for (content, rejected) in [("id\n1.234\n2.5\n", 0), ("id\n1.234\n\"2,5\"\n", 2)] {
        assert_eq!(
            site.run(site.actors(content))
                .await
                .unwrap()
                .progress
                .rejected,
            rejected
        );
    }
}
