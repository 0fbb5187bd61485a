//! What an expression turns out to be.

use std::rc::Rc;

use smallvec::SmallVec;

pub use crate::index::facts::DefRef;
use crate::index::symbol::Symbol;

const MAX_ALTERNATIVES: usize = 6;

/// How a name is used, which decides between definitions that share it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Value,
    Call,
    Type,
    Any,
}

/// What type parameters stand for.
pub type Bindings = Vec<(DefRef, Value)>;

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// Definitions, as a name denotes them.
    Named(Rc<Named>),
    Namespace(Symbol),
    /// A name from outside the project. Its owner is anonymous if nothing imported it.
    External {
        name: Symbol,
        owner: Symbol,
    },
    /// A type itself, given by one of its instances.
    Class(Rc<Value>),
    Instance {
        def: DefRef,
        arguments: Rc<[Value]>,
    },
    /// An instance of a type from outside the project.
    Builtin {
        name: Symbol,
        arguments: Rc<[Value]>,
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

#[derive(Debug, Clone)]
pub struct Named {
    /// The best first; the others are overloads or rivals.
    pub defs: SmallVec<[DefRef; 2]>,
    pub bindings: Bindings,
    /// Whether it was found through the type of a receiver.
    pub is_inferred: bool,
    /// Whether the name has more definitions than were looked at.
    pub is_partial: bool,
}

impl Named {
    pub fn new(defs: impl IntoIterator<Item = DefRef>, is_inferred: bool) -> Self {
        Self {
            defs: defs.into_iter().collect(),
            bindings: Vec::new(),
            is_inferred,
            is_partial: false,
        }
    }
}

impl Value {
    pub fn named(def: DefRef) -> Self {
        Self::Named(Rc::new(Named::new([def], false)))
    }

    pub fn instance(def: DefRef) -> Self {
        Self::Instance {
            def,
            arguments: Rc::default(),
        }
    }

    pub fn holding(name: Symbol, arguments: impl Into<Rc<[Self]>>) -> Self {
        Self::Builtin {
            name,
            arguments: arguments.into(),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn known(self) -> Option<Self> {
        self.is_known().then_some(self)
    }

    /// The alternatives of a union, or the value alone.
    pub fn alternatives(&self) -> &[Self] {
        if let Self::Union(alternatives) = self {
            alternatives
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut kept: SmallVec<[Self; 2]> = SmallVec::new();
        for value in values {
            for alternative in value
                .alternatives()
                .iter()
                .filter(|alternative| alternative.is_known())
            {
                let room = kept.len() < MAX_ALTERNATIVES;
                match kept.iter_mut().find(|known| known.is_like(alternative)) {
                    Some(known) if !known.arguments().iter().any(Self::is_known) => {
                        *known = alternative.clone()
                    }
                    None if room => kept.push(alternative.clone()),
                    _ => {}
                }
            }
        }
        if kept.len() > 1 {
            Self::Union(kept.into_iter().collect())
        } else {
            kept.pop().unwrap_or_default()
        }
    }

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
