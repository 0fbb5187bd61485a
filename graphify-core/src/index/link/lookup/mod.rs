//! Name lookup: which definitions a name can mean at some place, and which of them fit its use.
//!
//! A bare name is looked for from the inside outwards. [`scopes`] lists the places to try, in
//! order; the first that has the name wins. [`fitness`] orders the definitions that one place has.
//!
//! ```text
//! package shop;
//! import tax.*;
//! class Cart extends Basket {
//!     int total() { return rate(); }      // what is `rate`?
//! }
//! ```
//!
//! 1. `Body(total)`, `Wildcards(total)`: the functions and imports written in the method.
//! 2. `TypeBody(Cart)`: its type parameters.
//! 3. `Receiver(Cart)`: the members of `this`, those of `Basket` included.
//! 4. `Module(shop)`: the package's members in every file, then what `tax.*` brings.
//! 5. `Module(file)`, and last `Root`, the outermost namespace.
//!
//! Nothing here evaluates an expression. Where a step needs a type (3) or leads on to another name
//! (an import), it is [`infer`](super::infer) that takes it.

mod includes;
mod mentions;

pub use includes::{included_files, reachable};
pub use mentions::mentioned;

use super::table::Table;
use crate::graph::FileId;
use crate::index::facts::{DefId, DefKind, DefRef, Visibility};
use crate::index::rules::{Imports, MemberNames, MemberScope, Overloading, Subtyping, Typing};
use crate::index::symbol::Symbol;

/// How a name is used, which decides between the definitions that share it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Value,
    Call,
    Type,
    Any,
}

/// A place where a bare name is looked for.
#[derive(Clone, Copy)]
pub enum Scope {
    /// What is defined in a function.
    Body(DefRef),
    /// What the wildcard imports in a function bring.
    Wildcards(DefRef),
    /// A type's parameters and imports, and its members if `sees_members`.
    TypeBody { owner: DefRef, sees_members: bool },
    /// The members of the implicit receiver in a type or an extension.
    Receiver(DefRef),
    /// What a file, a module or a namespace defines or imports.
    Module(DefRef),
    /// The outermost namespace.
    Root,
}

/// The scopes around `start`, innermost first.
pub fn scopes<'t>(table: &'t Table<'_>, start: DefRef) -> impl Iterator<Item = Scope> + 't {
    let member_scope = table.rules(start.file).member_scope;
    let outwards = std::iter::successors(Some(start), |&scope| match scope.id {
        DefId::FILE => None,
        _ => Some(table.parent(scope)),
    });
    let mut is_in_function = false;
    let scopes_of = move |owner: DefRef| match table.def(owner).kind {
        DefKind::Module | DefKind::Namespace => [Some(Scope::Module(owner)), None],
        DefKind::Type | DefKind::Extension | DefKind::Variant => {
            let body = Scope::TypeBody {
                owner,
                sees_members: member_scope == MemberScope::ClassBody && !is_in_function,
            };
            match member_scope {
                MemberScope::ImplicitSelf => [Some(body), Some(Scope::Receiver(owner))],
                _ => [Some(body), None],
            }
        }
        DefKind::Function | DefKind::Property | DefKind::TypeAlias => {
            is_in_function = true;
            [Some(Scope::Body(owner)), Some(Scope::Wildcards(owner))]
        }
        _ => [None, None],
    };
    outwards.flat_map(scopes_of).flatten().chain([Scope::Root])
}

/// The innermost file, module or namespace that is or holds `def`.
pub fn enclosing_module(table: &Table<'_>, mut def: DefRef) -> DefRef {
    while def.id != DefId::FILE
        && !matches!(table.def(def).kind, DefKind::Module | DefKind::Namespace)
    {
        def = table.parent(def);
    }
    def
}

/// The definitions of `name` in [`Scope::Body`].
pub fn in_body(table: &Table<'_>, function: DefRef, name: Symbol) -> impl Iterator<Item = DefRef> {
    // A function may also have members, which are not in scope in its body.
    let is_in_scope = move |&nested: &DefRef| {
        let def = table.def(nested);
        table.parent(nested) == function && (def.kind != DefKind::Variable || def.is_node())
    };
    let nested = table.nested(function, name);
    nested.iter().copied().filter(is_in_scope)
}

