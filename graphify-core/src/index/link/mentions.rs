//! Finds the definition that a document names in a code span.

use std::rc::Rc;

use super::Resolver;
use super::value::{DefRef, Named, Value};
use crate::index::symbol::Symbol;

/// A name with more definitions than this is looked for only in the type that the mention names.
const MAX_NAMESAKES: usize = 256;

impl Resolver<'_> {
    /// The one definition outside tests that a document can mean by a name such as `Class.method`.
    pub fn mentioned(&self, mention: &str) -> Value {
        let (qualifier, name) = mention.rsplit_once('.').unwrap_or(("", mention));
        let qualifier = qualifier.rsplit('.').next().unwrap_or_default();
        let fits = |def: &&DefRef| {
            let file = &self.table.files[def.file.0 as usize];
            let info = self
                .def(**def)
                .info
                .as_deref()
                .filter(|info| !info.is_test && info.kind.is_code());
            info.is_some_and(|info| match info.qualified_name.rsplit('.').nth(1) {
                Some(owner) => {
                    owner == qualifier
                        || qualifier.is_empty() && name.contains(|c: char| !c.is_lowercase())
                }
                None => {
                    qualifier.is_empty()
                        || file
                            .path
                            .split(['/', '.'])
                            .any(|segment| segment == qualifier)
                }
            }) && !file.is_test()
        };
        let table = self.table;
        let symbol = Symbol::of(name);
        let namesakes = table.by_name(symbol);
        let owners = table.by_name(Symbol::of(qualifier));
        let candidates = match (namesakes.len(), owners) {
            (..=MAX_NAMESAKES, _) => namesakes,
            (_, &[owner]) => table.members(table.space(owner), symbol),
            _ => &[],
        };
        let mut meant = candidates.iter().filter(fits);
        match (meant.next(), meant.next()) {
            (Some(&only), None) => Value::Named(Rc::new(Named::new([only], true))),
            _ => Value::Unknown,
        }
    }
}
