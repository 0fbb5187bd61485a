//! Splits a question into names, topics, and the cues that say which query it asks for.

use super::evidence::is_compound;
use super::glossary::UNSPACED_FILLER;
use crate::words::{is_filler, is_unspaced};

/// What a word says about the query that is asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cue {
    Unused,
    Cycles,
    Impact,
    Path,
    Subtypes,
    Supertypes,
    Imports,
    Callees,
    Callers,
    /// Callers or callees, by where the verb stands.
    Calls,
    /// Who makes an instance of a type.
    Makes,
    /// Who reads or writes a field or a table.
    Accesses,
    Members,
    Overview,
    /// Part of how such a question is put, and no topic.
    Framing,
}

/// Earlier cues are tried first.
pub const CUES: [(Cue, &str); 15] = [
    (Cue::Unused, "unused dead unreferenced 未使用 死代码 无用"),
    (Cue::Cycles, "cycle cycles circular cyclic 循环"),
    (
        Cue::Impact,
        "break breaks impact affect affects affected blast dependents cover covers covering 影响",
    ),
    (
        Cue::Path,
        "path chain reach reaches lead leads connected connects between 调用链 路径 到达",
    ),
    (
        Cue::Subtypes,
        "subclass subclasses subtypes implementations implementors implement implements extend extends \
         inherit inherits derive derives derived override overrides 子类 继承 实现",
    ),
    (
        Cue::Supertypes,
        "superclass superclasses supertypes base bases parent parents ancestors 父类 基类",
    ),
    (Cue::Imports, "import imports imported importers 导入"),
    (Cue::Callees, "callees dependencies"),
    (
        Cue::Callers,
        "caller callers usage usages references referenced users mentions 调用者 调用方",
    ),
    (
        Cue::Calls,
        "call calls called invoke invokes invoked use uses used depend depends 调用 使用 依赖",
    ),
    (
        Cue::Makes,
        "raise raises raised throw throws thrown instantiates instantiated constructs constructed 抛出",
    ),
    (
        Cue::Accesses,
        "reads writes sets assigns renders includes listens publishes emits enqueues",
    ),
    (Cue::Members, "methods members outline 成员"),
    (
        Cue::Overview,
        "architecture overview structure god hubs entry entrypoints 架构 入口 概览",
    ),
    (
        Cue::Framing,
        "change changes changed changing modify modified rename renamed remove removed radius direct \
         directly list site sites shortest function functions method class classes type types struct \
         interface trait variable symbol file files module make makes made tests nodes point points project \
         codebase table field component template event source 修改 改动 函数 方法 会 类 项目",
    ),
];

/// A word of a question.
pub struct Word {
    pub text: String,
    pub cue: Option<Cue>,
    /// Whether it is neither a cue nor filler.
    pub is_topic: bool,
    /// Written as only code is: quoted, dotted, or with an underscore or an inner capital.
    pub is_code: bool,
}

impl Word {
    pub fn is_among(&self, words: &[&str]) -> bool {
        words
            .iter()
            .any(|word| word.eq_ignore_ascii_case(&self.text))
    }
}

pub fn has(words: &[Word], among: &[&str]) -> bool {
    words.iter().any(|word| word.is_among(among))
}

pub fn words_of(question: &str) -> Vec<Word> {
    let spaced = with_spaces(question);
    let is_separator = |letter: char| letter.is_whitespace() || ",;?？，。、！".contains(letter);
    let tokens = spaced.split(is_separator).filter(|token| !token.is_empty());
    let words = tokens
        .enumerate()
        .map(|(position, token)| word(token, position == 0));
    words.filter(|word| !word.text.is_empty()).collect()
}

/// Puts spaces around the Chinese cues and filler, and between Chinese and other text.
fn with_spaces(question: &str) -> String {
    let cues = CUES.iter().flat_map(|(_, words)| words.split_whitespace());
    let known = cues.chain(UNSPACED_FILLER.split_whitespace());
    let mut spaced = String::new();
    let mut rest = question;
    while let Some(letter) = rest.chars().next() {
        if is_unspaced(letter)
            && let Some(word) = known
                .clone()
                .filter(|word| rest.starts_with(word))
                .max_by_key(|word| word.len())
        {
            spaced.extend([" ", word, " "]);
            rest = &rest[word.len()..];
            continue;
        }
        if spaced.ends_with(is_unspaced) != is_unspaced(letter) {
            spaced.push(' ');
        }
        spaced.push(letter);
        rest = &rest[letter.len_utf8()..];
    }
    spaced
}

fn word(token: &str, is_first: bool) -> Word {
    let mut token = token.to_owned();
    // Go writes a method as `(*Type).Name`.
    if token.contains(").") {
        token = token.replace(['(', '*', ')'], "");
    }
    let text =
        token.trim_matches(|letter: char| !letter.is_alphanumeric() && !"_$#".contains(letter));
    let text = text.strip_suffix("'s").unwrap_or(text);
    let is_code = token.contains(['`', '"'])
        || token.contains("()")
        || text.contains(['.', ':', '/', '$'])
        || is_compound(text);
    // A capital inside a sentence marks a name, as in "who uses Path".
    let plain = if is_first {
        text.to_lowercase()
    } else {
        text.to_owned()
    };
    let is_listed = |words: &str| words.split_whitespace().any(|listed| listed == plain);
    let cue = CUES
        .iter()
        .find(|(_, words)| !is_code && is_listed(words))
        .map(|&(cue, _)| cue);
    let is_filler = is_filler(text) || is_listed(UNSPACED_FILLER);
    Word {
        text: text.into(),
        cue,
        is_topic: is_code || cue.is_none() && !is_filler,
        is_code,
    }
}
