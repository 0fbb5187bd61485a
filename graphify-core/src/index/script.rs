//! Files whose names do not tell their language, but whose first line does: `#!` or `<?php`.

use std::io::Read;
use std::path::Path;

use super::paths::name_of;

/// As much of a `#!` line as Linux reads.
const MAX_LINE: usize = 256;

/// Extensions, each with the interpreters of its language, without their versions.
const INTERPRETERS: [(&str, &str); 7] = [
    ("js", "node nodejs"),
    ("lua", "lua luajit"),
    ("php", "php"),
    ("py", "python pypy uv"),
    ("rb", "ruby jruby"),
    ("sh", "sh ash bash dash ksh mksh zsh"),
    ("ts", "bun deno ts-node tsx"),
];

/// Extensions that PHP projects use, and other projects use for other things.
const SHARED_EXTENSIONS: [&str; 6] = ["engine", "inc", "install", "module", "profile", "theme"];

pub fn goes_by_content(path: &str) -> bool {
    match name_of(path).rsplit_once('.') {
        Some((_, extension)) => SHARED_EXTENSIONS.contains(&extension),
        None => true,
    }
}

/// The extension that a script starting with `bytes` would have.
pub fn extension(bytes: &[u8]) -> Option<&'static str> {
    let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(MAX_LINE)]);
    if start.trim_start().starts_with("<?php") {
        return Some("php");
    }
    let line = start.strip_prefix("#!")?.split(['\n', '\r']).next()?;
    let words = line
        .split_whitespace()
        .filter(|word| !word.starts_with('-') && !word.contains('='));
    let program = words
        .filter_map(|word| word.rsplit('/').next())
        .find(|program| *program != "env")?;
    let program = program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let (extension, _) = INTERPRETERS
        .iter()
        .find(|(_, names)| names.split(' ').any(|name| name == program))?;
    Some(extension)
}

/// As [`extension`], for a file on disk.
pub fn extension_of_file(file: &Path) -> Option<&'static str> {
    let mut start = Vec::with_capacity(MAX_LINE);
    std::fs::File::open(file)
        .ok()?
        .take(MAX_LINE as u64)
        .read_to_end(&mut start)
        .ok()?;
    extension(&start)
}
