//! A scratch project.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use graphify_core::{
    BuildOptions, Control, Current, Freshness, Graph, Graphify, Location, Mode, Outcome, Project,
};

pub struct Folder {
    _guard: tempfile::TempDir,
    pub root: PathBuf,
}

impl Folder {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let folder = Self {
            root: dunce::canonicalize(guard.path()).unwrap(),
            _guard: guard,
        };
        files
            .iter()
            .for_each(|(path, text)| folder.write(path, text));
        folder
    }

    pub fn committed(files: &[(&str, &str)]) -> Self {
        let folder = Self::new(files);
        folder.git("init -q -b main");
        folder.commit();
        folder
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Writes as an editor that keeps the modification time would.
    pub fn write_keeping_time(&self, relative: &str, text: &str) {
        let time = self.path(relative).metadata().unwrap().modified().unwrap();
        self.write(relative, text);
        File::options()
            .write(true)
            .open(self.path(relative))
            .unwrap()
            .set_modified(time)
            .unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn remove(&self, relative: &str) {
        fs::remove_file(self.path(relative))
            .or_else(|_| fs::remove_dir_all(self.path(relative)))
            .unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn link(&self, relative: &str, target: impl AsRef<Path>) {
        let _ = fs::remove_file(self.path(relative));
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, self.path(relative)).unwrap();
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(target, self.path(relative)).unwrap();
    }

    pub fn git(&self, arguments: &str) -> String {
        let output = Command::new("git")
            .args([
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.invalid",
            ])
            .args(arguments.split(' '))
            .current_dir(&self.root)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    /// As a new process would open it.
    pub fn open(&self) -> Project {
        self.open_at("")
    }

    pub fn open_at(&self, relative: &str) -> Project {
        Project::new(
            Location::at(&self.path(relative)).unwrap(),
            Graphify::default(),
        )
    }

    pub fn build(&self) -> Project {
        let project = self.open();
        project
            .build(BuildOptions::default(), &Control::default())
            .unwrap();
        project
    }

    /// The folder of the private store.
    pub fn store(&self) -> PathBuf {
        let caches = fs::read_dir(self.path("graphify-out/.dsh-cache")).unwrap();
        let mut paths = caches.map(|entry| entry.unwrap().path());
        paths
            .find(|path| {
                path.file_name()
                    .unwrap()
                    .to_string_lossy()
                    .starts_with("store-")
            })
            .unwrap()
    }

    pub fn graph(&self) -> Graph {
        graphify_core::index(&self.root).unwrap()
    }
}

/// Lets the clock move on, so that stamps are trusted and later writes are seen as later.
pub fn settle() {
    std::thread::sleep(std::time::Duration::from_millis(70));
}

pub fn check(project: &Project) -> Freshness {
    project
        .current(Some(Mode::Warn), &Control::default())
        .unwrap()
        .freshness
        .unwrap()
}

pub fn changes(project: &Project) -> Vec<String> {
    let freshness = check(project);
    assert_ne!(
        freshness.state,
        graphify_core::State::Unknown,
        "{}",
        freshness.reason
    );
    freshness.changes.iter().map(ToString::to_string).collect()
}

pub fn current(project: &Project) -> Current {
    project
        .current(Some(Mode::Auto), &Control::default())
        .unwrap()
}

pub fn update(project: &Project) -> Outcome {
    project
        .update(BuildOptions::default(), &Control::default())
        .unwrap()
}

/// Everything about a graph but its communities.
pub fn contents(graph: &Graph) -> BTreeSet<String> {
    let nodes = graph.nodes().map(|(id, node)| {
        format!(
            "{:?} {} {} {} {}",
            graph.symbol(id),
            node.signature,
            node.doc,
            node.unresolved_calls,
            node.is_test
        )
    });
    let edges = graph.edges().map(|(source, target, edge)| {
        let (source, target, file) = (&graph[source].id, &graph[target].id, graph.path(edge.file));
        format!(
            "{source} {:?} {target} {} {file}:{}",
            graph.words(edge),
            edge.confidence,
            edge.line
        )
    });
    nodes.chain(edges).collect()
}
