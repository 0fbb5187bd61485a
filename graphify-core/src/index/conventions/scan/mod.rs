//! What a convention sees of a file: its syntax in one shape for all languages, and what the reader made of it.

mod bindings;
mod routers;
pub mod syntax;
mod text;

use std::cell::OnceCell;

use bindings::Bindings;
pub use bindings::{Bound, assignment, attribute};
pub use routers::{Mounted, Route, Vocabulary};
use syntax::{Call, ancestors, bare, entry, is_function, is_lambda, is_name, member};
pub use text::{is_concatenation, is_stringy, makes_url, names_url, returned};

use crate::graph::{EdgeLabel, is_test_path};
use crate::index::facts::{Claims, DefId, Expr, ExprId, Key, Space, Target};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// How many times one name may stand for another.
const MAX_ALIASES: usize = 6;

pub struct Scan<'r, 'a, 't> {
    pub reader: &'r mut Reader<'a>,
    pub root: Node<'t>,
    pub path: &'a str,
    pub is_test: bool,
    /// Whether this very file imports one of the packages of the convention that is looking at it.
    pub is_imported: bool,
    pub claims: Claims,
    bindings: OnceCell<Bindings<'t>>,
    /// Where the outermost function around the current node ends.
    function_end: u32,
    is_in_constructor: bool,
}

impl<'r, 'a, 't> Scan<'r, 'a, 't> {
    pub fn new(reader: &'r mut Reader<'a>, root: Node<'t>) -> Self {
        let path = reader.path;
        Self {
            reader,
            root,
            path,
            is_test: is_test_path(path),
            is_imported: false,
            claims: Claims::default(),
            bindings: OnceCell::new(),
            function_end: 0,
            is_in_constructor: false,
        }
    }

    /// Is told of every node, in the order of the source.
    pub fn enter(&mut self, node: Node<'t>) {
        if node.start() >= self.function_end {
            self.note_constant(node);
            if is_function(node) {
                self.function_end = node.end();
                self.is_in_constructor = text::is_constructor(node);
            }
        } else if self.is_test && node.kind() == "assignment" && node.text().starts_with("self.") {
            // A base class of tests sets up URLs for its subclasses.
            self.note_constant(node);
        } else if self.is_in_constructor && node.parent().kind() == "expression_statement" {
            self.note_constant(node);
        }
    }

    /// What the reader found `node` to be.
    pub fn value(&self, node: Node<'t>) -> ExprId {
        self.reader.value_at(node)
    }

    /// Has the language read a value that it skipped.
    pub fn read_late(&mut self, node: Node<'t>) {
        if self.value(node) == ExprId::UNKNOWN {
            let def = self.enclosing(node);
            self.reader.within(def, node, |reader| reader.read(node));
        }
    }

    /// Whether the file imports a package whose name starts with `start`.
    pub fn is_imported_from(&self, start: &str) -> bool {
        self.reader
            .imported_packages()
            .any(|package| package.starts_with(start))
    }

    pub fn callee(&self, call: Call<'t>) -> ExprId {
        let mut value = self.value(call.node);
        loop {
            match *self.reader.expr(value) {
                Expr::Call { callee, .. } => {
                    return match *self.reader.expr(callee) {
                        Expr::Specialized { function, .. } => function,
                        _ => callee,
                    };
                }
                Expr::Else(called, _) => value = called,
                // A construction is its declared type, or else the call of its class.
                Expr::Either(_, made) => value = made,
                _ => return ExprId::UNKNOWN,
            }
        }
    }

    /// The definition that `node` is, or else the nearest one around it. It is a node of the graph.
    pub fn enclosing(&self, node: Node<'t>) -> DefId {
        let mut outward = std::iter::once(node).chain(ancestors(node));
        let def = outward.find_map(|outer| {
            // A decorator stands beside what it belongs to.
            let decorated = Call::annotation(outer).map(|(_, target)| target);
            self.reader.definition_at(decorated.unwrap_or(outer))
        });
        def.unwrap_or(DefId::FILE)
    }

    /// As [`Self::enclosing`], as a target.
    pub fn definition(&self, node: Node<'t>) -> Target {
        Target::Def(self.enclosing(node))
    }

