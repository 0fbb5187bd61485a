//! Types, namespaces and imports.

use super::signature::{self, MAX_SIGNATURE};
use super::{Context, Doc, Reader, one_line, type_key};
use crate::graph::{Kind, Lines};
use crate::index::facts::{
    Def, DefId, DefKind, Expr, ExprId, Facts, NodeInfo, Reference, Role, Visibility,
};
use crate::index::paths::name_of;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// Of a longer qualifier only the end is kept, so that names do not grow with their nesting.
const MAX_QUALIFIER: usize = 1000;
/// Namespaces inside this many scopes are merged with the one around them.
const MAX_NAMESPACE_DEPTH: usize = 100;

impl Facts {
    /// The facts of a file that defines nothing yet.
    pub fn of_file(path: &str, last_line: u32) -> Self {
        let mut file = Def::new(Symbol::ANONYMOUS, DefKind::Module, DefId::FILE);
        let lines = Lines {
            first: 1,
            name: 1,
            last: last_line,
        };
        file.info = Some(NodeInfo::new(Kind::File, "", name_of(path), lines));
        Self {
            defs: vec![file],
            exprs: vec![Expr::Unknown],
            ..Self::default()
        }
    }
}

impl NodeInfo {
    pub fn new(kind: Kind, qualifier: &str, name: &str, lines: Lines) -> Box<Self> {
        let qualified_name = if qualifier.is_empty() {
            name.into()
        } else {
            [qualifier, name].join(".")
        };
        Box::new(Self {
            kind,
            name_start: (qualified_name.len() - name.len()) as u32,
            qualified_name: qualified_name.into(),
            lines,
            signature: "".into(),
            doc: "".into(),
            keywords: "".into(),
            is_test: false,
        })
    }
}

