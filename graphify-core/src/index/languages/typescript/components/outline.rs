//! What a single-file component holds, in terms that Vue, Svelte and Astro share.

use super::markup::{Span, Tag};

/// An end tag closes one of this many open elements, or nothing.
const MAX_UNCLOSED: usize = 64;

#[derive(Default)]
pub struct Outline<'s> {
    pub scripts: Vec<Span<'s>>,
    /// Whether the scripts are TypeScript without JSX, in which `<T>` is a type.
    pub is_typescript: bool,
    /// Whether the template sees only the component's members, as in Vue without `<script setup>`.
    pub hides_script_names: bool,
    /// The template, in source order.
    pub items: Vec<Item<'s>>,
    /// The elements that have not ended yet, each with the number of scopes that end with it.
    open_elements: Vec<(&'s str, usize)>,
}

pub enum Item<'s> {
    /// A tag that may name a component. `reference` is the name that the script knows the instance by.
    Tag {
        name: Span<'s>,
        reference: Option<Span<'s>>,
    },
    Expression(Span<'s>),
    /// What an event runs: a function or statements.
    Handler(Span<'s>),
    /// What a two-way binding assigns to.
    Model(Span<'s>),
    /// Declares variables until the scope ends. They are written as a list of parameters, of which the
    /// first holds `value`.
    Variables {
        patterns: Span<'s>,
        value: Bound<'s>,
    },
    StartScope,
    EndScope,
}

pub enum Bound<'s> {
    Unknown,
    Value(Span<'s>),
    ItemOf(Span<'s>),
}

impl<'s> Outline<'s> {
    /// Adds the content of a `<script>`, unless it is data or a language that we do not read.
    pub fn add_script(&mut self, tag: &Tag<'s>) {
        let language = tag.attribute("lang").map_or("js", |lang| lang.text);
        let media_type = tag.attribute("type").map_or("module", |own| own.text);
        let is_code = matches!(language, "js" | "jsx" | "ts" | "tsx" | "typescript")
            && (media_type == "module" || media_type.ends_with("script"));
        if is_code {
            self.is_typescript |= matches!(language, "ts" | "typescript");
            self.scripts.push(tag.raw_text);
        }
    }

    pub fn start_element(&mut self, name: &'s str) {
        self.open_elements.push((name, 0));
    }

    /// Declares variables that last until the innermost element ends.
    pub fn declare(&mut self, patterns: Span<'s>, value: Bound<'s>) {
        if let Some((_, scopes)) = self.open_elements.last_mut() {
            *scopes += 1;
        }
        self.items.push(Item::StartScope);
        self.items.push(Item::Variables { patterns, value });
    }

    /// Ends the innermost element called `name`, and any that were left open in it.
    pub fn end_element(&mut self, name: &str) {
        let mut innermost_first = self.open_elements.iter().rev().take(MAX_UNCLOSED);
        let Some(inner) = innermost_first.position(|&(open, _)| open == name) else {
            return;
        };
        let position = self.open_elements.len() - 1 - inner;
        for (_, scopes) in self.open_elements.drain(position..) {
            self.items.extend((0..scopes).map(|_| Item::EndScope));
        }
    }

    pub fn is_in_element(&self) -> bool {
        !self.open_elements.is_empty()
    }
}
