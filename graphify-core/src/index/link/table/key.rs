//! What the table lists things under, and what a file is said to depend on when it reads such a list.

use serde::{Deserialize, Serialize};

use crate::graph::FileId;
use crate::index::facts::DefRef;
use crate::index::symbol::Symbol;

/// What the leading byte of every definition's own space is.
const OWN_TAG: u64 = 0xd5;

/// The space of what only `def` itself has. It spells the definition out, so that its file can be read off it.
pub fn own_space(def: DefRef) -> Symbol {
    Symbol::from_bits(OWN_TAG << 56 | bits_of(def))
}

fn bits_of(def: DefRef) -> u64 {
    u64::from(def.id.0) << 32 | u64::from(def.file.0)
}

#[derive(Clone, Copy)]
pub enum Key {
    /// The members of a space that have a name.
    Members(Symbol, Symbol),
    /// The definitions that are nodes, for matches by name alone.
    ByName(Symbol),
    TypeParameters(DefRef),
    /// What gives members to a variable or a function.
    MemberSources(DefRef),
    /// What an extension extends, where that is in the project.
    Extended(DefRef),
    /// The extensions and partial bodies that give supertypes to the type with this space.
    Reopenings(Symbol),
    /// The types that include or inherit the type with this space.
    Includers(Symbol),
    /// The extensions of every type within some bounds that add a method of this name.
    Blankets(Symbol),
    /// The calls outside tests that call this name with arguments. An id is that of an expression.
    Calls(Symbol),
    /// The wildcard imports that hold in a scope.
    Wildcards(DefRef),
    /// The scope itself, if it has very many wildcards, as an `index.ts` that exports all of a folder does.
    Barrel(DefRef),
    /// The wildcard by which a barrel imports a module.
    BarrelImport(DefRef, DefRef),
    /// The wildcards of a barrel that may bring more than what is written in their source.
    OpenWildcards(DefRef),
    /// The barrels that import a module.
    BarrelsOf(DefRef),
    /// Of the modules that barrels import, those that have this name.
    Exporters(Symbol),
    /// A flag: the space is a namespace's.
    IsNamespace(Symbol),
    /// A flag: something has this name for a wildcard to bring. Most names that are looked for are a library's.
    IsName(Symbol),
    /// No list: the inactive functions with this qualified name.
    Alternatives(Symbol),
    /// No list: whether this import, in this language, names a dependency.
    IsDependency(Symbol, Symbol),
}

/// Something whose change makes its readers work again. Two may share one, which only costs time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Dependency(#[serde(with = "postcard::fixint::le")] u32);

impl Dependency {
    /// A file's facts, and all that the table lists about its definitions.
    pub fn file(file: FileId) -> Self {
        Self(file.0)
    }

    /// The file that it stands for, if it does. Ids do not reach the leading bit.
    pub fn as_file(self) -> Option<FileId> {
        if self.0 >> 31 == 0 {
            Some(FileId(self.0))
        } else {
            None
        }
    }

    fn hashed(bits: u64) -> Self {
        Self(bits as u32 | 1 << 31)
    }

    /// What an index lists its readers under.
    pub fn key(self) -> u64 {
        mix(self.0.into())
    }

    /// A small number that tells most dependencies apart.
    pub fn slot(self) -> u8 {
        (self.0.wrapping_mul(0x9e37_79b1) >> 24) as u8
    }
}

/// A key as the table holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hashed {
    pub bits: u64,
    /// On what is listed.
    pub content: Dependency,
    /// Whether it only matters that anything is listed.
    pub is_flag: bool,
}

impl Hashed {
    /// On how much is listed, which stays the same when definitions move within their files.
    pub fn length(self) -> Dependency {
        Dependency::hashed(self.bits >> 32)
    }
}

impl Key {
    /// A list about one definition counts as a part of its file. Every lookup of a name asks several such lists,
    /// so to depend on each would take far more memory than it spares work.
    #[inline]
    pub fn hashed(self) -> Hashed {
        let shared = |kind, name: Symbol| (kind, name.bits(), 0, None);
        let about = |kind, def: DefRef| (kind, bits_of(def), 0, Some(def.file));
        let (kind, first, second, file): (u64, u64, u64, _) = match self {
            Self::Members(space, name) => {
                let is_own = space.bits() >> 56 == OWN_TAG;
                let file = is_own.then_some(FileId(space.bits() as u32));
                (1, space.bits(), name.bits(), file)
            }
            Self::ByName(name) => shared(2, name),
            Self::TypeParameters(def) => about(3, def),
            Self::MemberSources(def) => about(4, def),
            Self::Extended(def) => about(5, def),
            Self::Reopenings(space) => shared(6, space),
            Self::Includers(space) => shared(7, space),
            Self::Blankets(name) => shared(8, name),
            Self::Calls(name) => shared(9, name),
            Self::Wildcards(scope) => about(10, scope),
            Self::Barrel(scope) => about(11, scope),
            Self::BarrelImport(scope, module) => {
                (12, bits_of(scope), bits_of(module), Some(scope.file))
            }
            Self::OpenWildcards(scope) => about(13, scope),
            Self::BarrelsOf(module) => (14, bits_of(module), 0, None),
            Self::Exporters(name) => shared(15, name),
            Self::IsNamespace(space) => shared(16, space),
            Self::IsName(name) => shared(17, name),
            Self::Alternatives(name) => shared(18, name),
            Self::IsDependency(family, specifier) => (19, family.bits(), specifier.bits(), None),
        };
        let bits = mix(mix(first).wrapping_add(kind) ^ mix(second).rotate_left(32));
        Hashed {
            bits,
            content: file.map_or(Dependency::hashed(bits), Dependency::file),
            is_flag: matches!(self, Self::IsNamespace(_) | Self::IsName(_)),
        }
    }
}

/// Spreads each bit over all. No two inputs give the same output.
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let bits = (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits ^ bits >> 32
}