/// The definitions of `name` in [`Scope::TypeBody`].
pub fn in_type_body(
    table: &Table<'_>,
    owner: DefRef,
    name: Symbol,
    sees_members: bool,
) -> impl Iterator<Item = DefRef> {
    let is_in_scope = move |&nested: &DefRef| {
        sees_members || matches!(table.def(nested).kind, DefKind::TypeParam | DefKind::Alias)
    };
    let nested = table.nested(owner, name);
    nested.iter().copied().filter(is_in_scope)
}

/// Whether a member of a type can be what `object.name` means, when `file` uses it in this way.
pub fn is_member_for(table: &Table<'_>, file: FileId, member: DefRef, usage: Usage) -> bool {
    let rules = table.rules(file);
    let are_separate = rules.member_names == MemberNames::Separate;
    let def = table.def(member);
    match (def.kind, usage) {
        (DefKind::TypeParam, _) => false,
        // It implements an interface, and can be called only through that.
        (DefKind::Function, _) if def.visibility == Visibility::ExportOnly => false,
        // A property is often named after its type.
        (DefKind::Property, Usage::Type | Usage::Call) => rules.overloading == Overloading::None,
        (DefKind::Variable, Usage::Call) => !are_separate,
        // So is a method, and it hides no type.
        (DefKind::Function, Usage::Type) if rules.overloading != Overloading::None => false,
        (DefKind::Function, Usage::Value | Usage::Type) => !are_separate,
        _ => true,
    }
}

/// How well a kind of definition suits a use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Unfit,
    /// Something from outside the project, whose kind is not known.
    External,
    Possible,
    Good,
    Best,
}

/// Orders the definitions of one name in one scope. The fields are compared in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fitness {
    is_fit: bool,
    is_active: bool,
    rank: Rank,
}

/// The fitness for the file `user` of a definition, which has this rank or leads to what has.
pub fn fitness(table: &Table<'_>, def: DefRef, user: FileId, rank: Rank) -> Fitness {
    Fitness {
        is_fit: rank > Rank::Unfit,
        // A prototype must not hide the definition, whichever builds have that.
        is_active: !table.is_inactive(def, user) && !table.def(def).is_function_prototype(),
        rank,
    }
}

pub fn rank(table: &Table<'_>, this: DefRef, usage: Usage) -> Rank {
    let def = table.def(this);
    let are_separate = || table.rules(this.file).member_names == MemberNames::Separate;
    match (usage, def.kind) {
        (Usage::Call, DefKind::Module) | (Usage::Type, DefKind::Function) => Rank::Unfit,
        (Usage::Type, DefKind::Module) => Rank::Best,
        (_, DefKind::Module) => Rank::Possible,
        (Usage::Call | Usage::Value, DefKind::Type | DefKind::TypeAlias) if def.is_abstract => {
            Rank::Possible
        }
        // A function hides the struct of its name, as `stat` does.
        (Usage::Call, DefKind::Type) if table.rules(this.file).imports == Imports::Textual => {
            Rank::Good
        }
        // An interface that is merged with a class is one of its supertypes.
        (Usage::Type, DefKind::Type)
            if def.is_abstract && table.rules(this.file).typing == Typing::Unions =>
        {
            Rank::Good
        }
        // A prototype yields to the definition, and a trait's method to the type's own.
        (_, DefKind::Function) if !def.is_node() || def.is_prototype => Rank::Good,
        (_, DefKind::Function) if implements_trait(table, this) => Rank::Good,
        (Usage::Type, DefKind::Variable | DefKind::Property) => Rank::Possible,
        (Usage::Value, DefKind::Variable) if are_separate() => Rank::Best,
        (_, DefKind::Variable) => Rank::Good,
        _ => Rank::Best,
    }
}

/// Whether `method` is written in the implementation of a trait.
pub fn implements_trait(table: &Table<'_>, method: DefRef) -> bool {
    let owner = table.def(table.parent(method));
    owner.kind == DefKind::Extension
        && !owner.operands.is_empty()
        && table.rules(method.file).subtyping == Subtyping::Traits
}
