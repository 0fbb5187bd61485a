//! Reads the code in a component's template, piece by piece, so that one bad piece spoils no other.

use rustc_hash::FxHashSet;

use super::super::functions::pattern;
use super::super::syntax::bare;
use super::super::{globals, hooks};
use super::markup::Span;
use super::outline::{Bound, Item, Outline};
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Part};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// Scopes that are nested deeper than this are merged with the one around them.
const MAX_DEPTH: usize = 200;

/// The one-word tags of HTML, SVG and Vue. Any other may be a component, even in lower case.
const BUILT_IN_TAGS: &str = "a abbr address area article aside audio b base blockquote body br button canvas caption \
    circle cite code col colgroup component data datalist dd defs del details dialog div dl dt ellipse em embed fieldset \
    figcaption figure filter footer form g h1 h2 h3 h4 h5 h6 head header hr html i iframe image img input ins kbd label \
    legend li line link main map mark marker mask menu meta meter nav noscript object ol optgroup option output p path \
    pattern picture polygon polyline pre progress q rect s search section select slot small source span stop strong sub \
    summary sup svg switch symbol table tbody td template text textarea tfoot th thead time title tr track transition u \
    ul use var video view";

struct Template {
    component: ExprId,
    /// What `this.$refs` is.
    references: DefId,
    /// The names at the top of the scripts that the template can use.
    script_names: FxHashSet<Symbol>,
    /// Those of them that are imported.
    imported_names: FxHashSet<Symbol>,
    /// In Vue, the names that have been made to mean a member of the component.
    member_names: Option<FxHashSet<Symbol>>,
    sees_imports: bool,
    line_ends: Vec<usize>,
}

pub fn read(
    reader: &mut Reader<'_>,
    component: DefId,
    program: Node<'_>,
    source: &str,
    outline: &Outline<'_>,
) {
    let mut template = Template {
        component: reader.intern(Expr::Def(component)),
        references: reader.within(component, program, |reader| {
            reader.hidden(DefKind::Variable, "$refs")
        }),
        script_names: FxHashSet::default(),
        imported_names: FxHashSet::default(),
        member_names: reader.path.ends_with(".vue").then(FxHashSet::default),
        sees_imports: !outline.hides_script_names,
        line_ends: memchr::memchr_iter(b'\n', source.as_bytes()).collect(),
    };
    if template.sees_imports {
        for (_, def) in reader.top_level() {
            template.script_names.insert(def.name);
            if def.kind == DefKind::Alias {
                template.imported_names.insert(def.name);
            }
        }
    }
    reader.lambda(program, |reader| {
        reader.set_this(template.component);
        template.items(reader, &mut outline.items.iter(), 0);
    });
}

impl Template {
    /// Reads up to the end of the current scope.
    fn items(
        &mut self,
        reader: &mut Reader<'_>,
        items: &mut std::slice::Iter<'_, Item<'_>>,
        depth: usize,
    ) {
        let mut merged = 0;
        while let Some(item) = items.next() {
            match *item {
                Item::StartScope if depth == MAX_DEPTH => merged += 1,
                Item::StartScope => reader.block(|reader| self.items(reader, items, depth + 1)),
                Item::EndScope if merged > 0 => merged -= 1,
                Item::EndScope => return,
                Item::Tag { name, reference } => self.tag(reader, name, reference),
                Item::Expression(code) => {
                    self.expression(reader, code);
                }
                Item::Model(code) => {
                    self.parse(reader, ("", code, " += 0"), |reader, program| {
                        reader.children(program)
                    });
                }
                Item::Handler(code) => self.handler(reader, code),
                Item::Variables {
                    patterns,
                    ref value,
                } => self.variables(reader, patterns, value),
            }
        }
    }

