//! Scripts that have no extension, and name their language in a `#!` line.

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

pub fn lacks_extension(path: &str) -> bool {
    !name_of(path).contains('.')
}

/// The extension that a script starting with `bytes` would have.
pub fn extension(bytes: &[u8]) -> Option<&'static str> {
    let (start, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(MAX_LINE)]);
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
