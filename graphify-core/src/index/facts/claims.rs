//! What a file says by the conventions of frameworks: the keys that it provides, and those that it uses.

use serde::{Deserialize, Serialize};

use super::{DefId, ExprId};
use crate::graph::EdgeLabel;
use crate::http::Methods;
use crate::index::symbol::Symbol;

/// A set of conventions, one bit for each.
pub type Switches = u64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Claims {
    /// The conventions that this file's imports or dependencies switch on for the project.
    pub switches: Switches,
    pub stated: Vec<Stated<WrittenClaim>>,
    /// The file's short string constants, of which other files may build keys.
    pub constants: Vec<Constant>,
    pub wrappers: Vec<Wrapper>,
}

/// A claim, and where it is made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stated<C> {
    pub claim: C,
    pub line: u32,
    /// The convention that must be switched on for it to count, or none.
    pub needs: Switches,
}

/// A claim in the terms of its own file.
pub type WrittenClaim = Claim<Target, Text, Key, Router>;

/// The type parameters are how it names a definition, a text, a key and a router.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Claim<D, T, K, R> {
    Provides {
        space: Space,
        key: K,
        def: D,
    },
    /// `from` gets an edge to what provides the key.
    Uses {
        space: Space,
        key: K,
        from: DefId,
        label: EdgeLabel,
    },
    /// A use of `key` is a use of `other`, as a repository stands for its model, and a model for its table.
    Means {
        space: Space,
        key: K,
        other: K,
    },
    /// An edge whose ends need no key.
    Links {
        from: D,
        to: D,
        label: EdgeLabel,
    },
    /// `def` may become the node of the table `name`. Of all that may, the one with the best evidence does.
    Table {
        def: DefId,
        name: T,
        evidence: Evidence,
    },
    /// The table `from` has a foreign key to the table `to`.
    ForeignKey {
        from: String,
        to: String,
    },
    /// `def` is a route, whose path follows the prefixes of its router.
    Route {
        def: DefId,
        methods: Methods,
        router: R,
        path: T,
        handlers: Vec<D>,
        /// Whether it only exists if one of its handlers does.
        needs_handler: bool,
        /// Tokens in the prefixes that it inherits, and what each stands for.
        tokens: Vec<(String, String)>,
    },
    /// The prefix that a router is made with.
    Prefix {
        router: R,
        prefix: T,
    },
    Mounts {
        child: R,
        parent: R,
        prefix: T,
        /// Whether `prefix` takes the place of the child's own.
        replaces: bool,
    },
    Requests {
        from: DefId,
        methods: Methods,
        url: T,
        /// What the client puts before the URL, as far as that is known.
        base: T,
        /// What the request is made through, if that may be one of the project's [`Wrapper`]s.
        through: Option<D>,
        /// Whether it is a request even if that is no wrapper.
        is_certain: bool,
    },
}

/// Keys of different spaces have nothing to do with each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    RouteName,
    Command,
    Event,
    Job,
    Bean,
    Setting,
    Statement,
    Table,
    /// A function or a procedure in SQL.
    Routine,
    /// A method of a service in a `.proto` file.
    Rpc,
    /// The code that serves one.
    RpcHandler,
    /// A message or an enum in a `.proto` file.
    Message,
    Template,
    /// A name that templates can use.
    TemplateName,
}

/// Why a table is thought to exist, the best reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Evidence {
    /// A file that describes the database as it is now.
    WholeSchema,
    /// A `CREATE TABLE`, which may be in an old migration.
    Schema,
    Model,
    Statement,
}

/// A definition that may be in another file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Def(DefId),
    /// What an expression names.
    Value(ExprId),
    /// The same, if that is a function or a class.
    Callable(ExprId),
    /// The project's type of a value. For a library's generic type, that of its first argument.
    TypeOf(ExprId),
    /// The nearest definition of this name, in a type called `owner` or in no type, in a family of languages.
    Named {
        family: Symbol,
        owner: Option<Symbol>,
        name: Symbol,
    },
    /// The member that `steps` end in, from an instance of the nearest class of this name that has it.
    Member {
        family: Symbol,
        class: Symbol,
        steps: Vec<Step>,
    },
}

