//! What one file says, in terms that no longer depend on its language or on any other file.
//!
//! Local variables are already gone: a use of one is the expression that it was given.

mod claims;
mod expr;
mod manifest;

use std::ops::Range;

pub use claims::{
    Claim, Claims, Constant, Evidence, Key, Piece, Router, Space, Stated, Step, Switches, Target,
    Text, Wrapper, WrittenClaim,
};
pub use expr::{Expr, Part};
pub use manifest::{Ecosystem, Manifest};
use serde::{Deserialize, Serialize};

use super::symbol::Symbol;
use crate::graph::{FileId, Kind, Lines, Problem};

/// Everything that the linker needs of a file. It follows from the file's path and bytes alone.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The file itself comes first, and a parent comes before its children. Empty if the file was skipped.
    pub defs: Vec<Def>,
    /// An expression comes after its operands.
    pub exprs: Vec<Expr>,
    pub references: Vec<Reference>,
    pub dropped_calls: Vec<DroppedCall>,
    /// The outside package that each import would name, if it is not in the project. Sorted.
    pub packages: Vec<(ExprId, Box<str>)>,
    /// A module whose members the file can name without importing them.
    pub prelude: Option<ExprId>,
    pub manifest: Option<Box<Manifest>>,
    pub problem: Option<Problem>,
    /// Whether a build constraint leaves the file out of an ordinary build.
    pub is_conditional: bool,
    pub inactive: Vec<Inactive>,
    /// The lines that a preprocessor leaves out of an ordinary build. Sorted, and apart.
    pub inactive_lines: Vec<Range<u32>>,
    pub claims: Claims,
}

/// What an ordinary build leaves out of a file. An active definition of the same name wins.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Inactive {
    Defs(Range<u32>),
    /// These definitions, if the macro that they are given to is one that excludes.
    Within(Range<u32>, Symbol),
    /// Whatever is given to this macro.
    Macro(Symbol),
}

/// From where a module's member can be named.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Visibility {
    Everywhere,
    /// It is not exported, or is a method that takes no receiver but `self`.
    Internal,
    /// It is exported, but is no name in the module itself.
    ExportOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DefId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ExprId(pub u32);

impl DefId {
    pub const FILE: Self = Self(0);
}

impl ExprId {
    pub const UNKNOWN: Self = Self(0);
}

/// A definition in some file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DefRef {
    pub file: FileId,
    pub id: DefId,
}

impl DefRef {
    pub fn file(file: FileId) -> Self {
        Self {
            file,
            id: DefId::FILE,
        }
    }

    /// Another definition of the same file.
    pub fn sibling(self, id: DefId) -> Self {
        Self { id, ..self }
    }
}

/// Anything that a name can stand for. Only those with `info` become nodes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Def {
    pub name: Symbol,
    pub kind: DefKind,
    pub parent: DefId,
    /// What a variable holds, a function returns, an alias means or an extension extends.
    pub value: ExprId,
    /// A type's supertypes, a type parameter's bounds, or a function's parameters without its receiver.
    pub operands: Vec<ExprId>,
    /// How many arguments a call must give.
    pub required: u16,
    pub is_variadic: bool,
    /// Seen only from this file, even where its scope is shared with others.
    pub is_private: bool,
    /// Seen from every file, whatever its scope.
    pub is_global: bool,
    /// An interface or an abstract method.
    pub is_abstract: bool,
    /// It is a node only if the project has nothing better: a function's declaration yields to its
    /// definition, and a field that an assignment makes yields to one that is declared or inherited.
    pub is_prototype: bool,
    /// A generated method that sets the field which is its parameter, or else returns its field.
    pub is_accessor: bool,
    /// Its receiver may also be given as a first argument, which its operands do not list.
    pub takes_receiver: bool,
    /// A method that is declared `const`, which may have a twin that is not.
    pub is_const: bool,
    pub visibility: Visibility,
    pub info: Option<Box<NodeInfo>>,
}

/// How a definition behaves in name resolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefKind {
    /// A file, or a module written inside one.
    Module,
    /// A scope that any file can add to.
    Namespace,
    /// An outer segment of a package name, whose members are not in scope.
    Qualifier,
    Type,
    /// A case of an enum.
    Variant,
    /// Adds its members and supertypes to a type defined elsewhere.
    Extension,
    TypeAlias,
    TypeParam,
    /// A function, a lambda or a function type.
    Function,
    /// A function that runs when it is read.
    Property,
    Variable,
    /// Another name for something, as an import makes.
    Alias,
    /// An alias of a file that thereby becomes a part of this module.
    Submodule,
    /// Brings every member of its value into the parent's scope.
    Wildcard,
}

/// What the graph shows of a definition.
#[derive(Debug, Serialize, Deserialize)]
pub struct NodeInfo {
    pub kind: Kind,
    pub qualified_name: Box<str>,
    /// Where the plain name starts in the qualified one.
    pub name_start: u32,
    pub lines: Lines,
    pub signature: Box<str>,
    pub doc: Box<str>,
    pub keywords: Box<str>,
    pub is_test: bool,
}

/// What looks like a call of `name`, in syntax that the language's reader made nothing of.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct DroppedCall {
    pub name: Symbol,
    pub line: u32,
}

