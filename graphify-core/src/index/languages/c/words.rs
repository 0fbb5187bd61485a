//! Tells macros from other words by their spelling.

use crate::index::languages::tokens::is_word;

pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_macro(word: &str) -> bool {
    word.len() > 2 && (word.starts_with("__") || is_in_capitals(word))
}

pub fn is_in_capitals(word: &str) -> bool {
    word.bytes().all(|b| is_word(b) && !b.is_ascii_lowercase())
}

/// Whether the first part of a name is in capitals, as in `DECLARE_bool`.
pub fn starts_as_macro(word: &str) -> bool {
    word.split('_')
        .find(|part| !part.is_empty())
        .is_some_and(is_macro)
}

/// Whether a macro is named for the `static` that it stands for, as `MEM_STATIC` is.
pub fn means_static(word: &str) -> bool {
    word.ends_with("STATIC") || word.ends_with("STATIC_INLINE")
}

/// Whether `text` is one name, and not a macro's.
pub fn is_plain_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.bytes().all(is_word) && !is_macro(text)
}