    /// The method `name` of a class or of an instance.
    pub fn method(&mut self, class: ExprId, name: &str) -> Target {
        let instance = self.reader.instance(class);
        Target::Callable(self.reader.member_named(instance, name))
    }

    /// The class that the syntax `class` defines.
    pub fn class_value(&mut self, class: Node<'t>) -> ExprId {
        let def = self.enclosing(class);
        self.reader.intern(Expr::Def(def))
    }

    /// The key that is the type of a value, or the class that it names.
    pub fn type_key(&self, node: Node<'t>) -> Key {
        Key::Definition(Target::TypeOf(self.value(node)))
    }

    /// `key`, if the receiver of `call` has the method from a supertype.
    pub fn if_inherited(&self, call: Call<'t>, key: Key) -> Key {
        Key::IfInherited {
            receiver: self.value(call.receiver),
            method: self.callee(call),
            key: Box::new(key),
        }
    }

    pub fn bound(&self, name: Node<'t>) -> Option<Bound<'t>> {
        self.bindings
            .get_or_init(|| Bindings::new(self.root))
            .get(name)
    }

    /// The value that this file gives a name or a member, or else `node` itself.
    pub fn follow(&self, node: Node<'t>) -> Node<'t> {
        self.follow_up_to(bare(node), MAX_ALIASES)
    }

    fn follow_up_to(&self, node: Node<'t>, aliases: usize) -> Node<'t> {
        let parts = member(node);
        if aliases == 0 || !is_name(node) && parts.is_none() {
            return node;
        }
        let value = match (self.bound(node), parts) {
            (Some(Bound::Value(value)), _) => value,
            (None, Some((object, name))) => {
                entry(self.follow_up_to(bare(object), aliases - 1), name.text())
            }
            _ => return node,
        };
        // What `require` gives is for the linker to find.
        let is_required = Call::of(value).is_some_and(|call| call.name == "require");
        if !value.exists() || is_required {
            return node;
        }
        self.follow_up_to(value, aliases - 1)
    }

    /// The functions that a framework runs when it is given `node`. One that is written in place becomes a node
    /// called `name`.
    pub fn handlers(&mut self, node: Node<'t>, name: &str) -> Vec<Target> {
        let node = bare(node);
        if is_lambda(node) {
            return self
                .reader
                .name_lambda(node, name)
                .map(Target::Def)
                .into_iter()
                .collect();
        }
        let Some(call) = Call::of(node) else {
            return vec![Target::Value(self.value(node))];
        };
        if call.name == "bind" {
            return self.handlers(call.receiver, name);
        }
        // A call makes the handler, or wraps one.
        let mut handlers = vec![Target::Value(self.callee(call))];
        for argument in call.arguments() {
            if is_lambda(argument) || Call::of(argument).is_some() {
                handlers.extend(self.handlers(argument, name));
            } else {
                handlers.push(Target::Callable(self.value(argument)));
            }
        }
        handlers
    }

    /// The definition around `site` provides a key.
    pub fn provides(&mut self, site: Node<'t>, space: Space, key: impl Into<Key>) {
        let def = self.definition(site);
        self.claims.provides(site.line(), def, space, key);
    }

    /// The definition around `site` uses a key.
    pub fn uses(&mut self, site: Node<'t>, label: EdgeLabel, space: Space, key: impl Into<Key>) {
        let from = self.enclosing(site);
        self.claims.uses(site.line(), from, label, space, key);
    }

    /// The definition around `site` gets an edge to `target`.
    pub fn links(&mut self, site: Node<'t>, label: EdgeLabel, target: Target) {
        let from = self.enclosing(site);
        self.claims.links(site.line(), from, label, target);
    }

    /// The code at `site` makes the URL of a named route. A test does so to request it.
    pub fn names_route(&mut self, site: Node<'t>, name: impl Into<Key>) {
        let label = if self.is_test {
            EdgeLabel::REQUESTS_BY_NAME
        } else {
            EdgeLabel::LINKS_TO
        };
        self.uses(site, label, Space::RouteName, name);
    }
}
