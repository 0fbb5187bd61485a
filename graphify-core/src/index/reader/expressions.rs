//! Names, members and types. Reading one also records it as a reference.

use super::fields::is_assigned;
use super::{Context, Reader, type_key};
use crate::index::facts::{DefKind, Expr, ExprId, Part, Reference, Role};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

impl Reader<'_> {
    /// A use of a name: a local variable's value, or else a lookup.
    pub fn name(&mut self, name: Node<'_>) -> ExprId {
        match self.locals.get(Symbol::of(name.text())) {
            Some(value) if !self.in_annotation() => value,
            _ => self.free_name(name),
        }
    }

    /// A use of a name that no local variable can hide.
    pub fn free_name(&mut self, name: Node<'_>) -> ExprId {
        let expr = self.lookup(name.text());
        self.refer(expr, name, self.context.role)
    }

    /// The lookup of a name from here, without recording a use.
    pub fn lookup(&mut self, name: &str) -> ExprId {
        let name = Symbol::of(name);
        if let Some(redefinitions) = &self.redefinitions
            && let Some(&Some(latest)) = redefinitions.get(&name)
            && self.context.header_of != Some(latest)
        {
            return self.intern(Expr::Def(latest));
        }
        let mut scope = self.context.scope;
        // A type's members are not in scope in its list of supertypes, and finding them would need that list.
        if self.context.header_of == Some(scope)
            && !self.variables.contains_key(&(scope, type_key(name)))
        {
            scope = self.facts.def(scope).parent;
        }
        self.intern(Expr::Name { name, scope })
    }

    /// Records that the code at `site` uses a value that it does not name in so many words.
    pub fn use_value(&mut self, value: ExprId, site: Node<'_>) {
        self.refer(value, site, Role::Value);
    }

    /// A use of `object.name`.
    pub fn member(&mut self, object: ExprId, name: Node<'_>) -> ExprId {
        let expr = self.member_named(object, name.text());
        self.refer(expr, name, self.context.role)
    }

    /// `object.name`, without recording a use.
    pub fn member_named(&mut self, object: ExprId, name: &str) -> ExprId {
        self.intern(Expr::Member {
            object,
            name: Symbol::of(name),
        })
    }

    /// Reads a node whose two fields are an object and the name of its member.
    pub fn access(&mut self, node: Node<'_>, object: &str, name: &str) -> ExprId {
        let object = self.read(node.field(object));
        self.member(object, node.field(name))
    }

    /// A use of `object::name`.
    pub fn path(&mut self, object: ExprId, name: Node<'_>) -> ExprId {
        let expr = self.path_named(object, name.text());
        self.refer(expr, name, self.context.role)
    }

    /// `object::name`, without recording a use.
    pub fn path_named(&mut self, object: ExprId, name: &str) -> ExprId {
        self.intern(Expr::Path {
            object,
            name: Symbol::of(name),
        })
    }

    /// A name spelled out from the outermost namespace.
    pub fn absolute<'s>(&mut self, segments: impl IntoIterator<Item = &'s str>) -> ExprId {
        let root = self.intern(Expr::Root);
        segments.into_iter().fold(root, |object, segment| {
            self.path_named(object, segment.trim())
        })
    }

    /// What a qualified name may mean from here: below each namespace around the reader, innermost
    /// first, and last from the outermost one.
    pub fn below_namespaces(&mut self, segments: &[&str]) -> Vec<ExprId> {
        let mut names = Vec::new();
        let mut scope = self.context.scope;
        while let def = self.facts.def(scope)
            && def.kind == DefKind::Namespace
        {
            names.push(def.name);
            scope = def.parent;
        }
        let mut namespaces = vec![self.intern(Expr::Root)];
        for name in names.into_iter().rev() {
            let object = namespaces[namespaces.len() - 1];
            namespaces.push(self.intern(Expr::Path { object, name }));
        }
        let mut below = |namespace| {
            let segments = segments.iter();
            segments.fold(namespace, |object, segment| {
                self.path_named(object, segment.trim())
            })
        };
        namespaces.into_iter().rev().map(&mut below).collect()
    }

    pub fn module(&mut self, specifier: &str) -> ExprId {
        self.intern(Expr::Module(specifier.into()))
    }

    /// Reads `node` as a type or a namespace, not as a value of it.
    pub fn type_name(&mut self, node: Node<'_>) -> ExprId {
        let role = if self.in_annotation() {
            self.context.role
        } else {
            Role::Type
        };
        self.at(
            Context {
                role,
                ..self.context
            },
            |reader| reader.read(node),
        )
    }

    /// Reads a type, and returns a value of it.
    pub fn ty(&mut self, node: Node<'_>) -> ExprId {
        let named = self.type_name(node);
        self.instance(named)
    }

    /// As [`Self::ty`], for a type that is a parameter's, a result's or a field's.
    pub fn ty_as(&mut self, role: Role, node: Node<'_>) -> ExprId {
        self.at(
            Context {
                role,
                ..self.context
            },
            |reader| reader.ty(node),
        )
    }

    pub fn types<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Box<[ExprId]> {
        nodes.map(|node| self.ty(node)).collect()
    }

    pub fn values<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Box<[ExprId]> {
        nodes.map(|node| self.read(node)).collect()
    }

    /// A value of the type that `named` names. What is a value already stays as it is.
    pub fn instance(&mut self, named: ExprId) -> ExprId {
        match self.expr(named) {
            Expr::Name { .. } | Expr::Member { .. } | Expr::Path { .. } | Expr::Def(_) => {
                self.intern(Expr::Instance(named))
            }
            _ => named,
        }
    }

    /// A value of `base<arguments>`.
    pub fn generic<'t>(
        &mut self,
        base: Node<'_>,
        arguments: impl Iterator<Item = Node<'t>>,
    ) -> ExprId {
        let base = self.type_name(base);
        let arguments = self.types(arguments);
        self.intern(Expr::Generic { base, arguments })
    }

    pub fn builtin(&mut self, name: Symbol, arguments: &[ExprId]) -> ExprId {
        self.intern(Expr::Builtin {
            name,
            arguments: arguments.into(),
        })
    }

    /// A value of a library type without type arguments, such as a string.
    pub fn literal(&mut self, type_name: &str) -> ExprId {
        self.builtin(Symbol::of(type_name), &[])
    }

    /// Reads a list literal, whose first element stands for all.
    pub fn list(&mut self, node: Node<'_>) -> ExprId {
        let first = self.read(node.first());
        self.other_children(node, &[node.first()]);
        self.builtin(Symbol::SEQUENCE, &[first])
    }

    /// Reads the type of an array's elements, and returns a value of the array.
    pub fn array_of(&mut self, element: Node<'_>) -> ExprId {
        let element = self.ty(element);
        self.builtin(Symbol::SEQUENCE, &[element])
    }

    /// Reads a tuple of values, or in an annotation of types.
    pub fn tuple<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> ExprId {
        let parts = if self.in_annotation() {
            self.types(nodes)
        } else {
            self.values(nodes)
        };
        self.builtin(Symbol::TUPLE, &parts)
    }

    pub fn part(&mut self, of: ExprId, part: Part) -> ExprId {
        if of == ExprId::UNKNOWN {
            of
        } else {
            self.intern(Expr::Part { of, part })
        }
    }

    /// Reads `container`, and returns what it holds.
    pub fn part_of(&mut self, container: Node<'_>, part: Part) -> ExprId {
        let container = self.read(container);
        self.part(container, part)
    }

    /// Reads `container[...]`.
    pub fn index(&mut self, node: Node<'_>, container: Node<'_>) -> ExprId {
        let stored = self.part_of(container, Part::Stored);
        self.other_children(node, &[container]);
        stored
    }

    pub fn either(&mut self, first: ExprId, second: ExprId) -> ExprId {
        match (first, second) {
            (ExprId::UNKNOWN, only) | (only, ExprId::UNKNOWN) => only,
            _ if first == second => first,
            _ => self.intern(Expr::Either(first, second)),
        }
    }

    /// `first` if that turns out to be known, else `second`.
    pub fn or_else(&mut self, first: ExprId, second: ExprId) -> ExprId {
        match (first, second) {
            (ExprId::UNKNOWN, only) | (only, ExprId::UNKNOWN) => only,
            _ => self.intern(Expr::Else(first, second)),
        }
    }

    /// Reads alternatives: values, or in an annotation types.
    pub fn any_of<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> ExprId {
        nodes.into_iter().fold(ExprId::UNKNOWN, |earlier, node| {
            let value = if self.in_annotation() {
                self.ty(node)
            } else {
                self.read(node)
            };
            self.either(earlier, value)
        })
    }

    /// The type whose method is being read, as a name.
    pub fn own_type(&mut self) -> ExprId {
        match self.context.owner {
            Some(owner) if self.facts.def(owner).kind == DefKind::Extension => {
                self.facts.def(owner).value
            }
            Some(owner) => self.intern(Expr::Def(owner)),
            None => ExprId::UNKNOWN,
        }
    }

    /// The innermost module around the reader.
    pub fn own_module(&mut self) -> ExprId {
        let mut scope = self.context.scope;
        while self.facts.def(scope).kind != DefKind::Module {
            scope = self.facts.def(scope).parent;
        }
        self.intern(Expr::Def(scope))
    }

    /// `self` or `this`.
    pub fn this(&mut self) -> ExprId {
        self.locals.get(Symbol::THIS).unwrap_or_else(|| {
            let own = self.own_type();
            self.instance(own)
        })
    }

    /// Says what [`Self::this`] is for the rest of the current scope.
    pub fn set_this(&mut self, this: ExprId) {
        self.locals.push(Symbol::THIS, Some(this), true);
    }

    /// `super` or `base`.
    pub fn parent_instance(&mut self) -> ExprId {
        let this = self.this();
        self.intern(Expr::Super(this))
    }

    pub(super) fn refer(&mut self, expr: ExprId, site: Node<'_>, role: Role) -> ExprId {
        let from = self.context.enclosing;
        let role = if role == Role::Value && is_assigned(site) {
            Role::Write
        } else {
            role
        };
        // Searching a function's callers is worth it for a call, but not for every attribute that is read.
        let is_hopeless = match *self.expr(expr) {
            Expr::Member { mut object, .. } => {
                if let Expr::Member { object: inner, .. } = *self.expr(object) {
                    object = inner;
                }
                matches!(self.expr(object), Expr::Unknown | Expr::Passed { .. })
            }
            ref other => *other == Expr::Unknown,
        };
        if !is_hopeless && self.noted.insert((expr, from, role)) {
            self.facts.references.push(Reference {
                expr,
                from,
                line: site.line(),
                role,
            });
        }
        expr
    }

    /// Takes back the plain use just recorded for `expr`, which has turned out to be more than that.
    pub(super) fn retract(&mut self, expr: ExprId) {
        let is_use = |last: &mut Reference| {
            last.expr == expr && matches!(last.role, Role::Value | Role::Type)
        };
        if let Some(last) = self.facts.references.pop_if(is_use) {
            self.noted.remove(&(last.expr, last.from, last.role));
        }
    }
}