/// A way from one value to the next, in code that no language has read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Member(Symbol),
    /// What a function returns. Anything else stays itself.
    Call,
    /// What a collection or a stream holds.
    Item,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Text(Text),
    /// A definition that is a key itself, such as the class of an event.
    Definition(Target),
    /// The type of a value, and each of its supertypes.
    Supertypes(ExprId),
    /// The type arguments of a value's type and of its supertypes, as `Order` is of a `Repository<Order>`.
    TypeArguments(ExprId),
    /// `key`, unless the receiver's own type declares the method that is called on it.
    IfInherited {
        receiver: ExprId,
        method: ExprId,
        key: Box<Key>,
    },
    /// An event is each of these. Any other key is the first that something provides.
    Several(Vec<Key>),
}

/// Something that routes are added to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Router {
    Root,
    /// The one that is made at this offset, inside `within`.
    Local {
        within: DefId,
        offset: u32,
    },
    /// The one that a variable holds, or those in a function, a class or a file.
    Definition(Target),
    Parameter {
        function: Target,
        index: u16,
    },
    /// The application of a framework, which no code names.
    Application(Symbol),
    /// The first of these that something mounts.
    FirstMounted(Vec<Router>),
}

/// A string, as far as one file can tell.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Text(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Literal(String),
    /// What may be a [`Constant`] of another file.
    Value(ExprId),
    /// A parameter of the function around it.
    Parameter(u16),
    /// A [`Constant`] that may differ with the object that the code runs on. It is `usual` if that does not say.
    Own {
        name: Symbol,
        usual: ExprId,
    },
    Unknown,
}

/// A variable, a member or a function that stands for a string.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    /// The nearest node around it, which may be itself.
    pub within: DefId,
    pub name: Symbol,
    pub text: Text,
}

impl Constant {
    /// The name of what a constructor or a factory is given at `index`.
    pub fn argument(index: u16) -> Symbol {
        Symbol::of("<argument>").numbered(index.into())
    }
}

/// A request that only its caller can complete: a function that requests the path that it is given, a client that is
/// made with a base URL, or a method that requests a path which its subclasses set.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Wrapper {
    pub def: DefId,
    pub methods: Methods,
    /// The path that it is given is the first parameter in this.
    pub url: Text,
}

impl Wrapper {
    /// The parts of its URL before and after the path that it is given, if it takes one.
    pub fn around_path(&self) -> Option<(&[Piece], &[Piece])> {
        let pieces = &self.url.0;
        let position = pieces.iter().position(|one| *one == Piece::Parameter(0))?;
        Some((&pieces[..position], &pieces[position + 1..]))
    }
}

impl Text {
    pub fn push(&mut self, piece: Piece) {
        match (self.0.last_mut(), piece) {
            (_, Piece::Literal(more)) if more.is_empty() => {}
            (Some(Piece::Literal(text)), Piece::Literal(more)) => text.push_str(&more),
            (_, piece) => self.0.push(piece),
        }
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        for piece in more.into().0 {
            self.push(piece);
        }
        self
    }

    /// The string, if all of it is known.
    pub fn literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [Piece::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// The parts that are known.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Literal(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn starts_with(&self, start: &str) -> bool {
        matches!(self.0.first(), Some(Piece::Literal(text)) if text.starts_with(start))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        let mut whole = Self::default();
        whole.push(Piece::Literal(text));
        whole
    }
}

impl<T: Into<Text>> From<T> for Key {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Claims {
    pub fn add(&mut self, line: u32, claim: WrittenClaim) {
        self.stated.push(Stated {
            claim,
            line,
            needs: 0,
        });
    }

    pub fn provides(&mut self, line: u32, def: Target, space: Space, key: impl Into<Key>) {
        let key = key.into();
        self.add(line, Claim::Provides { space, key, def });
    }

