//! Obsidian's "Excluded files". As there, they can be linked to and opened, but are not searched,
//! listed or graphed.

use std::fs;
use std::path::Path;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::text;

#[derive(Default)]
pub(super) struct Exclusions {
    /// The settings that the rest was made from.
    settings: Vec<u8>,
    /// Folded starts of paths.
    prefixes: Vec<String>,
    patterns: Vec<Regex>,
}

impl Exclusions {
    /// Reads the settings again, and tells whether they now exclude something else.
    pub fn refresh(&mut self, root: &Path) -> bool {
        let settings = fs::read(root.join(".obsidian/app.json")).unwrap_or_default();
        if settings == self.settings {
            return false;
        }
        let parsed: Value = serde_json::from_slice(&settings).unwrap_or_default();
        let filters = parsed["userIgnoreFilters"].as_array().into_iter().flatten();
        let mut new = Self {
            settings,
            ..Self::default()
        };
        for filter in filters.filter_map(Value::as_str).map(str::trim) {
            match filter
                .strip_prefix('/')
                .and_then(|rest| rest.strip_suffix('/'))
            {
                _ if filter.is_empty() || filter == "//" => {}
                Some(pattern) => {
                    let pattern = RegexBuilder::new(pattern).case_insensitive(true).build();
                    new.patterns.extend(pattern);
                }
                None => new.prefixes.push(text::fold(filter)),
            }
        }
        let differs = !self.is_empty() || !new.is_empty();
        *self = new;
        differs
    }

    fn is_empty(&self) -> bool {
        self.prefixes.is_empty() && self.patterns.is_empty()
    }

    pub fn cover(&self, file: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let folded = text::fold(file);
        self.prefixes
            .iter()
            .any(|prefix| folded.starts_with(prefix))
            || self.patterns.iter().any(|pattern| pattern.is_match(file))
    }
}
