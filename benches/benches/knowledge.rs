//! The wiki library in a warm process: `cargo bench --bench knowledge [-- PAGES]`.
//!
//! The vault goes under `$TMPDIR`. On a tmpfs such as /dev/shm, a save is timed without its fsyncs.

#![expect(clippy::print_stdout, reason = "the table is the result")]

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use knowledge_core::{
    Category, EmbedError, Embedder, GraphOptions, Model, ModelError, ModelName, OrganizeOptions,
    Prompt, Source, Vault,
};

/// Words and Chinese characters whose frequencies fall off as in real text.
fn sentence(random: &mut Rng, chinese: bool, length: usize) -> String {
    let mut rank = |of: f64| of.powf(random.f64()) as u32;
    let letters = |rank: u32| {
        (0..3 + rank % 5).map(move |at| char::from(b'a' + ((rank >> (at * 3)) % 26) as u8))
    };
    match chinese {
        true => (0..length * 2)
            .filter_map(|_| char::from_u32(0x4E00 + rank(3500.0)))
            .chain(['。'])
            .collect(),
        false => (0..length)
            .flat_map(|_| letters(rank(50_000.0)).chain([' ']))
            .chain(['.'])
            .collect(),
    }
}

fn id(number: usize) -> String {
    format!("wiki/{}/Page {number}", Category::PAGES[number % 4])
}

fn generate(root: &Path, pages: usize, random: &mut Rng) {
    for number in 0..pages {
        let mut text = |length| sentence(random, number % 2 == 0, length);
        let (summary, definition) = (text(24), text(240));
        let links: String = (0..6)
            .map(|_| format!("- [[{}]]\n", id(random.usize(..pages))))
            .collect();
        let page = format!(
            "---\nsummary: \"{summary}\"\n---\n# Page {number}\n\n## 定义\n\n{definition}\n\n## 关联\n\n{links}"
        );
        let path = root.join(id(number) + ".md");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, page).unwrap();
    }
}

fn report<T>(name: &str, runs: usize, mut action: impl FnMut(usize) -> T) {
    let time = |run| {
        let started = Instant::now();
        black_box(action(run));
        started.elapsed()
    };
    let mut times: Vec<Duration> = (0..runs).map(time).collect();
    times.sort();
    println!("| {name} | {:.3} ms |", times[runs / 2].as_secs_f64() * 1e3);
}

/// Answers at once, so that only the organizer's own work is timed.
struct Instantaneous;

impl Model for Instantaneous {
    fn name(&self) -> ModelName {
        ModelName::default()
    }

    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        let length = prompt.user.len();
        Ok(format!(
            r#"{{"pages": [{{"title": "Subject {length}", "keyPoints": ["A point"], "relations": ["Page 1"]}}]}}"#
        ))
    }
}

/// Gives random vectors of a real model's size at once, so that only the search among them is timed.
struct RandomVectors;

impl Embedder for RandomVectors {
    fn id(&self) -> String {
        "random".into()
    }

    /// A page is then one passage.
    fn max_tokens(&self) -> usize {
        2048
    }

    fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let vector = || (0..384).map(|_| fastrand::f32() - 0.5).collect();
        Ok(texts.iter().map(|_| vector()).collect())
    }
}

fn main() {
    let pages = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(10_000);
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let root = folder.path();
    generate(root, pages, &mut random);
    println!("| At {pages} pages | Median |\n|---|---|");

    let vault = Vault::watched(root).unwrap();
    report("First index", 1, |_| vault.warm_up().unwrap());
    report("Open from the caches", 5, |_| {
        Vault::open(root).unwrap().warm_up().unwrap()
    });
    report("Search", 101, |run| {
        vault
            .search(&sentence(&mut random, run % 2 == 0, 6), 8)
            .unwrap()
    });
    report("Local graph, 2 layers", 101, |run| {
        vault
            .local_graph(Some(&id(run % pages)), GraphOptions::default())
            .unwrap()
    });
    for (name, link) in [("An edit of words", ""), ("A new link", "[[Page 77]]")] {
        report(&format!("{name}, then backlinks"), 101, |run| {
            let page = File::options()
                .append(true)
                .open(root.join(id(run % pages) + ".md"));
            writeln!(page.unwrap(), "More. {link}").unwrap();
            vault.backlinks(&id(78)).unwrap()
        });
    }
    report("A new page with a link, then backlinks", 101, |run| {
        fs::write(root.join(id(pages + run) + ".md"), "[[Page 77]]").unwrap();
        vault.backlinks(&id(78)).unwrap()
    });
    report("Whole graph", 5, |_| vault.graph().unwrap());
    report("Status", 21, |_| vault.status().unwrap());
    report("Save", 41, |run| {
        vault
            .save(&sentence(&mut random, run % 2 == 0, 60), Source::User)
            .unwrap()
    });

    let index = fs::read(root.join("index.md")).unwrap();
    report(
        "Writing the bytes of index.md once: write, fsync, rename",
        41,
        |_| {
            let mut file = File::create(root.join(".floor.tmp")).unwrap();
            file.write_all(&index)
                .and_then(|()| file.sync_all())
                .unwrap();
            fs::rename(root.join(".floor.tmp"), root.join(".floor")).unwrap();
        },
    );
    report("Outside edit, then search", 21, |run| {
        fs::write(root.join("Edited.md"), format!("edition{run}")).unwrap();
        assert_eq!(vault.search(&format!("edition{run}"), 8).unwrap().len(), 1);
    });
    report("Organizer job, less the model", 21, |_| {
        vault
            .organize(&Instantaneous, &OrganizeOptions::default(), |_| {
                ControlFlow::Break(())
            })
            .unwrap()
    });

    let mut search = |name| {
        report(name, 101, |_| {
            vault.search(&sentence(&mut random, false, 2), 1).unwrap()
        });
    };
    search("Search for one hit, by words");
    vault.set_embedder(Arc::new(RandomVectors));
    vault.embed(|_| ControlFlow::Continue(())).unwrap();
    search("The same, by words and vectors");
}
