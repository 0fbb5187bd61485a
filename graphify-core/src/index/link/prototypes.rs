//! Pairs a function's declaration, which has its documentation, with its definition.

use super::edges::Linker;
use super::table::own_space;
use super::value::{DefRef, Named};

impl Linker<'_, '_> {
    /// The definition that takes the place of `this`, if that is a prototype and the project defines it.
    pub fn definition_of(&mut self, this: DefRef) -> Option<DefRef> {
        let table = self.table;
        let def = Some(self.table.def(this)).filter(|def| def.is_prototype)?;
        let parent = table.parent(this);
        let namesakes = [own_space(parent), table.space(parent)]
            .map(|space| table.members_near(space, def.name, this.file));
        let is_definition =
            |other: &DefRef| table.def(*other).kind == def.kind && !table.def(*other).is_prototype;
        let mut defined = Named::new(
            namesakes
                .into_iter()
                .flatten()
                .copied()
                .filter(is_definition),
            false,
        );
        defined
            .defs
            .sort_by_cached_key(|other| table.layout.distance(this.file, other.file));
        (!defined.defs.is_empty())
            .then(|| self.resolver.overloads(this.file, &defined, &def.operands)[0])
    }
}
