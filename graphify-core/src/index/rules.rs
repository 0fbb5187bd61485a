//! What the resolver needs to be told about a language. The resolver itself names none.

use std::ops::Range;

use super::layout::{FindModule, Layout, Target};
use super::symbol::Symbol;
use super::syntax::Node;

/// How names resolve. Languages that share their rules can call each other.
pub struct Rules {
    pub family: &'static str,
    /// Maps an import specifier, written in the given file, to what it names.
    pub find_module: FindModule,
    /// Whether an import that is not in the project names the standard library or a declared
    /// dependency. A call through any other import counts as unresolved.
    pub is_dependency: fn(&Layout, &str) -> bool,
    /// Modules that every file can name without importing them.
    pub global_modules: fn(&Layout) -> Vec<(String, Target)>,
    pub file_scope: FileScope,
    pub member_scope: MemberScope,
    pub member_names: MemberNames,
    pub overloading: Overloading,
    /// Whether a class has the methods of its interfaces as overloads of its own.
    pub inherits_from_interfaces: bool,
    pub subtyping: Subtyping,
    pub type_bodies: TypeBodies,
    pub globals: Globals,
    pub typing: Typing,
    pub map_items: MapItems,
    pub imports: Imports,
    pub extensions: Extensions,
    /// The label of an argument, if it is given by name or is a trailing lambda.
    pub label_of: fn(Node<'_>) -> Option<Symbol>,
    /// The lines of the file with this path and source that a preprocessor leaves out of an ordinary build.
    pub exclusions: fn(&str, &str) -> Exclusions,
    /// Rewrites valid source that the grammar fails on, keeping its lines.
    pub repair: fn(&str) -> Option<String>,
    /// Rewrites source before it is parsed, keeping its lines, where the grammar may go wrong without failing.
    pub prepare: fn(&str) -> Option<String>,
    /// The name of a constructor, where it has one and is inherited.
    pub constructor: Option<&'static str>,
    /// What the standard library's names mean, as lists separated by spaces.
    pub library: &'static [(Meaning, &'static str)],
    /// The generic types of frameworks that projects inherit from.
    pub generic_bases: &'static [GenericBase],
}

/// Ranges of lines that an ordinary build leaves out.
#[derive(Default)]
pub struct Exclusions {
    /// They are for another platform, or another branch is taken.
    pub inactive: Vec<Range<u32>>,
    /// An option merely adds them, so they may well be built unless they have a rival.
    pub optional: Vec<Range<u32>>,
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

/// Where a bare name can mean a member of the class around it.
#[derive(Clone, Copy, PartialEq)]
pub enum MemberScope {
    /// Nowhere: a member is always reached through a receiver, as in `this.save()`.
    Qualified,
    /// In the class's body, but not in its methods.
    ClassBody,
    /// In its methods too, where `save()` means `this.save()`.
    ImplicitSelf,
}

/// Whether a field and a method of one type can have the same name.
#[derive(Clone, Copy, PartialEq)]
pub enum MemberNames {
    /// They cannot, so `x.run()` may call a function that the field `run` holds.
    Shared,
    /// They can: `x.size` is the field and `x.size()` is the method.
    Separate,
}

/// How functions of one name are told apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Overloading {
    /// They are not.
    None,
    /// By the types of the arguments. A call may give fewer than a definition seems to need.
    ByType,
    /// By the types and the number of the arguments. If no number fits, a library's method is meant.
    ByTypeAndCount,
    /// By the labels of the arguments, and then by their types.
    ByLabel,
    /// As `ByTypeAndCount`, but only among the traits that one type implements. The first supertype
    /// that has the name ends the search.
    ByTrait,
}

impl Overloading {
    /// Whether a type's methods are overloads of those that it inherits, rather than hiding them.
    pub fn is_inherited(self) -> bool {
        !matches!(self, Self::None | Self::ByTrait)
    }

    /// Whether a function that takes another number of arguments cannot be the one meant.
    pub fn counts_arguments(self) -> bool {
        matches!(self, Self::ByTypeAndCount | Self::ByTrait)
    }
}

/// How a type comes by the methods of another.
#[derive(Clone, Copy, PartialEq)]
pub enum Subtyping {
    /// By naming it as a supertype.
    Nominal,
    /// By embedding it. A type implements an interface by having its methods.
    Structural,
    /// Through extensions that implement traits, whose methods yield to the type's own and must be
    /// in scope.
    Traits,
    /// By including it. A mixin may call what only the classes that include it have.
    Mixins,
}

/// Whether a type can be written in several places.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeBodies {
    Closed,
    /// Types of one name in one namespace are one type, as partial or reopened classes are.
    Open,
}