/// A place that names something.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Reference {
    /// For a call, the call; otherwise the name.
    pub expr: ExprId,
    /// The nearest definition that is a node.
    pub from: DefId,
    pub line: u32,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Call,
    /// A call of whatever a local variable holds.
    IndirectCall,
    Value,
    /// The target of an assignment.
    Write,
    Type,
    ParameterType,
    ReturnType,
    FieldType,
    Import,
    /// A supertype of the definition that `from` names; for an extension, of the type it extends.
    Inherit,
    /// What the definition that `from` names stands in for, on its platform.
    Override,
    Link,
}

impl DefKind {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::TypeAlias | Self::TypeParam)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Property)
    }
}

impl Def {
    pub fn new(name: Symbol, kind: DefKind, parent: DefId) -> Self {
        Self {
            name,
            kind,
            parent,
            value: ExprId::UNKNOWN,
            operands: Vec::new(),
            required: 0,
            is_variadic: false,
            is_private: false,
            is_global: false,
            is_abstract: false,
            is_prototype: false,
            is_accessor: false,
            takes_receiver: false,
            is_const: false,
            visibility: Visibility::Everywhere,
            info: None,
        }
    }

    /// Whether the graph has a node for it. An extension's info only names its members.
    pub fn is_node(&self) -> bool {
        self.info.is_some() && self.kind != DefKind::Extension
    }

    pub fn is_function_prototype(&self) -> bool {
        self.is_prototype && self.kind == DefKind::Function
    }

    pub fn is_shown_as(&self, kind: Kind) -> bool {
        self.info.as_ref().is_some_and(|info| info.kind == kind)
    }

    /// The type of the parameter that takes the argument at `index`.
    pub fn parameter(&self, index: usize) -> Option<ExprId> {
        match self.operands.get(index) {
            None if self.is_variadic => self.operands.last().copied(),
            parameter => parameter.copied(),
        }
    }

    pub fn is_field(&self) -> bool {
        self.kind == DefKind::Variable
            && self
                .info
                .as_ref()
                .is_some_and(|info| info.kind == Kind::Field)
    }

    /// Whether a function can be called with `count` arguments.
    pub fn accepts(&self, count: usize) -> bool {
        count >= usize::from(self.required) && (self.is_variadic || count <= self.operands.len())
    }
}

impl Facts {
    pub fn skipped(problem: Problem) -> Self {
        Self {
            problem: Some(problem),
            ..Self::default()
        }
    }

    /// Adds a definition that no name finds, and that may become a node once all files are known.
    pub fn placeholder(&mut self) -> DefId {
        let def = Def::new(Symbol::ANONYMOUS, DefKind::Variable, DefId::FILE);
        self.defs.push(def);
        DefId(self.defs.len() as u32 - 1)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    /// Every definition, as other files refer to it if these are the facts of `file`.
    pub fn defs_in(&self, file: FileId) -> impl Iterator<Item = (DefRef, &Def)> {
        let ids = (0..).map(move |index| DefRef::file(file).sibling(DefId(index)));
        ids.zip(&self.defs)
    }

    /// The outside package that the import of `target` would name.
    pub fn package_of(&self, target: ExprId) -> Option<&str> {
        let position = self
            .packages
            .binary_search_by_key(&target.0, |(expr, _)| expr.0);
        Some(&self.packages[position.ok()?].1)
    }

    /// A callee without its type arguments.
    pub fn plain_callee(&self, callee: ExprId) -> &Expr {
        match self.expr(callee) {
            Expr::Specialized { function, .. } => self.expr(*function),
            plain => plain,
        }
    }

    /// An argument or a parameter without its label.
    pub fn unlabelled(&self, argument: ExprId) -> &Expr {
        match self.expr(argument) {
            Expr::Keyword { value, .. } => self.expr(*value),
            plain => plain,
        }
    }

    /// Whether a preprocessor leaves this line out of an ordinary build.
    pub fn is_inactive_at(&self, line: u32) -> bool {
        let later = self
            .inactive_lines
            .partition_point(|lines| lines.end <= line);
        self.inactive_lines
            .get(later)
            .is_some_and(|lines| lines.contains(&line))
    }

    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }

    /// What `expr` falls back to if it has a fallback, else itself.
    pub fn last_resort<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        if let Expr::Else(_, fallback) = *expr {
            self.expr(fallback)
        } else {
            expr
        }
    }

    /// Whether every index points where it may. The linker relies on it, and a cache can hold anything.
    pub fn is_consistent(&self) -> bool {
        let defs = self.defs.len() as u32;
        let exprs = self.exprs.len() as u32;
        let sound = |(def, index): (&Def, u32)| {
            def.parent.0 < index.max(1)
                && def
                    .operands
                    .iter()
                    .chain([&def.value])
                    .all(|expr| expr.0 < exprs)
        };
        self.defs.iter().zip(0..).all(sound)
            && self.claims.stays_within(exprs, defs)
            && self.prelude.is_none_or(|prelude| prelude.0 < exprs)
            && self
                .exprs
                .iter()
                .zip(0..)
                .all(|(expr, index)| expr.stays_within(index, defs))
            && self
                .references
                .iter()
                .all(|reference| reference.expr.0 < exprs && reference.from.0 < defs)
    }
}
