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
            let file = &self.table.layout.files[def.file as usize];
            let card = self
                .def(**def)
                .card
                .as_deref()
                .filter(|card| !card.is_test && card.kind.is_code());
            card.is_some_and(|card| match card.qualified_name.rsplit('.').nth(1) {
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
        let (table, symbol) = (self.table, Symbol::of(name));
        let (namesakes, owners) = (table.by_name(symbol), table.by_name(Symbol::of(qualifier)));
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
