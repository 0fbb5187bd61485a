//! How one file becomes facts.

use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::facts::{Def, DefId, ExprId, Facts};
use super::language::Rules;
use super::languages::FileType;
use super::options::SourceOptions;
use super::paths::name_of;
use super::{conventions, languages, manifest, markdown, script};
use crate::freshness::{Content, Digest};
use crate::graph::{Problem, is_test_path};

/// Larger files are generated, and are listed as skipped.
pub const MAX_SOURCE_BYTES: u64 = 10 << 20;
/// Source whose lines are this long on average was not written by hand.
const MINIFIED_LINE: usize = 500;
/// Minified code has a bracket or a semicolon at least this often.
const BYTES_PER_SIGN: usize = 200;
/// A larger file of long lines is not parsed, whatever is in them.
const MAX_LONG_LINED_BYTES: usize = 1 << 20;
/// A pragma comes within this many bytes, after the licence.
const MAX_PREAMBLE: usize = 2000;

/// A file, the content that was read from it, and what that says.
#[derive(Debug, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: Box<str>,
    pub content: Content,
    pub facts: Facts,
    usual_path: Option<Box<str>>,
    is_test: bool,
}

impl SourceFile {
    /// Reads and parses a file that a scan found as `seen`. The result has the hash of the bytes that were parsed.
    pub fn read(root: &Path, path: &str, seen: &Content, options: &SourceOptions) -> Self {
        let (content, facts) = match seen {
            Content::Link(_) => (seen.clone(), Facts::skipped(Problem::Symlink)),
            Content::Unreadable(cause) => (
                seen.clone(),
                Facts::skipped(Problem::Unreadable(cause.clone())),
            ),
            Content::File(_) if super::secrets::is_secret_file(path) => {
                (seen.clone(), Facts::skipped(Problem::Secret))
            }
            Content::File(_) => match read_within_limit(&root.join(path)) {
                Ok(Some(bytes)) => return Self::from_bytes(path, &bytes, options),
                Ok(None) => (seen.clone(), Facts::skipped(Problem::TooLarge)),
                Err(error) => return Self::read(root, path, &Content::unreadable(&error), options),
            },
        };
        Self {
            path: path.into(),
            content,
            facts,
            usual_path: None,
            is_test: is_test_path(path),
        }
    }

    pub fn from_bytes(path: &str, bytes: &[u8], options: &SourceOptions) -> Self {
        let content = Content::File(Digest::of(bytes));
        let usual_path = match options.mapped(path) {
            Some(extension) => Some(format!("{path}.{extension}").into()),
            None => usual_path(path, bytes),
        };
        let mut facts = parse(usual_path.as_deref().unwrap_or(path), bytes, options);
        if let Some(info) = facts.defs.first_mut().and_then(|file| file.info.as_mut()) {
            info.qualified_name = name_of(path).into();
        }
        Self {
            path: path.into(),
            content,
            facts,
            usual_path,
            is_test: is_test_path(path),
        }
    }

    /// The path with the extension that its language usually has.
    pub fn usual_path(&self) -> &str {
        self.usual_path.as_deref().unwrap_or(&self.path)
    }

    /// Adds the definitions that only `old` has, as bare names, so that what still uses them links again.
    pub fn restore_removed(&mut self, old: Self) {
        // Its facts are no longer those of any bytes.
        let both = format!("{:?} {:?}", self.content, old.content);
        self.content = Content::File(Digest::of(both.as_bytes()));
        if self.facts.defs.is_empty() {
            self.facts = old.facts;
            return;
        }
        let key = |def: &Def, parent: DefId| {
            (
                parent,
                def.name,
                def.info.as_ref().map(|info| info.qualified_name.clone()),
            )
        };
        let defs = &mut self.facts.defs;
        let mut known: FxHashMap<_, _> = defs
            .iter()
            .zip(0..)
            .skip(1)
            .map(|(def, index)| (key(def, def.parent), DefId(index)))
            .collect();
        let mut places = vec![DefId::FILE];
        for def in old.facts.defs.into_iter().skip(1) {
            let parent = places[def.parent.0 as usize];
            places.push(*known.entry(key(&def, parent)).or_insert_with(|| {
                let operands = vec![ExprId::UNKNOWN; def.operands.len()];
                defs.push(Def {
                    parent,
                    value: ExprId::UNKNOWN,
                    operands,
                    ..def
                });
                DefId(defs.len() as u32 - 1)
            }));
        }
    }

