//! A file in one of the formats that the indexer reads without a grammar, or prepares for one: it is indexed, and
//! every line that the graph names is in it. The first byte chooses the format. It runs fastest with `TMPDIR` on a tmpfs.

#![no_main]

const NAMES: [&str; 17] = [
    "a.sql",
    "a.ipynb",
    "a.vue",
    "a.svelte",
    "a.astro",
    "a.html",
    "a.jinja",
    "a.erb",
    "a.blade.php",
    "a.cshtml",
    "a.razor",
    "a.xaml",
    "a.xml",
    "a.proto",
    "a.c",
    "a.cpp",
    "a.m",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let name = NAMES[usize::from(choice) % NAMES.len()];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let graph = graphify_core::index(folder.path()).unwrap();

    let breaks = bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r'));
    let last_line = breaks.count() as u32 + 1;
    for (_, node) in graph.nodes() {
        assert!(node.lines.last <= last_line, "{node:?}");
    }
    for (.., edge) in graph.edges() {
        assert!(edge.line <= last_line, "{edge:?}");
    }
});
