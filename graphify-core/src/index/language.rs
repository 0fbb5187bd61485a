//! All that the shared reader and linker need to be told about a language.

use std::sync::LazyLock;

use super::facts::ExprId;
use super::link::{Layout, Target};
use super::reader::Reader;
use super::syntax::{Grammar, Node};

pub struct Language {
    pub extensions: &'static [&'static str],
    pub grammar: LazyLock<Grammar>,
    /// Describes one node to the reader, and returns its value.
    pub read: fn(&mut Reader<'_>, Node<'_>) -> ExprId,
    pub rules: &'static Rules,
}

/// How names resolve. Languages that share their rules can call each other.
pub struct Rules {
    pub family: &'static str,
    /// Maps an import specifier, written in the file with the given index, to what it names.
    pub find_module: fn(&Layout<'_>, u32, &str) -> Option<Target>,
    /// Modules that every file can name without importing them.
    pub global_modules: fn(&Layout<'_>) -> Vec<(String, Target)>,
    pub file_scope: FileScope,
    /// A bare name in a method may be a member of its class.
    pub implicit_self: bool,
    /// A bare name in a class body, outside its methods, may be a member of that class.
    pub class_body_scope: bool,
    /// A loop over a map yields its keys rather than its pairs.
    pub iterates_keys: bool,
    /// Types of one name in one namespace are one type.
    pub open_types: bool,
    /// Functions of one name are told apart by their arguments.
    pub overloads: bool,
    /// A field and a method may have the same name.
    pub separate_members: bool,
    /// A type implements an interface by having its methods.
    pub structural_interfaces: bool,
    /// A function that no scope defines may be another file's global.
    pub ambient_globals: bool,
    /// Every argument is counted, so a method that takes another number is not the one meant.
    pub strict_arity: bool,
    /// A value may be of several unrelated types, and a call on it reaches the method of each.
    pub union_types: bool,
    /// A parameter without a type may have the one that its callers agree on.
    pub untyped_parameters: bool,
    /// A mixin may call what only the classes that include it have.
    pub mixins: bool,
    /// A file's globals can also be named as members of its module.
    pub globals_are_members: bool,
    /// Extensions implement traits, whose methods yield to a type's own and must be in scope.
    pub traits: bool,
    /// Rewrites valid source that the grammar fails on, keeping its lines.
    pub repair: fn(&str) -> Option<String>,
    /// Rewrites source before it is parsed, keeping its lines, where the grammar may go wrong without failing.
    pub prepare: fn(&str) -> Option<String>,
    /// A bare call that no scope defines may be of a mixin's host, or of a file that the caller's caller loads.
    pub unseen_scopes: bool,
    /// The labels of a function's arguments are a part of its name.
    pub labelled_arguments: bool,
    /// The name of a constructor, where it has one and is inherited.
    pub constructor: Option<&'static str>,
    /// What the standard library's names mean, as lists separated by spaces.
    pub library: &'static [(Meaning, &'static str)],
}

/// Where a file's top-level definitions live.
#[derive(Clone, Copy, PartialEq)]
pub enum FileScope {
    /// In the file, from which others import them.
    Module,
    /// As `Module`, and folders are modules too, with the file of this stem as their body.
    Package(&'static str),
    /// In a namespace that all files share.
    Global,
}

impl Rules {
    pub const PLAIN: Self = Self {
        family: "",
        find_module: |_, _, _| None,
        global_modules: |_| Vec::new(),
        file_scope: FileScope::Module,
        implicit_self: false,
        class_body_scope: false,
        iterates_keys: false,
        open_types: false,
        overloads: false,
        separate_members: false,
        structural_interfaces: false,
        ambient_globals: false,
        strict_arity: false,
        union_types: false,
        untyped_parameters: false,
        mixins: false,
        globals_are_members: false,
        traits: false,
        repair: |_| None,
        prepare: |_| None,
        unseen_scopes: false,
        labelled_arguments: false,
        constructor: None,
        library: &[],
    };
}

/// Just enough of a standard library to follow the project's own types through it.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// A type that says nothing about its values.
    Untyped,
    /// A generic type that stands for its first argument, such as a smart pointer.
    Transparent,
    /// A generic type that holds its first argument or nothing.
    Optional,
    /// A generic type from keys to values.
    Map,
    /// A method, and what it returns.
    Method(Effect),
    /// A method of the library's everyday types, whose name alone is no reason to guess at the project's.
    Everyday,
    /// A function, and what it returns in terms of its first argument.
    Function(Effect),
    /// A project's method by which its type is iterated over.
    Iterates,
    /// A project's method by which its type is indexed.
    Indexes,
    /// A project's method to whose result unknown members are forwarded.
    Forwards,
}

/// What a library call returns, in terms of its receiver. A lambda given to it receives the items.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Same,
    /// The receiver. Its lambda is given the error, not an item.
    Recover,
    /// What an optional holds; anything else is itself.
    Unwrap,
    /// An optional that holds the receiver.
    Wrap,
    Item,
    MaybeItem,
    Items,
    /// What indexing yields.
    Stored,
    MaybeStored,
    Key,
    Keys,
    Values,
    /// Tuples of key and value.
    Pairs,
    /// Tuples of position and item.
    Enumerate,
    /// Tuples of an item and one of the argument's.
    Zip,
    /// The lambda's results, in the receiver's kind of container.
    Map,
    /// The items of the lambda's results.
    FlatMap,
    /// An optional that holds an item of the lambda's results.
    MaybeFlatMap,
    Flatten,
    /// The lambda's result.
    Apply,
    /// The result of a lambda that is given the receiver itself.
    Lend,
    /// Something with no member of the project's.
    Opaque,
}
