//! What kind of file a path names, and whether its text may be shown.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::graph::{Graph, Problem};

/// A larger file is indexed only if the graph has its definitions.
const MAX_INDEXED_BYTES: usize = 512 << 10;
/// Text whose lines are this long on average was not written by hand.
pub const GENERATED_LINE: usize = 500;

const PROSE: &str = "md markdown mdx rst txt adoc asciidoc org tex rdoc po pot";
const CONFIG: &str = "json jsonc json5 yaml yml toml ini cfg conf config properties xml plist env \
    csv tsv lock sum mod resx strings arb ftl xlf xliff snap svg map";
/// Text that tools write.
const UNINDEXED: &str = "lock sum map svg snap csv tsv pot";
const KEY_FILES: &str = "pem key p12 pfx jks keystore tfstate tfvars kdbx";
const LOGIN_FILES: &str = ".npmrc .pypirc .netrc .pgpass .htpasswd .git-credentials";
const SECRET_WORDS: &str = "secret secrets credential credentials password passwords passwd";

/// Languages by their extensions, to name source that the graph does not hold.
const LANGUAGES: &[(&str, &str)] = &[
    ("Ada", "adb ads"),
    ("Assembly", "asm s"),
    ("Astro", "astro"),
    ("C", "c h"),
    ("C#", "cs"),
    ("C++", "cc cpp cxx hpp"),
    ("Clojure", "clj cljs cljc"),
    ("COBOL", "cbl cob"),
    ("CoffeeScript", "coffee"),
    ("Crystal", "cr"),
    ("CUDA", "cu cuh"),
    ("Cython", "pyx pxd"),
    ("Dart", "dart"),
    ("Elixir", "ex exs"),
    ("Elm", "elm"),
    ("Erlang", "erl hrl"),
    ("F#", "fs fsx"),
    ("Fortran", "f f90 f95 for"),
    ("GDScript", "gd"),
    ("Go", "go"),
    ("Groovy", "groovy"),
    ("Haskell", "hs"),
    ("Java", "java"),
    ("JavaScript", "js jsx mjs cjs"),
    ("JSP", "jsp"),
    ("Julia", "jl"),
    ("Jupyter", "ipynb"),
    ("Kotlin", "kt"),
    ("Lisp", "lisp el scm rkt"),
    ("Lua", "lua"),
    ("Nim", "nim"),
    ("Objective-C or MATLAB", "m mm"),
    ("OCaml", "ml mli"),
    ("Pascal", "pas"),
    ("Perl", "pl pm"),
    ("PHP", "php"),
    ("PowerShell", "ps1 psm1"),
    ("Python", "py"),
    ("R", "r"),
    ("Ruby", "rb"),
    ("Rust", "rs"),
    ("Scala", "scala"),
    ("Shell", "sh"),
    ("Solidity", "sol"),
    ("SQL", "sql"),
    ("Svelte", "svelte"),
    ("Swift", "swift"),
    ("Tcl", "tcl"),
    ("Terraform", "tf"),
    ("TypeScript", "ts tsx"),
    ("Verilog", "v sv"),
    ("VHDL", "vhd vhdl"),
    ("Visual Basic", "vb bas"),
    ("Vue", "vue"),
    ("Zig", "zig"),
];

/// What a piece of text is. Lists of mentions are in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TextKind {
    /// Source in any language, or a template.
    Code,
    /// Settings and data.
    Config,
    /// A document or a comment.
    Prose,
}

impl TextKind {
    pub(crate) fn of(path: &str) -> Self {
        let name = file_name(path);
        if has_extension(path, PROSE) && name != "CMakeLists.txt" {
            Self::Prose
        } else if has_extension(path, CONFIG) || name.starts_with('.') {
            Self::Config
        } else if ["LICENSE", "README", "AUTHORS", "CHANGE", "NEWS", "COPYING"]
            .iter()
            .any(|start| name.starts_with(start))
        {
            Self::Prose
        } else {
            Self::Code
        }
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') && !file_name(stem).is_empty() => stem,
        _ => path,
    }
}

