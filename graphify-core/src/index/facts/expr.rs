//! Expressions, in the few forms that every language's are reduced to.

use serde::{Deserialize, Serialize};

use super::{DefId, ExprId};
use crate::index::symbol::Symbol;

/// A value or a type, to be worked out once all files are known.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// A name that is not a local variable.
    Name {
        name: Symbol,
        scope: DefId,
    },
    /// `object.name`
    Member {
        object: ExprId,
        name: Symbol,
    },
    /// `object::name`, where the object is a type or a namespace.
    Path {
        object: ExprId,
        name: Symbol,
    },
    Def(DefId),
    /// The outermost namespace.
    Root,
    /// The module around a module.
    Outer(ExprId),
    /// An import specifier, which the language maps to a file.
    Module(Box<str>),
    /// A qualified name in a document.
    Mention(Box<str>),
    /// A value of the named type.
    Instance(ExprId),
    /// The class of a value.
    ClassOf(ExprId),
    /// A value of a type with type arguments.
    Generic {
        base: ExprId,
        arguments: Box<[ExprId]>,
    },
    /// A value of a type that the language provides.
    Builtin {
        name: Symbol,
        arguments: Box<[ExprId]>,
    },
    Call {
        callee: ExprId,
        arguments: Box<[ExprId]>,
    },
    /// A function or a class with the type arguments that a call gives it, as in `parse<Order>(x)`.
    Specialized {
        function: ExprId,
        types: Box<[ExprId]>,
    },
    /// An instance seen as its supertypes.
    Super(ExprId),
    Either(ExprId, ExprId),
    /// The callee in `f.call(x)`: the method `call` if `f` has one, and else `f` itself.
    MethodOrFunction {
        method: ExprId,
        function: ExprId,
    },
    /// The first if it is known, else the second.
    Else(ExprId, ExprId),
    /// A value that a test has shown to be a `ty`, or not to be one.
    Narrowed {
        of: ExprId,
        ty: ExprId,
        is_one: bool,
    },
    /// An argument that is given by name.
    Keyword {
        name: Symbol,
        value: ExprId,
    },
    /// `null`, which says nothing of a type, except that it is no number.
    Null,
    /// An argument or a parameter with `ref` or `out`.
    ByReference(ExprId),
    /// A local variable that is declared `const`.
    Constant(ExprId),
    /// What the callers of a function give for a parameter that has no type.
    Passed {
        function: DefId,
        index: u16,
        name: Symbol,
    },
    /// Something that a container holds.
    Part {
        of: ExprId,
        part: Part,
    },
    /// What `callee` expects at `index` when given `count` arguments, starting with `first`.
    Argument {
        callee: ExprId,
        first: ExprId,
        index: u16,
        count: u16,
        label: Option<Symbol>,
    },
    /// What `this` is in a function of this type, if the type says.
    Receiver(ExprId),
    /// What a function of this type is given at `index`.
    Parameter {
        function: ExprId,
        index: u16,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    /// What a loop yields.
    Item,
    /// What indexing yields.
    Stored,
    Key,
    /// What an optional holds; anything else is itself.
    Unwrapped,
    /// A position in a tuple.
    Nth(u16),
    /// The type that a predicate tests for.
    Tested,
}

impl Expr {
    /// The name that a lookup ends in.
    pub fn name(&self) -> Option<Symbol> {
        match *self {
            Self::Name { name, .. } | Self::Member { name, .. } | Self::Path { name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The name by which an argument is given, or by which a parameter must be.
    pub fn label(&self) -> Option<Symbol> {
        match *self {
            Self::Keyword { name, .. } => Some(name),
            _ => None,
        }
    }

    pub(super) fn stays_within(&self, exprs: u32, defs: u32) -> bool {
        let earlier = |operand: &ExprId| operand.0 < exprs;
        match self {
            Self::Unknown | Self::Null | Self::Root | Self::Module(_) | Self::Mention(_) => true,
            Self::Name { scope: def, .. } | Self::Def(def) | Self::Passed { function: def, .. } => {
                def.0 < defs
            }
            Self::Member {
                object: operand, ..
            }
            | Self::Path {
                object: operand, ..
            }
            | Self::Instance(operand)
            | Self::ClassOf(operand)
            | Self::Outer(operand)
            | Self::ByReference(operand)
            | Self::Constant(operand)
            | Self::Receiver(operand)
            | Self::Super(operand)
            | Self::Part { of: operand, .. }
            | Self::Keyword { value: operand, .. }
            | Self::Parameter {
                function: operand, ..
            } => earlier(operand),
            Self::Either(first, second)
            | Self::Else(first, second)
            | Self::MethodOrFunction {
                method: first,
                function: second,
            }
            | Self::Narrowed {
                of: first,
                ty: second,
                ..
            }
            | Self::Argument {
                callee: second,
                first,
                ..
            } => earlier(first) && earlier(second),
            Self::Builtin { arguments, .. } => arguments.iter().all(earlier),
            Self::Generic {
                base: head,
                arguments,
            }
            | Self::Specialized {
                function: head,
                types: arguments,
            }
            | Self::Call {
                callee: head,
                arguments,
            } => earlier(head) && arguments.iter().all(earlier),
        }
    }
}
