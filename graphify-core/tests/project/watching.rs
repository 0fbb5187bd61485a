//! A tree that the kernel watches sees what a first scan would.

use graphify_core::freshness::{Scope, Tree};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::folder::{Folder, settle};

struct Python;

impl Scope for Python {
    fn name(&self) -> String {
        "python".into()
    }

    fn includes(&self, path: &str) -> bool {
        path.ends_with(".py")
    }
}

/// Scans until the watch is trusted, where there is one.
fn warm(tree: &mut Tree) {
    for _ in 0..20 {
        tree.scan().unwrap();
        if tree.is_watched() {
            return;
        }
        settle();
    }
    assert_ne!(std::env::consts::OS, "linux", "it is not watched");
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_in_place_by_rename_or_through_a_hard_link_needs_no_scan() {
    let folder = Folder::committed(&[("pkg/a.py", "")]);
    let outside = Folder::new(&[]);
    let mut tree = Tree::new(&folder.root, Python);
    warm(&mut tree);
    let saves: [&dyn Fn(); 4] = [
        &|| folder.write("pkg/a.py", "1"),
        &|| {
            folder.write("pkg/.a.py.tmp", "2");
            folder.rename("pkg/.a.py.tmp", "pkg/a.py");
        },
        &|| folder.write("pkg/a.py", "3"),
        &|| {
            std::fs::hard_link(folder.path("pkg/a.py"), outside.path("link")).unwrap();
            outside.write("link", "4");
        },
    ];
    for save in saves {
        let before = tree.scan().unwrap();
        save();
        assert_eq!(before.changes_to(&tree.scan().unwrap()).len(), 1);
        assert!(tree.is_watched());
    }
}

const PATHS: [&str; 5] = ["a.py", "b.py", "pkg/a.py", "pkg/deep/c.py", "lib/a.py"];

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_agrees_with_a_first_scan(steps in prop::collection::vec((0..11, 0..PATHS.len(), 0..PATHS.len()), 25)) {
        let folder = Folder::committed(&PATHS.map(|path| (path, "")));
        let mut tree = Tree::new(&folder.root, Python);
        for (step, (action, first, second)) in steps.into_iter().enumerate() {
            warm(&mut tree);
            let [path, other] = [PATHS[first], PATHS[second]].map(|path| folder.path(path));
            // A step that cannot be taken changes nothing, which is also worth a check.
            match action {
                0 | 1 => _ = std::fs::write(path, step.to_string()),
                2 => _ = std::fs::remove_file(path),
                3 => _ = std::fs::rename(path, other),
                4 => _ = std::fs::hard_link(path, other),
                5 => _ = std::fs::rename(folder.path("pkg"), folder.path(&format!("pkg{step}"))),
                6 => folder.write(".gitignore", PATHS[first]),
                7 => folder.write(".graphifyignore", PATHS[first]),
                8 => _ = folder.git(&format!("rm -q -f --cached --ignore-unmatch {}", PATHS[first])),
                9 => folder.write(&format!("new{step}/{}", PATHS[first]), ""),
                _ => _ = std::fs::remove_file(&path).and_then(|()| std::os::unix::fs::symlink(other, path)),
            }
            prop_assert_eq!(tree.scan().unwrap(), Tree::new(&folder.root, Python).scan().unwrap());
        }
    }
}