impl Reader<'_> {
    /// Adds a definition that resolves names but is no node of the graph.
    pub fn hidden(&mut self, def_kind: DefKind, name: &str) -> DefId {
        let name = Symbol::of(name);
        let Context {
            scope, visibility, ..
        } = self.context;
        if !self.in_type() && visibility != Visibility::ExportOnly {
            self.locals.unbind(name);
        }
        let id = DefId(self.facts.defs.len() as u32);
        if !self.in_type()
            && let Some(redefinitions) = &mut self.redefinitions
        {
            let takes_over =
                scope == DefId::FILE && matches!(def_kind, DefKind::Function | DefKind::Type);
            redefinitions
                .entry(name)
                .and_modify(|latest| *latest = takes_over.then_some(id))
                .or_default();
        }
        self.facts.defs.push(Def {
            visibility,
            ..Def::new(name, def_kind, scope)
        });
        id
    }

    /// Adds a node for the syntax `whole`. Its signature is the text before `body`.
    pub fn define(&mut self, kind: Kind, name: Node<'_>, whole: Node<'_>, body: Node<'_>) -> DefId {
        self.define_as(kind, name.text(), name.or(whole).line(), whole, body)
    }

    /// As [`Self::define`], for a name that is not the text of one node.
    pub fn define_as(
        &mut self,
        kind: Kind,
        name: &str,
        line: u32,
        whole: Node<'_>,
        body: Node<'_>,
    ) -> DefId {
        let def_kind = match kind {
            Kind::Class | Kind::Struct | Kind::Interface | Kind::Trait | Kind::Enum => {
                DefKind::Type
            }
            Kind::Function | Kind::Method | Kind::Constructor | Kind::Macro => DefKind::Function,
            Kind::Property => DefKind::Property,
            Kind::Variant => DefKind::Variant,
            Kind::Type => DefKind::TypeAlias,
            Kind::Module => DefKind::Module,
            _ => DefKind::Variable,
        };
        let kind = if kind == Kind::Function && self.in_type() {
            Kind::Method
        } else {
            kind
        };
        let id = self.hidden(def_kind, name);
        self.def(id).is_abstract = matches!(kind, Kind::Interface | Kind::Trait);
        if kind == Kind::Constructor && self.language.rules.constructor.is_none() {
            self.def(id).name = Symbol::CONSTRUCTOR;
        }
        if !name.is_empty() {
            self.def(id).info = Some(self.info(kind, name, line, whole, body));
            self.note_definition(whole, id);
        }
        id
    }

    pub(super) fn info(
        &self,
        kind: Kind,
        name: &str,
        line: u32,
        whole: Node<'_>,
        body: Node<'_>,
    ) -> Box<NodeInfo> {
        let name = &name[..name.floor_char_boundary(MAX_SIGNATURE)];
        let (doc, first) = Doc::above(whole, self.context.enclosing_start);
        let lines = Lines {
            first: first.min(line),
            name: line,
            last: whole.last_line().max(line),
        };
        let mut info = NodeInfo::new(kind, self.qualifier(), name, lines);
        info.signature = signature::of(kind, whole, body);
        info.is_test = self
            .facts
            .def(self.context.enclosing)
            .info
            .as_ref()
            .is_some_and(|enclosing| enclosing.is_test);
        doc.fill(&mut info);
        info
    }

    fn qualifier(&self) -> &str {
        let enclosing = self
            .facts
            .def(self.context.enclosing)
            .info
            .as_ref()
            .filter(|info| info.kind != Kind::File);
        let name = enclosing.map_or("", |info| &info.qualified_name);
        &name[name.floor_char_boundary(name.len().saturating_sub(MAX_QUALIFIER))..]
    }

    /// Sets a definition's documentation, where it is not the comment above it.
    pub fn document(&mut self, def: DefId, doc: &Doc) {
        if let Some(info) = &mut self.def(def).info {
            doc.fill(info);
        }
    }

    /// Marks a definition, and all that is defined in it from now on, as test code.
    pub fn mark_test(&mut self, def: DefId) {
        if let Some(info) = &mut self.def(def).info {
            info.is_test = true;
        }
    }

    /// Reads the inside of a definition whose syntax is `whole`.
    pub fn within<T>(
        &mut self,
        def: DefId,
        whole: Node<'_>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let def_kind = self.facts.def(def).kind;
        let mut context = Context {
            scope: def,
            visibility: Visibility::Everywhere,
            ..self.context_of(def, whole)
        };
        context.is_local = matches!(def_kind, DefKind::Function | DefKind::Property);
        let is_owner = matches!(def_kind, DefKind::Type | DefKind::Extension);
        if is_owner {
            context.owner = Some(def);
        }
        self.scoped(context, |reader| {
            if is_owner {
                reader.locals.unbind(Symbol::THIS);
            }
            read(reader)
        })
    }

    /// Reads syntax that belongs to a definition but is outside its scope, such as a decorator.
    pub fn on_behalf_of<T>(
        &mut self,
        def: DefId,
        whole: Node<'_>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.at(self.context_of(def, whole), read)
    }

    /// Reads syntax that the grammar has put in a function by mistake, in the nearest scope that `fits`.
    pub fn hoisted<T>(
        &mut self,
        fits: impl Fn(DefKind) -> bool,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outward = |start| {
            self.scopes_from(start)
                .map(|scope| (scope, self.facts.def(scope)))
        };
        let scope = outward(self.context.scope)
            .find(|(_, def)| fits(def.kind))
            .map_or(DefId::FILE, |(id, _)| id);
        let enclosing = outward(scope)
            .find(|(_, def)| def.info.is_some())
            .map_or(DefId::FILE, |(id, _)| id);
        let owner = outward(scope)
            .find(|(_, def)| def.kind == DefKind::Type)
            .map(|(id, _)| id);
        let locals = std::mem::take(&mut self.locals);
        let result = self.at(
            Context {
                scope,
                enclosing,
                owner,
                is_local: false,
                ..self.context
            },
            read,
        );
        self.locals = locals;
        result
    }

    /// `scope` and each scope around it, the file last.
    fn scopes_from(&self, scope: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(scope), |&scope| match scope {
            DefId::FILE => None,
            _ => Some(self.facts.def(scope).parent),
        })
    }

    fn context_of(&self, def: DefId, whole: Node<'_>) -> Context {
        match self.facts.def(def).info {
            Some(_) => Context {
                enclosing: def,
                enclosing_start: Some(whole.start()),
                role: Role::Value,
                ..self.context
            },
            None => self.context,
        }
    }

    /// Defines a type with a `name` and a `body` field, and reads its header and then its body.
    pub fn class(&mut self, kind: Kind, node: Node<'_>, header: impl FnOnce(&mut Self)) -> ExprId {
        let body = node.field("body");
        let def = self.define(kind, node.field("name"), node, body);
        self.within(def, node, |reader| {
            header(reader);
            reader.children(body);
        });
        self.intern(Expr::Def(def))
    }

    /// Reads a supertype of the type or extension that the reader is in.
    pub fn base(&mut self, node: Node<'_>) {
        let before = self.facts.references.len();
        let base = self.in_header(|reader| reader.ty(node));
        let mut named = base;
        while let Expr::Instance(inner) | Expr::Generic { base: inner, .. } = *self.expr(named) {
            named = inner;
        }
        if let Some(plain) = self.facts.references[before..]
            .iter()
            .position(|used| used.expr == named)
        {
            self.facts.references.remove(before + plain);
        }
        self.inherit(base, node);
    }

    /// Reads supertypes, in which only the type's parameters are in scope and not its members.
    pub fn in_header<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.at(
            Context {
                header_of: Some(self.context.scope),
                ..self.context
            },
            read,
        )
    }

    /// Adds a supertype that has been read already.
    pub fn inherit(&mut self, base: ExprId, site: Node<'_>) {
        let from = self.context.scope;
        self.def(from).operands.push(base);
        self.facts.references.push(Reference {
            expr: base,
            from,
            line: site.line(),
            role: Role::Inherit,
        });
    }

    /// Declares a type parameter of the definition that the reader is in, or adds bounds to it.
    pub fn type_parameter<'t>(&mut self, name: Node<'_>, bounds: impl Iterator<Item = Node<'t>>) {
        let key = (self.context.scope, type_key(Symbol::of(name.text())));
        let known = self.variables.get(&key).map(|&(def, _)| def);
        let def = known.unwrap_or_else(|| self.hidden(DefKind::TypeParam, name.text()));
        self.variables.insert(key, (def, true));
        self.def(def).is_private = true;
        let bounds = self.types(bounds);
        self.def(def).operands.extend(bounds);
    }

    /// Starts adding members to a type called `name`. Set its target with [`Self::extend`] from within.
    pub fn extension(&mut self, name: &str) -> DefId {
        let def = self.hidden(DefKind::Extension, "");
        // The info only names the members; the linker makes no node of it.
        let mut info = NodeInfo::new(
            Kind::Other,
            self.qualifier(),
            &one_line(name, MAX_SIGNATURE),
            Lines::default(),
        );
        info.is_test = self
            .facts
            .def(self.context.enclosing)
            .info
            .as_ref()
            .is_some_and(|enclosing| enclosing.is_test);
        self.def(def).info = Some(info);
        def
    }

    /// Says which type the extension that the reader is in extends.
    pub fn extend(&mut self, target: ExprId) {
        self.retract(target);
        let scope = self.context.scope;
        self.def(scope).value = target;
    }

    /// Puts the rest of the current definition in a namespace. `outer` is the kind of all but its last segment.
    pub fn enter_namespace<'s>(
        &mut self,
        segments: impl IntoIterator<Item = &'s str>,
        outer: DefKind,
    ) {
        let room = MAX_NAMESPACE_DEPTH.saturating_sub(self.scopes_from(self.context.scope).count());
        let mut segments = segments.into_iter().take(room).peekable();
        while let Some(segment) = segments.next() {
            let def_kind = if segments.peek().is_some() {
                outer
            } else {
                DefKind::Namespace
            };
            self.context.scope = self.hidden(def_kind, segment.trim());
        }
    }

    /// Makes `name` mean `target` in this scope of this file.
    pub fn alias(&mut self, name: &str, target: ExprId) {
        self.imports.insert(Symbol::of(name), target);
        let def = self.hidden(DefKind::Alias, name);
        self.def(def).value = target;
        self.def(def).is_private = true;
    }

    /// What the latest import of `name` made it mean.
    pub fn imported(&self, name: &str) -> Option<&Expr> {
        let target = self.imports.get(&Symbol::of(name))?;
        Some(self.expr(*target))
    }

    /// Makes the file `module` a part of this module, under `name`.
    pub fn submodule(&mut self, name: &str, module: ExprId) {
        let def = self.hidden(DefKind::Submodule, name);
        self.def(def).value = module;
    }

    /// Brings every member of `source` into this scope.
    pub fn wildcard(&mut self, source: ExprId) {
        let def = self.hidden(DefKind::Wildcard, "");
        self.def(def).value = source;
    }

    /// Lets the file name every member of `module` that nothing else gives a meaning.
    pub fn set_prelude(&mut self, module: ExprId) {
        self.facts.prelude = Some(module);
    }

    /// Records that the definition `def` stands in for `general` on one platform.
    pub fn stand_in(&mut self, def: DefId, general: ExprId) {
        if let Some(info) = &self.facts.def(def).info {
            self.facts.references.push(Reference {
                expr: general,
                from: def,
                line: info.lines.name,
                role: Role::Override,
            });
        }
    }

    /// Records an import of `target`. `package` names what it comes from if that is not in the project.
    pub fn import(&mut self, target: ExprId, package: &str, site: Node<'_>) {
        self.refer(target, site, Role::Import);
        if !package.is_empty() {
            self.facts.packages.push((target, package.into()));
        }
    }
}