/// What a bare name may mean when no scope defines it.
#[derive(Clone, Copy, PartialEq)]
pub enum Globals {
    /// Something from outside the project.
    Declared,
    /// As `Declared`, and a file's globals can also be named as members of its module.
    ModuleMembers,
    /// In a file that imports nothing, a function of another such script.
    InScripts,
    /// Any function that happens to be loaded when the call runs.
    Dynamic,
}

/// Where types come from, besides declarations and initial values.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// Nowhere else.
    Declared,
    /// A parameter without a type has the one that its callers agree on.
    FromCallers,
    /// As `FromCallers`, and a value may be of several unrelated types. A call on it reaches the
    /// method of each.
    Unions,
}

/// What an import does.
#[derive(Clone, Copy, PartialEq)]
pub enum Imports {
    /// It brings names into a scope.
    Named,
    /// It pastes in a file. Any file's function can be linked to, but a macro or a type must be
    /// included, and a function may be found in the namespace of its argument.
    Textual,
}

/// How code adds to a type that is defined elsewhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Extensions {
    /// With members, which the type then has everywhere.
    Members,
    /// With functions that take a receiver. They must be in scope, and yield to members.
    Functions,
    /// As `Members`. A name that only the extensions of libraries' types have is theirs whatever the
    /// receiver, since how a library's types are related is not known.
    Categories,
}

/// What a loop over a map yields.
#[derive(Clone, Copy, PartialEq)]
pub enum MapItems {
    Pairs,
    Keys,
}

impl Rules {
    /// Whether `name` is the one that this language gives to every constructor.
    pub fn is_named_constructor(&self, name: Symbol) -> bool {
        self.constructor.map(Symbol::of) == Some(name)
    }

    pub const PLAIN: Self = Self {
        family: "",
        find_module: |_, _, _| None,
        is_dependency: |_, _| false,
        global_modules: |_| Vec::new(),
        file_scope: FileScope::Module,
        member_scope: MemberScope::Qualified,
        member_names: MemberNames::Shared,
        overloading: Overloading::None,
        inherits_from_interfaces: true,
        subtyping: Subtyping::Nominal,
        type_bodies: TypeBodies::Closed,
        globals: Globals::Declared,
        typing: Typing::Declared,
        map_items: MapItems::Pairs,
        imports: Imports::Named,
        extensions: Extensions::Members,
        label_of: |_| None,
        exclusions: |_, _| Exclusions::default(),
        repair: |_| None,
        prepare: |_| None,
        constructor: None,
        library: &[],
        generic_bases: &[],
    };
}

/// Just enough of a standard library to follow the project's own types through it.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// The type of which every value is.
    Top,
    /// A type without subtypes, such as a string.
    Scalar,
    /// A type that a value is unlikely to have unless it is known to.
    Rare,
    /// The types of numbers. Each converts to those that are listed after it.
    Number,
    /// A type that says nothing about its values.
    Untyped,
    /// A generic type that stands for its first argument, such as a smart pointer.
    Transparent,
    /// A generic type that holds its first argument or nothing.
    Optional,
    /// A generic type from keys to values.
    Map,
    /// A generic type with one type argument for each position.
    Tuple,
    /// A method, and what it returns.
    Method(Effect),
    /// A method of the library's everyday types, whose name alone is no reason to guess at the project's.
    Everyday,
    /// A function, and what it returns in terms of its first argument.
    Function(Effect),
    /// A project's method by which an iterator yields its next item.
    Advances,
    /// A project's method that gives an iterator over its type.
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
    /// An instance of a class, or else an item.
    Instantiate,
    /// An optional that holds the receiver.
    Wrap,
    Item,
    MaybeItem,
    Items,
    /// What indexing yields.
    Stored,
    MaybeStored,
    Key,
    /// The first of a pair.
    First,
    /// The second of a pair, or what a holder of one thing holds. Anything else is itself.
    Second,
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

/// A framework's generic type, and what its members give in terms of the project's type in it.
pub struct GenericBase {
    /// Its name and those of its kin, separated by spaces.
    pub types: &'static str,
    /// A part of the paths of its source, by which it is known in a project that has that source.
    pub home: &'static str,
    pub item: ItemType,
    /// Methods and attributes, as lists separated by spaces.
    pub members: &'static [(Returns, &'static str)],
}

/// Which type a [`GenericBase`] is about.
#[derive(Clone, Copy)]
pub enum ItemType {
    /// Its type argument at this position.
    Argument(usize),
    /// The class that inherits from it.
    Subclass,
}

/// What a member of a [`GenericBase`] gives.
#[derive(Clone, Copy)]
pub enum Returns {
    Receiver,
    /// The base's type argument at this position.
    Argument(usize),
    Item,
    MaybeItem,
    Items,
    /// A tuple whose first element is an item.
    ItemAndFlag,
    /// Another generic base, with the same item.
    Generic(&'static str),
}
