//! What a project must say about its files, because the files do not say it themselves.

use std::borrow::Cow;
use std::collections::BTreeMap;

use encoding_rs::{Encoding, UTF_8};

use super::languages;
use crate::Error;
use crate::freshness::Digest;

/// Languages whose names are none of their extensions.
const LANGUAGE_NAMES: [(&str, &str); 12] = [
    ("csharp", "cs"),
    ("javascript", "js"),
    ("kotlin", "kt"),
    ("notebook", "ipynb"),
    ("objc", "m"),
    ("protobuf", "proto"),
    ("python", "py"),
    ("ruby", "rb"),
    ("rust", "rs"),
    ("shell", "sh"),
    ("terraform", "tf"),
    ("typescript", "ts"),
];

/// Names that Python and Windows use, and the Encoding Standard does not.
const ENCODING_NAMES: [(&str, &str); 5] = [
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("latin-1", "latin1"),
];

/// How to read a project's files: in which encoding, and which further extensions as which language.
///
/// ```
/// # #[cfg(feature = "lang-python")] {
/// use graphify_core::{Project, SourceOptions};
///
/// # let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("form.cgi"), b"def caf\xe9(): ...\n")?;
/// let options = SourceOptions::default()
///     .with_encoding("latin1")?
///     .with_extension("cgi", "python")?;
/// let project = Project::open(folder.path())?.with_sources(options);
/// assert_eq!(project.graph()?.named("café").count(), 1);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SourceOptions {
    encoding: Option<&'static Encoding>,
    /// Endings in lower case with their dot, each with the usual extension of its language.
    endings: BTreeMap<String, &'static str>,
}

impl SourceOptions {
    /// Names the encoding of the files that are not UTF-8, such as `gbk`, `shift_jis` or `windows-1251`.
    pub fn with_encoding(mut self, label: &str) -> Result<Self, Error> {
        let encoding = encoding_named(label).ok_or_else(|| Error::UnknownEncoding(label.into()))?;
        self.encoding = Some(encoding);
        Ok(self)
    }

    /// Reads the files with this extension as `language`, given by its name or by one of its own extensions.
    pub fn with_extension(mut self, extension: &str, language: &str) -> Result<Self, Error> {
        let name = language.trim_start_matches('.').to_ascii_lowercase();
        let named = LANGUAGE_NAMES.iter().find(|(own, _)| *own == name);
        let wanted = named.map_or(&*name, |(_, usual)| usual);
        let (usual, _) = languages::extensions()
            .find(|(own, _)| *own == wanted)
            .ok_or_else(|| Error::UnknownLanguage(language.into()))?;
        let extension = extension.trim_start_matches(['*', '.']);
        let ending = format!(".{}", extension.to_ascii_lowercase());
        self.endings.insert(ending, usual);
        Ok(self)
    }

    /// The usual extension of the language that `path` is mapped to. The longest ending decides.
    pub(crate) fn mapped(&self, path: &str) -> Option<&'static str> {
        let has_ending = |ending: &str| {
            let start = path.len().saturating_sub(ending.len());
            path.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
        };
        let fitting = self.endings.iter().filter(|(ending, _)| has_ending(ending));
        let (_, usual) = fitting.max_by_key(|(ending, _)| ending.len())?;
        Some(usual)
    }

    /// The text of a file, and whether some of its bytes had to be replaced.
    pub(crate) fn decode<'b>(&self, path: &str, bytes: &'b [u8]) -> (Cow<'b, str>, bool) {
        let (text, _, is_malformed) = UTF_8.decode(bytes);
        if is_malformed && let Some(encoding) = declared_encoding(path, &text).or(self.encoding) {
            let (text, _, is_malformed) = encoding.decode(bytes);
            return (text, is_malformed);
        }
        (text, is_malformed)
    }

    /// What to add to the indexer's version, since other options make another graph.
    pub(crate) fn version_suffix(&self) -> String {
        if *self == Self::default() {
            return String::new();
        }
        let digest = Digest::of(format!("{self:?}").as_bytes()).to_string();
        format!("-{}", &digest[..8])
    }
}

fn encoding_named(label: &str) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase().replace('_', "-");
    let known = ENCODING_NAMES.iter().find(|(name, _)| *name == label);
    let label = known.map_or(&*label, |(_, standard)| standard);
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// What `# -*- coding: gbk -*-` names, on one of the first two lines of Python or Ruby.
fn declared_encoding(path: &str, text: &str) -> Option<&'static Encoding> {
    let (_, extension) = path.rsplit_once('.')?;
    if !matches!(extension, "py" | "pyi" | "pyw" | "rb") {
        return None;
    }
    let mut lines = text.lines().take(2);
    lines.find_map(|line| {
        let comment = line.trim_start().strip_prefix('#')?;
        let (_, rest) = comment.split_once("coding")?;
        let rest = rest.strip_prefix([':', '='])?.trim_start();
        let is_end = |letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter);
        encoding_named(rest.split(is_end).next()?)
    })
}