    pub fn uses(
        &mut self,
        line: u32,
        from: DefId,
        label: EdgeLabel,
        space: Space,
        key: impl Into<Key>,
    ) {
        let claim = Claim::Uses {
            space,
            key: key.into(),
            from,
            label,
        };
        self.add(line, claim);
    }

    pub fn links(&mut self, line: u32, from: DefId, label: EdgeLabel, to: Target) {
        let from = Target::Def(from);
        self.add(line, Claim::Links { from, to, label });
    }

    /// The definitions that may become routes or tables, each with a name that outlives edits around it.
    pub fn placeholders(&self) -> impl Iterator<Item = (DefId, Symbol)> {
        let named = |kind: &str, text: &Text| {
            let parts = text.literals().map(Symbol::of);
            parts.fold(Symbol::of(kind), Symbol::child)
        };
        self.stated
            .iter()
            .filter_map(move |stated| match &stated.claim {
                Claim::Table { def, name, .. } => Some((*def, named("<table>", name))),
                Claim::Route {
                    def, methods, path, ..
                } => Some((*def, named(&methods.to_string(), path))),
                _ => None,
            })
    }

    /// Whether every index is below these counts.
    pub(super) fn stays_within(&self, exprs: u32, defs: u32) -> bool {
        let def = |def: &DefId| def.0 < defs;
        let text = |text: &Text| {
            let mut pieces = text.0.iter();
            pieces.all(|piece| match piece {
                Piece::Value(expr) | Piece::Own { usual: expr, .. } => expr.0 < exprs,
                _ => true,
            })
        };
        let target = |target: &Target| match target {
            Target::Def(id) => def(id),
            Target::Value(expr) | Target::Callable(expr) | Target::TypeOf(expr) => expr.0 < exprs,
            Target::Named { .. } | Target::Member { .. } => true,
        };
        let is_single_key = |key: &Key| match key {
            Key::Text(written) => text(written),
            Key::Definition(named) => target(named),
            Key::Supertypes(expr) | Key::TypeArguments(expr) => expr.0 < exprs,
            Key::Several(_) | Key::IfInherited { .. } => false,
        };
        let is_alternative = |key: &Key| match key {
            Key::IfInherited {
                receiver,
                method,
                key,
            } => receiver.0 < exprs && method.0 < exprs && is_single_key(key),
            _ => is_single_key(key),
        };
        let is_key = |key: &Key| match key {
            Key::Several(keys) => keys.iter().all(is_alternative),
            _ => is_alternative(key),
        };
        let is_single_router = |router: &Router| match router {
            Router::Root | Router::Application(_) => true,
            Router::FirstMounted(_) => false,
            Router::Local { within, .. } => def(within),
            Router::Definition(named)
            | Router::Parameter {
                function: named, ..
            } => target(named),
        };
        let is_router = |router: &Router| match router {
            Router::FirstMounted(routers) => routers.iter().all(is_single_router),
            _ => is_single_router(router),
        };
        let is_sound = |claim: &WrittenClaim| match claim {
            Claim::Provides { key, def, .. } => is_key(key) && target(def),
            Claim::Uses { key, from, .. } => is_key(key) && def(from),
            Claim::Means { key, other, .. } => is_key(key) && is_key(other),
            Claim::Links { from, to, .. } => target(from) && target(to),
            Claim::ForeignKey { .. } => true,
            Claim::Table { def: id, name, .. } => def(id) && text(name),
            Claim::Route {
                def: id,
                router,
                path,
                handlers,
                ..
            } => def(id) && is_router(router) && text(path) && handlers.iter().all(target),
            Claim::Prefix { router, prefix } => is_router(router) && text(prefix),
            Claim::Mounts {
                child,
                parent,
                prefix,
                ..
            } => is_router(child) && is_router(parent) && text(prefix),
            Claim::Requests {
                from,
                url,
                base,
                through,
                ..
            } => def(from) && text(url) && text(base) && through.iter().all(target),
        };
        self.stated.iter().all(|stated| is_sound(&stated.claim))
            && self.constants.iter().all(|constant| text(&constant.text))
            && self.wrappers.iter().all(|wrapper| text(&wrapper.url))
    }
}
