//! A project whose cache or baseline is damaged, with the checksum of a cache put right: an edit is still never missed,
//! every question is answered, and `graph.json` stays ours. It runs fastest with `TMPDIR` on a tmpfs.

#![no_main]

mod graph_questions;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use graphify_core::freshness::Digest;
use graphify_core::{
    BuildOptions, Control, Engine, Graph, Graphify, Location, Mode, Project, State,
};
use libfuzzer_sys::arbitrary::{self, Arbitrary};

const APP: &str = "from store import *\n\ndef main(disk: Disk):\n    for key in [disk]:\n        key.save(load())\n";
const STORE: &str = "import os\nclass Store:\n    'Keeps.'\n    def save(self, x): ...\n\
                     class Disk(Store):\n    def save(self, x): super().save(x)\ndef load() -> Store: return Disk()\n";
const STAMPS: &str = "tree.bin";
/// A cache starts with a label and a checksum, each this long.
const HASH: usize = 64;

/// Real files hold this process's paths and inodes, so an input is a list of edits to them.
#[derive(Debug, Arbitrary)]
struct Damage {
    file: u8,
    /// Where, how many bytes go, and what comes.
    splices: Vec<(u16, u8, Vec<u8>)>,
}

struct Built {
    folder: tempfile::TempDir,
    /// The baseline and every file of the store.
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Built {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("graphify-out").join(name)
    }

    fn open(&self) -> Project {
        let absent = Graphify::default().with_cli_command(Some(self.path("absent")));
        Project::new(Location::at(self.folder.path()).unwrap(), absent)
    }

    fn write_app(&self, text: &str) {
        fs::write(self.folder.path().join("app.py"), text).unwrap();
    }
}

static BUILT: LazyLock<Built> = LazyLock::new(|| {
    let mut built = Built {
        folder: tempfile::tempdir().unwrap(),
        files: Default::default(),
    };
    built.write_app(APP);
    for (name, text) in [
        ("store.py", STORE),
        ("README.md", "# Use\n`Disk.save`\n"),
        ("requirements.txt", "six\n"),
    ] {
        fs::write(built.folder.path().join(name), text).unwrap();
    }
    built
        .open()
        .build(BuildOptions::default(), &Control::default())
        .unwrap();
    let caches = fs::read_dir(built.path(".dsh-cache")).unwrap();
    let mut folders = caches.map(|entry| entry.unwrap().path());
    let store = folders
        .find(|path| path.join("graph.head").exists())
        .unwrap();
    let paths = fs::read_dir(store)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in paths.chain([built.path(".dsh-baseline.json")]) {
        let bytes = fs::read(&path).unwrap();
        built.files.push((path, bytes));
    }
    built
});

libfuzzer_sys::fuzz_target!(|damage: Damage| {
    let built = &*BUILT;
    for (path, bytes) in &built.files {
        fs::write(path, bytes).unwrap();
    }
    let (target, bytes) = &built.files[usize::from(damage.file) % built.files.len()];
    let is_cache = target.ends_with(STAMPS) || target.ends_with("parses.head");
    let (header, body) = bytes.split_at(if is_cache { 2 * HASH } else { 0 });
    let mut body = body.to_vec();
    for (at, removed, inserted) in damage.splices {
        let at = usize::from(at) % (body.len() + 1);
        body.splice(at..body.len().min(at + usize::from(removed)), inserted);
    }
    if is_cache {
        body = [
            &header[..HASH],
            Digest::of(&body).to_string().as_bytes(),
            &body,
        ]
        .concat();
    }
    fs::write(target, body).unwrap();
    built.write_app(&format!("{APP}def added(): main(Disk())\n"));

    let project = built.open();
    for mode in [Mode::Warn, Mode::Auto] {
        let current = project
            .current(Some(mode), &Control::default())
            .expect("the graph itself is whole");
        graph_questions::ask_everything(&current.graph);
        // Stamps that are forged whole can hide a file from the list.
        if current.freshness.expect("it is checked").state == State::Fresh
            && !target.ends_with(STAMPS)
        {
            assert!(
                current
                    .graph
                    .nodes()
                    .any(|(_, node)| node.name() == "added"),
                "wrongly fresh"
            );
        }
    }
    assert_eq!(
        Graph::read(&built.path("graph.json"))
            .expect("a graph")
            .engine(),
        Engine::Embedded
    );
});
