//! Any `cordis.patch.yml`: an edit is refused, or it is idempotent and can be undone.

#![no_main]

use dsh_graphs::dsh::{Patch, Row};

const ROW: Row<'_> = Row {
    package: "ours",
    binary: "C:\\My \"Tools\"\\a #1.exe",
    config_file: None,
};

fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| line.starts_with('#'))
        .map(str::trim_end)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(patch) = Patch::parse(text.to_owned()) else {
        return;
    };
    let inserted: Vec<_> = patch.inserted().into_iter().cloned().collect();
    let was_there = inserted.iter().any(|row| row["name"] == ROW.package);
    let Ok(added) = patch.with(ROW) else { return };

    let again = Patch::parse(added.text().to_owned()).and_then(|patch| patch.with(ROW));
    assert_eq!(
        again.expect("our own edit can be edited").text(),
        added.text()
    );

    let moved = added.with(Row {
        binary: "/new",
        ..ROW
    });
    let removed = moved.and_then(|patch| patch.without(ROW.package));
    if was_there {
        return;
    }
    let removed = removed.expect("a row that we added can be moved and removed");
    assert!(
        removed.inserted().into_iter().eq(&inserted),
        "{:?}",
        removed.text()
    );
    assert!(
        comments(text).all(|comment| removed.text().contains(comment)),
        "{:?}",
        removed.text()
    );
});
