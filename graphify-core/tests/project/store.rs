//! The private store: what a new process takes from it, and what becomes of one that is damaged or another build's.

use std::path::PathBuf;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use graphify_core::freshness::Digest;
use graphify_core::{Control, Error, FirstBuild, Project, SourceOptions};

use crate::folder::{Folder, contents, settle, update};

fn shop() -> Folder {
    Folder::new(&[
        (
            "app.py",
            "from store import *\ndef main(): Disk().save(); later()\n",
        ),
        (
            "store.py",
            "import os\nclass Disk:\n  def save(self): pass\n",
        ),
        ("README.md", "# Use\n`Disk.save`\n"),
        ("requirements.txt", "six\n"),
    ])
}

/// One that builds its graph again if it has to.
fn open(folder: &Folder) -> Project {
    folder.open().with_first_build(FirstBuild::Always)
}

fn entries(folder: PathBuf, prefix: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    paths
}

#[test]
fn any_damage_to_any_file_of_the_store_is_mended_by_the_next_update() {
    let mut random = fastrand::Rng::with_seed(16);
    let folder = shop();
    let original = folder.read("store.py");
    let kinds = [
        "graph.head",
        "graph-",
        "parses.head",
        "parses-",
        "declared-",
        "notes-",
        "tree",
    ];
    open(&folder).graph().unwrap();
    for round in 0..kinds.len() * 4 {
        let victims = entries(folder.store(), kinds[round / 4]);
        let victim = random.choice(&victims).unwrap();
        let mut bytes = std::fs::read(victim).unwrap();
        let place = random.usize(..bytes.len());
        match round % 4 {
            0 => bytes[place] ^= 1 << random.u8(..8),
            1 => bytes.truncate(place),
            _ => random.fill(&mut bytes[place..]),
        }
        std::fs::write(victim, bytes).unwrap();
        if round % 4 == 3 {
            std::fs::remove_file(victim).unwrap();
        }
        let added = if round % 2 == 0 { "later" } else { "other" };
        folder.write("store.py", format!("{original}def {added}(): pass\n"));
        let graph = open(&folder).graph().unwrap();
        assert_eq!(contents(&graph), contents(&folder.graph()), "{victim:?}");
    }
}

/// A large segment is read when it is needed, so its damage may show only in the middle of an update.
#[test]
fn a_large_segment_that_is_damaged_under_a_server_is_rebuilt() {
    let function = |number: u32| {
        let [first, second] = [number, !number].map(|half| Digest::of(&half.to_le_bytes()));
        format!("def f{first}{second}(): pass\n")
    };
    let source: String = (0..9000).map(function).collect();
    for kind in ["graph-", "parses-"] {
        let folder = Folder::new(&[("large.py", &source), ("small.py", "")]);
        open(&folder).graph().unwrap();
        let server = open(&folder);
        folder.write("small.py", "def small(): pass\n");
        assert_eq!(server.graph().unwrap().node_count(), 9003);
        settle();
        let length = |path: &PathBuf| path.metadata().unwrap().len() as usize;
        let largest = entries(folder.store(), kind)
            .into_iter()
            .max_by_key(length)
            .unwrap();
        assert!(length(&largest) > 1 << 20);
        std::fs::write(&largest, vec![0; length(&largest)]).unwrap();
        folder.write("large.py", "from small import *\nsmall()\n");
        assert_eq!(
            contents(&server.graph().unwrap()),
            contents(&folder.graph())
        );
    }
}

#[test]
fn files_that_are_added_at_one_place_again_and_again_move_only_their_neighbours() {
    let folder = Folder::new(&[]);
    for number in 0..100 {
        folder.write(&format!("z{number}.py"), format!("def z{number}(): pass\n"));
    }
    folder.write("main.py", "from z0 import z0\nz0()\n");
    folder.build();
    for number in 10..30 {
        let earlier = number - 1;
        let text = format!("from step{earlier} import *\ndef run{number}(): run{earlier}()\n");
        folder.write(&format!("step{number}.py"), text);
        let outcome = update(&folder.open());
        assert!(outcome.linked_files.unwrap() < 10, "{outcome:?}");
        assert_eq!(contents(&outcome.graph), contents(&folder.graph()));
    }
}

/// Other options give a store another name, as another build of the crate does.
#[test]
fn three_builds_take_turns_without_rebuilding_and_a_fourth_takes_the_place_of_the_oldest() {
    let folder = shop();
    let turn = |extension: &str, round: usize| {
        folder.write("extra.py", format!("def round{round}(): pass\n"));
        let options = SourceOptions::default().with_extension(extension, "python");
        let outcome = update(&folder.open().with_sources(options.unwrap()));
        assert_eq!(outcome.graph.named(&format!("round{round}")).count(), 1);
        assert!(
            folder
                .read("graphify-out/graph.json")
                .contains(&format!("round{round}"))
        );
        settle();
        (outcome.files.unwrap().0, outcome.linked_files.unwrap())
    };
    for round in 0..3 {
        let expected = if round == 0 { (5, 5) } else { (1, 1) };
        for extension in ["one", "two", "three"] {
            assert_eq!(turn(extension, round), expected);
        }
    }
    assert_eq!(turn("four", 3), (5, 5));
    assert_eq!(
        entries(folder.path("graphify-out/.dsh-cache"), "store-").len(),
        3
    );
    assert_eq!(turn("three", 4), (1, 1));
    assert_eq!(turn("one", 5), (5, 5));
}

#[test]
fn the_store_of_another_release_is_neither_read_nor_changed() {
    let folder = shop();
    folder.build();
    let other = folder.path("graphify-out/.dsh-cache/store-0.0.1+0123456789abcdef");
    std::fs::rename(folder.store(), &other).unwrap();
    let before = entries(other.clone(), "");
    let outcome = update(&folder.open());
    assert_eq!(outcome.files, Some((4, 4)));
    assert_eq!(contents(&outcome.graph), contents(&folder.graph()));
    assert_eq!(entries(other, ""), before);
}

#[test]
fn a_first_question_that_cannot_wait_for_anothers_build_says_how_far_that_is() {
    let folder = shop();
    let turn = Barrier::new(2);
    let is_first = AtomicBool::new(true);
    let hold = |_, _| {
        if is_first.swap(false, Ordering::SeqCst) {
            turn.wait();
            turn.wait();
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let control = Control::default().with_progress(&hold);
            folder.open().build_if_missing(&control).unwrap();
        });
        turn.wait();
        let late = Control::default().with_deadline(Instant::now());
        let timed_out = open(&folder).current(None, &late);
        let is_told = AtomicBool::new(false);
        let listen = |_, total| is_told.store(total == 4, Ordering::SeqCst);
        let has_heard = || is_told.load(Ordering::SeqCst);
        let patient = Control::default().with_progress(&listen);
        let cancelled = open(&folder).current(None, &patient.with_cancellation(&has_heard));
        turn.wait();
        assert!(
            matches!(timed_out, Err(Error::Unfinished { total: 4, .. })),
            "{timed_out:?}"
        );
        assert!(matches!(cancelled, Err(Error::Cancelled)), "{cancelled:?}");
    });
    assert!(entries(folder.store(), "progress").is_empty());
}
