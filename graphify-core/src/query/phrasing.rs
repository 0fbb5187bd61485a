//! Splits a question into names, topics, and the cues that say which query it asks for.

use super::vocabulary::UNSPACED_FILLER;
use crate::words::{is_filler, is_unspaced};

/// Words of one question that are tried as names. A miss looks at every node.
pub const MAX_LOOKUPS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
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
    Members,
    Overview,
    /// Part of how such a question is put, and no topic.
    Framing,
}

/// Earlier cues are tried first.
pub const CUES: [(Cue, &str); 12] = [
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
        "caller callers usage usages references referenced users 调用者 调用方",
    ),
    (
        Cue::Calls,
        "call calls called invoke invokes invoked use uses used depend depends 调用 使用 依赖",
    ),
    (
        Cue::Makes,
        "raise raises raised throw throws thrown instantiates instantiated constructs constructed 抛出",
    ),
    (Cue::Members, "methods members 成员"),
    (
        Cue::Overview,
        "architecture overview god hubs entry entrypoints 架构 入口",
    ),
    (
        Cue::Framing,
        "change changes changed changing modify modified rename renamed remove removed radius direct \
         directly list site sites shortest function functions method class classes type types struct \
         interface trait variable symbol file files module make makes made tests nodes point points project codebase \
         修改 改动 函数 方法 会 类 项目",
    ),
];

fn cue_of(word: &str) -> Option<Cue> {
    CUES.iter()
        .find(|(_, words)| words.split_whitespace().any(|cue| cue == word))
        .map(|&(cue, _)| cue)
}

pub struct Word {
    pub text: String,
    pub cue: Option<Cue>,
    pub is_topic: bool,
    /// Written as only code is: quoted, dotted, or with an underscore or an inner capital.
    pub is_code: bool,
}

pub fn words_of(question: &str) -> Vec<Word> {
    let mut spaced = String::new();
    let unspaced = || {
        CUES.iter()
            .flat_map(|(_, words)| words.split_whitespace())
            .chain(UNSPACED_FILLER.split_whitespace())
    };
    let mut rest = question;
    while let Some(letter) = rest.chars().next() {
        let known = is_unspaced(letter).then(|| {
            unspaced()
                .filter(|word| rest.starts_with(word))
                .max_by_key(|word| word.len())
        });
        let taken = known.flatten().unwrap_or(&rest[..letter.len_utf8()]);
        let is_border =
            known.flatten().is_some() || spaced.ends_with(is_unspaced) != is_unspaced(letter);
        spaced.extend([
            if is_border { " " } else { "" },
            taken,
            if known.flatten().is_some() { " " } else { "" },
        ]);
        rest = &rest[taken.len()..];
    }
    let tokens =
        spaced.split(|letter: char| letter.is_whitespace() || ",;?？，。、！".contains(letter));
    let word = |(position, token): (usize, &str)| {
        // Go writes a method as `(*Type).Name`.
        let token = &if token.contains(").") {
            token.replace(['(', '*', ')'], "")
        } else {
            token.to_owned()
        };
        let text =
            token.trim_matches(|letter: char| !letter.is_alphanumeric() && !"_$#".contains(letter));
        let text = text.strip_suffix("'s").unwrap_or(text);
        let is_code = token.contains(['`', '"'])
            || token.contains("()")
            || text.contains(['_', '.', ':', '/', '$'])
            || text.contains(char::is_lowercase) && text.chars().skip(1).any(char::is_uppercase);
        // A capital inside a sentence marks a name, as in "who uses Path".
        let plain = if position == 0 {
            text.to_lowercase()
        } else {
            text.to_owned()
        };
        let cue = cue_of(&plain).filter(|_| !is_code);
        let is_filler = is_filler(text)
            || UNSPACED_FILLER
                .split_whitespace()
                .any(|filler| filler == text);
        Word {
            text: text.into(),
            cue,
            is_topic: is_code || cue.is_none() && !is_filler,
            is_code,
        }
    };
    tokens
        .filter(|token| !token.is_empty())
        .enumerate()
        .map(word)
        .filter(|word| !word.text.is_empty())
        .collect()
}
