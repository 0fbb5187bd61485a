//! The language of a vault's folders, headings and messages.

use serde::{Deserialize, Serialize};

/// The language of a vault's layout. Notes may be in any language under either.
///
/// ```
/// use knowledge_core::{Category, Language};
///
/// assert_eq!(Category::Thing.name_in(Language::English), "thing");
/// assert_eq!(Category::Thing.name_in(Language::Chinese), "事物");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// `资料/` and `wiki/事物/`.
    #[default]
    #[serde(rename = "zh", alias = "zh-CN", alias = "chinese")]
    Chinese,
    /// `raw/` and `wiki/thing/`.
    #[serde(rename = "en", alias = "en-US", alias = "english")]
    English,
}

impl Language {
    pub(crate) const ALL: [Self; 2] = [Self::Chinese, Self::English];

    /// The one of two wordings that is in this language.
    pub fn pick<T>(self, chinese: T, english: T) -> T {
        match self {
            Self::Chinese => chinese,
            Self::English => english,
        }
    }
}
