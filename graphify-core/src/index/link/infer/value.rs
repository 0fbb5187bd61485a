//! What an expression turns out to be.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::index::facts::DefRef;
use crate::index::link::limits::Limit;
use crate::index::symbol::Symbol;

/// What type parameters stand for.
pub type Bindings = Vec<(DefRef, Value)>;

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// Definitions, as a name denotes them.
    Named(Rc<Candidates>),
    Namespace(Symbol),
    /// A name from outside the project. Its owner is anonymous if nothing imported it.
    External {
        name: Symbol,
        owner: Symbol,
        origin: Origin,
    },
    /// A type itself, given by one of its instances.
    Class(Rc<Value>),
    /// An instance of one of the project's types, with its type arguments.
    Instance {
        def: DefRef,
        arguments: Rc<[Value]>,
    },
    /// An instance of a type from outside the project.
    Builtin {
        name: Symbol,
        arguments: Rc<[Value]>,
        origin: Origin,
    },
    /// An instance, without the members of its own type.
    Super(Rc<Value>),
    /// A library's method on a receiver.
    Method {
        receiver: Rc<Value>,
        name: Symbol,
    },
    /// A function that a library calls with this item.
    Callback(Rc<Value>),
    Union(Rc<[Value]>),
}

/// Where something that the project does not define comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    /// The standard library, or a dependency that a manifest declares.
    Dependency,
    /// Any other import. It may be of the project's own code, by a route that is not followed.
    Missing,
    /// No import at all.
    Global,
}

/// How a definition was found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Found {
    /// Through scopes, imports and the names of types.
    ByName,
    /// Through the type of a receiver.
    ByType,
}

/// The definitions that a name may mean: overloads, or namesakes in several files. Never empty.
#[derive(Debug, Clone)]
pub struct Candidates {
    /// The best first.
    defs: SmallVec<[DefRef; 2]>,
    pub bindings: Bindings,
    pub found: Found,
    /// Whether the name has more definitions than were looked at.
    pub is_partial: bool,
}

impl Candidates {
    pub fn one(def: DefRef, found: Found) -> Self {
        Self {
            defs: smallvec![def],
            bindings: Vec::new(),
            found,
            is_partial: false,
        }
    }

    /// `None` if there are no `defs`.
    pub fn of(defs: impl IntoIterator<Item = DefRef>, found: Found) -> Option<Self> {
        let mut defs = defs.into_iter();
        let mut candidates = Self::one(defs.next()?, found);
        candidates.defs.extend(defs);
        Some(candidates)
    }

    pub fn best(&self) -> DefRef {
        self.defs[0]
    }

    pub fn all(&self) -> &[DefRef] {
        &self.defs
    }

    pub fn push(&mut self, def: DefRef) {
        self.defs.push(def);
    }

    /// Adds the definitions of `other`, after its own.
    pub fn append(&mut self, other: &Self) {
        self.defs.extend_from_slice(&other.defs);
        self.bindings.extend_from_slice(&other.bindings);
    }

    /// Orders the definitions by a key, least first.
    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(&DefRef) -> K) {
        self.defs.sort_by_cached_key(key);
    }
}

impl From<Candidates> for Value {
    fn from(candidates: Candidates) -> Self {
        Self::Named(Rc::new(candidates))
    }
}

impl Value {
    pub fn named(def: DefRef) -> Self {
        Candidates::one(def, Found::ByName).into()
    }

    pub fn instance(def: DefRef) -> Self {
        Self::Instance {
            def,
            arguments: Rc::default(),
        }
    }

    pub fn builtin(name: Symbol, arguments: impl Into<Rc<[Self]>>) -> Self {
        Self::Builtin {
            name,
            arguments: arguments.into(),
            origin: Origin::Dependency,
        }
    }

    /// A value that may be any of `values`. Unknown ones are left out.
    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: SmallVec<[Self; 2]> = SmallVec::new();
        for value in values {
            for alternative in value.alternatives() {
                if !alternative.is_known() {
                    continue;
                }
                if let Some(earlier) = kept.iter_mut().find(|kept| kept.is_like(alternative)) {
                    // Of two values of one type, the one with type arguments says more.
                    if !earlier.arguments().iter().any(Self::is_known) {
                        *earlier = alternative.clone();
                    }
                } else if Limit::Alternatives.allows(kept.len() + 1) {
                    kept.push(alternative.clone());
                }
            }
        }
        if kept.len() > 1 {
            Self::Union(kept.into_iter().collect())
        } else {
            kept.pop().unwrap_or_default()
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self, Self::Builtin { .. })
    }

    /// `None` in place of an unknown value.
    pub fn known(self) -> Option<Self> {
        if self.is_known() { Some(self) } else { None }
    }

    /// The best of the definitions that the value names, if it names any.
    pub fn best(&self) -> Option<DefRef> {
        match self {
            Self::Named(candidates) => Some(candidates.best()),
            _ => None,
        }
    }

    /// The project's type that the value is an instance of.
    pub fn instance_def(&self) -> Option<DefRef> {
        match *self {
            Self::Instance { def, .. } => Some(def),
            _ => None,
        }
    }

    pub fn origin(&self) -> Option<Origin> {
        match *self {
            Self::External { origin, .. } | Self::Builtin { origin, .. } => Some(origin),
            _ => None,
        }
    }

    /// The same value, known to come from `origin` if it is from outside the project.
    pub fn with_origin(mut self, origin: Origin) -> Self {
        if let Self::External { origin: own, .. } | Self::Builtin { origin: own, .. } = &mut self {
            *own = origin;
        }
        self
    }

    /// The alternatives of a union, or the value alone.
    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Union(alternatives) => alternatives,
            _ => std::slice::from_ref(self),
        }
    }

    /// The type arguments of an instance.
    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Instance { arguments, .. } | Self::Builtin { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub fn argument(&self, position: usize) -> Self {
        self.arguments().get(position).cloned().unwrap_or_default()
    }

    /// Whether both are of one type or name one thing, type arguments aside.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Instance { def: a, .. }, Self::Instance { def: b, .. }) => a == b,
            (Self::Builtin { name: a, .. }, Self::Builtin { name: b, .. }) => a == b,
            (Self::Named(a), Self::Named(b)) => a.defs == b.defs,
            (Self::Class(a), Self::Class(b)) => a.is_like(b),
            _ => false,
        }
    }
}