    pub fn rules(&self) -> &'static Rules {
        languages::of(self.usual_path()).map_or(&markdown::RULES, FileType::rules)
    }

    pub fn is_test(&self) -> bool {
        self.is_test
    }
}

/// `None` if that is `path` itself.
fn usual_path(path: &str, bytes: &[u8]) -> Option<Box<str>> {
    if script::goes_by_content(path) {
        let extension = script::extension(bytes)?;
        languages::with_extension(extension)?;
        return Some(format!("{path}.{extension}").into());
    }
    let (stem, extension) = path.rsplit_once('.')?;
    let usual = match &*extension.to_ascii_lowercase() {
        // On Unix a capital C is C++, whose grammar also reads C.
        _ if extension == "C" && cfg!(feature = "lang-cpp") => "cpp".into(),
        "h" if cfg!(feature = "lang-objc") && is_objective_c(bytes) => "h.m".into(),
        // TypeScript's grammar reads most of Flow's annotations.
        "js" | "jsx" if is_flow(bytes) => "tsx".into(),
        lowered => lowered.to_owned(),
    };
    (usual != extension).then(|| format!("{stem}.{usual}").into())
}

fn is_flow(source: &[u8]) -> bool {
    let preamble = &source[..source.len().min(MAX_PREAMBLE)];
    memchr::memmem::find(preamble, b" @flow").is_some()
}

fn is_objective_c(header: &[u8]) -> bool {
    let marks = ["@interface ", "@protocol ", "#import "];
    marks.iter().any(|mark| {
        let mut starts = memchr::memmem::find_iter(header, mark);
        starts.any(|start| start == 0 || matches!(header[start - 1], b'\n' | b'\r'))
    })
}

fn read_within_limit(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_SOURCE_BYTES) as usize + 1);
    file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_SOURCE_BYTES).then_some(bytes))
}

/// Long lines of data, such as an embedded image, do not count: the code beside them is worth reading.
fn is_minified(path: &str, text: &str) -> bool {
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    let has_long_lines =
        text.len() > 10 * MINIFIED_LINE && text.len() > (count(b'\n') + 1) * MINIFIED_LINE;
    name_of(path).to_ascii_lowercase().contains(".min.")
        || has_long_lines
            && (text.len() > MAX_LONG_LINED_BYTES
                || (count(b'(') + count(b';')) * BYTES_PER_SIGN > text.len())
}

fn parse(path: &str, bytes: &[u8], options: &SourceOptions) -> Facts {
    let (text, is_malformed) = options.decode(path, bytes);
    if text.contains('\0') {
        return Facts::skipped(Problem::Binary);
    }
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    };
    let mut facts = match (languages::of(path), manifest::ecosystem_of(path)) {
        // The long lines of a notebook are its outputs.
        (Some(_), _) if !path.ends_with(".ipynb") && is_minified(path, &text) => {
            Facts::skipped(Problem::Minified)
        }
        (Some(file_type), _) => file_type.read(path, &text),
        (None, Some(ecosystem)) => manifest::read(ecosystem, path, &text),
        (None, None) if markdown::is_document(path) => markdown::read(path, &text),
        // A script that has lost its `#!` line since the scan.
        (None, None) => Facts::default(),
    };
    if let Some(manifest) = &facts.manifest {
        let packages = manifest.dependencies.iter().map(|(name, _)| name.as_str());
        facts.claims.switches = conventions::switches(packages);
    }
    // A wrong encoding is the likelier cause of a syntax error, and the one that the user can mend.
    if is_malformed && matches!(facts.problem, None | Some(Problem::SyntaxError(_))) {
        facts.problem = Some(Problem::NotUtf8);
    }
    facts
}