/// Whether the path ends in one of `extensions`, which are separated by spaces.
pub fn has_extension(path: &str, extensions: &str) -> bool {
    let Some((_, own)) = file_name(path).rsplit_once('.') else {
        return false;
    };
    let mut listed = extensions.split(' ');
    listed.any(|extension| extension.eq_ignore_ascii_case(own))
}

/// The programming language of a file.
pub fn language(path: &str) -> Option<&'static str> {
    let mut languages = LANGUAGES.iter();
    let (name, _) = languages.find(|(_, extensions)| has_extension(path, extensions))?;
    Some(name)
}

/// How many of the files are in each programming language, the most first.
pub fn count_languages<'p>(paths: impl Iterator<Item = &'p str>) -> Vec<(&'static str, usize)> {
    let mut counts = BTreeMap::new();
    for language in paths.filter_map(language) {
        *counts.entry(language).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// Whether a file comes with a project but is not the product, as examples and vendored code do.
pub fn is_auxiliary(path: &str) -> bool {
    const FOLDERS: [&str; 9] = [
        "example",
        "examples",
        "samples",
        "docs",
        "doc",
        "benches",
        "benchmarks",
        "vendor",
        "third_party",
    ];
    // Below `src`, these are names in a package's path, as in `src/main/java/com/example`.
    let mut outer = path.split('/').take_while(|&folder| folder != "src");
    outer.any(|folder| FOLDERS.contains(&folder))
}

/// Whether a file helps to build, release or run a project, as its scripts do.
pub fn is_tooling(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let top = folders.split('/').next().unwrap_or_default();
    folders.split('/').any(|folder| folder.starts_with('.'))
        || matches!(
            top,
            "scripts" | "script" | "tools" | "hack" | "dev" | "ci" | "extra" | "extras"
        )
        || has_extension(name, "sh ps1")
        || name.contains(".config.")
}

/// Whether a file is one numbered step in the history of a database.
pub fn is_migration(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default().trim_start_matches('V');
    name.starts_with(|first: char| first.is_ascii_digit())
        && parts.any(|folder| folder.starts_with("migrat") || folder == "versions")
}

/// Whether the comments at the top of a file say that a tool wrote it.
pub fn is_generated(text: &str) -> bool {
    const MARKS: [&str; 8] = [
        "@javax.annotation.generated",
        "@generated",
        "do not edit",
        "<auto-generated",
        "code generated by",
        "automatically generated by",
        "file is auto-generated",
        "generated by django",
    ];
    // A licence may come first.
    let top = text
        .lines()
        .take(30)
        .filter(|line| !line.trim_ascii().is_empty());
    let is_header = |line: &&str| {
        is_comment(line)
            || line.starts_with(['@', ' '])
            || line.starts_with("package ")
            || line.starts_with("import ")
    };
    top.take_while(is_header)
        .filter(|line| is_comment(line) || line.starts_with('@'))
        .any(|line| {
            let line = line.to_ascii_lowercase();
            MARKS.iter().any(|mark| line.contains(mark))
        })
}

/// Whether a line starts as a comment does in some language.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_ascii();
    matches!(
        line.as_bytes(),
        [b'/', b'/' | b'*', ..]
            | [b'*' | b'#']
            | [b'*', b' ' | b'/', ..]
            | [b'#', b' ' | b'#' | b':', ..]
            | [b'-', b'-', b' ', ..]
            | [b'<', b'!', b'-', b'-', ..]
            | [b'"', b'"', b'"', ..]
    )
}

/// The lines of a text whose line ends are `\n`. This is several times as fast as [`str::lines`].
pub fn lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::with_capacity(text.len() / 32);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        lines.push(&text[start..end]);
        start = end + 1;
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}

/// For each line, whether it is a comment or a part of a Python docstring.
pub fn prose_lines<'t>(lines: impl Iterator<Item = &'t str>) -> impl Iterator<Item = bool> {
    const QUOTES: &str = "\"\"\"";
    // Whether the string that is open is a docstring. Any other, such as a query, is code.
    let mut open = None;
    let is_prose = move |line: &str| {
        let starts_docstring = line
            .trim_ascii_start()
            .trim_start_matches('r')
            .starts_with(QUOTES);
        let is_prose = open.unwrap_or_else(|| starts_docstring || is_comment(line));
        let has_quote = memchr::memchr(b'"', line.as_bytes()).is_some();
        if has_quote && line.contains(QUOTES) && line.matches(QUOTES).count() % 2 == 1 {
            open = if open.is_some() {
                None
            } else {
                Some(starts_docstring)
            };
        }
        is_prose
    };
    lines.map(is_prose)
}