    /// Parses `code` between `before` and `after`, and hands its syntax to `read`.
    fn parse(
        &mut self,
        reader: &mut Reader<'_>,
        (before, code, after): (&str, Span<'_>, &str),
        read: impl FnOnce(&mut Reader<'_>, Node<'_>) -> ExprId,
    ) -> ExprId {
        if code.text.trim().is_empty() {
            return ExprId::UNKNOWN;
        }
        let source = [before, code.text, after].concat();
        reader.reparse(&source, self.line(code), |reader, program| {
            self.declare_members(reader, program);
            read(reader, program)
        })
    }

    fn line(&self, span: Span<'_>) -> u32 {
        self.line_ends.partition_point(|&end| end < span.offset) as u32 + 1
    }

    /// In a Vue template, `save` is `this.save` unless the scripts bind that name.
    fn declare_members(&mut self, reader: &mut Reader<'_>, program: Node<'_>) {
        let Some(member_names) = &mut self.member_names else {
            return;
        };
        for name in program.descendants() {
            if matches!(name.kind(), "identifier" | "shorthand_property_identifier")
                && let symbol = Symbol::of(name.text())
                && !self.script_names.contains(&symbol)
                && !reader.is_local(name.text())
                && member_names.insert(symbol)
            {
                let mut member = reader.member_named(self.component, name.text());
                if self.sees_imports {
                    let imported = globals::of_application(reader, name.text());
                    member = reader.or_else(member, imported);
                }
                reader.alias(name.text(), member);
            }
        }
    }

    fn expression(&mut self, reader: &mut Reader<'_>, code: Span<'_>) -> ExprId {
        self.parse(reader, ("(", code, "\n)"), |reader, program| {
            reader.other_children(program, &[program.first()]);
            reader.last_child(program.first())
        })
    }

    fn handler(&mut self, reader: &mut Reader<'_>, code: Span<'_>) {
        self.parse(reader, ("", code, ""), |reader, program| {
            let handler = bare(program.first().first());
            let is_named = program.first().kind() == "expression_statement"
                && matches!(handler.kind(), "identifier" | "member_expression")
                && !program.nth(1).exists();
            if is_named {
                reader.call(handler, [].into_iter())
            } else {
                reader.children(program)
            }
        });
    }

    fn variables(&mut self, reader: &mut Reader<'_>, patterns: Span<'_>, value: &Bound<'_>) {
        let mut value = match *value {
            Bound::Unknown => ExprId::UNKNOWN,
            Bound::Value(code) => self.expression(reader, code),
            Bound::ItemOf(code) => {
                let list = self.expression(reader, code);
                reader.part(list, Part::Item)
            }
        };
        let function = format!("({}) => 0", patterns.text);
        reader.reparse(&function, self.line(patterns), |reader, program| {
            for parameter in program.first().first().field("parameters").children() {
                let declared = reader.ty(parameter.field("type"));
                let held = reader.or_else(declared, value);
                pattern(reader, parameter.field("pattern"), held);
                value = ExprId::UNKNOWN;
            }
            ExprId::UNKNOWN
        });
    }

    /// A tag calls its component.
    fn tag(&mut self, reader: &mut Reader<'_>, name: Span<'_>, reference: Option<Span<'_>>) {
        if BUILT_IN_TAGS.split(' ').any(|tag| tag == name.text) {
            return;
        }
        let component = if self.member_names.is_some() && !name.text.contains('.') {
            let component = self.vue_component(reader, name.text);
            reader.reparse("tag", self.line(name), |reader, site| {
                reader.invoke(component, site, [].into_iter())
            });
            component
        } else {
            self.parse(reader, ("", name, ""), |reader, program| {
                let callee = program.first().first();
                let component = reader.read(callee);
                reader.invoke(component, callee, [].into_iter());
                component
            })
        };
        let Some(reference) = reference else { return };
        reader.store(self.references, reference.text, component, component);
        if self.script_names.contains(&Symbol::of(reference.text)) {
            let held = hooks::reference_to(reader, component);
            reader.store(DefId::FILE, reference.text, held, held);
        }
    }

    /// `<user-card>` is the scripts' `userCard` or `UserCard`, or else one that is registered.
    fn vue_component(&self, reader: &mut Reader<'_>, tag: &str) -> ExprId {
        let pascal = globals::pascal_case(tag);
        let camel = globals::camel_case(tag);
        // A variable such as `pagination` often stands beside the component `<pagination>`.
        let names = if camel == tag && tag.contains(char::is_uppercase) {
            &self.script_names
        } else {
            &self.imported_names
        };
        if !tag.starts_with(char::is_uppercase) && names.contains(&Symbol::of(&camel)) {
            return reader.lookup(&camel);
        }
        if self.script_names.contains(&Symbol::of(&pascal)) {
            return reader.lookup(&pascal);
        }
        let own = reader.member_named(self.component, &pascal);
        let global = globals::component(reader, &pascal);
        reader.or_else(own, global)
    }
}