/// Whether a file's text must stay out of the index and out of answers.
pub fn is_secret(graph: &Graph, path: &str) -> bool {
    if graph.problems().get(path) == Some(&Problem::Secret) {
        return true;
    }
    let name = file_name(path).to_lowercase();
    let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    if name.starts_with(".env") || is_listed(LOGIN_FILES, &name) {
        return true;
    }
    if name.starts_with("id_") && !name.contains('.') || has_extension(path, KEY_FILES) {
        return true;
    }
    let is_data = TextKind::of(path) != TextKind::Code || !name.contains('.');
    let mut words = name.split(['.', '-', '_', ' ']);
    let is_telling = words.any(|word| is_listed(SECRET_WORDS, word))
        || ["密码", "密钥", "秘钥", "凭证"]
            .iter()
            .any(|word| name.contains(word));
    has_extension(path, "env") || is_data && is_telling
}

/// Whether a file's words are worth ranking. The others are still searched for exact text.
pub fn is_worth_indexing(path: &str, text: &str, has_definitions: bool) -> bool {
    if has_definitions {
        return true;
    }
    let name = file_name(path);
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    let is_generated = name.contains(".min.")
        || name.contains("-lock.")
        || text.len() > GENERATED_LINE * lines.max(10);
    text.len() <= MAX_INDEXED_BYTES && !is_generated
}

/// Whether the name alone says that a file is not worth indexing, so that it need not be read.
///
/// Of gettext's catalogues, which repeat every message in every language, only the Chinese are indexed. They lead
/// from a Chinese question to English code.
pub fn is_never_indexed(path: &str) -> bool {
    has_extension(path, UNINDEXED) || has_extension(path, "po") && !path.contains("/zh")
}

/// A line of settings without the value of a password, a token or a key.
pub fn redacted<'l>(path: &str, line: &'l str) -> Cow<'l, str> {
    if TextKind::of(path) != TextKind::Config {
        return line.into();
    }
    if let Some((scheme, rest)) = line.split_once("://")
        && let Some((login, host)) = rest.split_once('@')
        && login.contains(':')
        && !login.contains(' ')
    {
        return format!("{scheme}://<hidden>@{host}").into();
    }
    // A connection string has many settings on one line.
    let mut settings = line
        .match_indices([':', '='])
        .map(|(at, _)| line.split_at(at + 1));
    match settings.find(|(key, value)| is_sensitive(key) && may_be_secret(value)) {
        Some((key, _)) => format!("{key} <hidden>").into(),
        None => line.into(),
    }
}

fn is_sensitive(key: &str) -> bool {
    const ENDINGS: [&str; 7] = [
        "password", "passwd", "pwd", "pass", "secret", "token", "key",
    ];
    let name = key.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let name = name
        .rsplit([' ', '"'])
        .next()
        .unwrap_or(name)
        .to_lowercase();
    name != "key" && ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// A message has spaces or is not ASCII, and a reference to a variable starts with `$`.
fn may_be_secret(value: &str) -> bool {
    let value = value.split([';', ',', '#']).next().unwrap_or(value);
    let value = value.trim_matches([' ', '"', '\'']);
    !value.is_empty()
        && value.is_ascii()
        && !value.contains(' ')
        && !value.starts_with(['$', '{', '['])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_values_are_hidden_and_others_kept() {
        for line in [
            "  password: hunter2 # the old one",
            "- DB_PASS=hunter2",
            r#"{"user": "a", "apiKey": "hunter2", "port": 1}"#,
            "url: postgres://admin:hunter2@db/shop",
            r#""Default": "Server=db;Pwd=hunter2;Pooling=true""#,
        ] {
            assert!(!redacted("app.yml", line).contains("hunter2"), "{line}");
        }
        for line in [
            "key: name",
            "password: ${DB_PASSWORD}",
            "password: Enter your password",
            "url: http://a/b",
        ] {
            assert_eq!(redacted("app.yml", line), line);
        }
    }
}
