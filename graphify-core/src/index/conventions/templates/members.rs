//! The members that a template reaches through its variables, as in `{{ order.total }}`.
//!
//! Where the template belongs to a class, as in Angular and Razor, types are followed from there. Elsewhere nothing
//! says what a variable holds, so it is taken for the class that it is named after: `order`, `@order` and an item of
//! `orders` are an `Order`. There is an edge only if the project has such a class with such a member.

use std::sync::LazyLock;

use heck::ToUpperCamelCase;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::pattern;
use crate::index::conventions::words::singular;
use crate::index::facts::{Step, Target};
use crate::index::symbol::Symbol;

/// How many times a variable may be defined by another.
const MAX_ALIASES: usize = 4;
/// A longer chain is cut.
const MAX_NAMES: usize = 8;

/// Names with dots or arrows between them. A string is matched so that it is skipped.
static CHAIN: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z_][A-Za-z0-9_]*\$?(?:\(\))?";
    pattern(&format!(
        r#"'[^'\n]*'|"[^"\n]*"|((?:\.|->)?[$@]?{name}(?:(?:[?!&]?\.|\??->){name})*\??)"#
    ))
});

/// Each chain of names in some code that starts at a variable.
pub fn chains(code: &str) -> impl Iterator<Item = &str> {
    super::groups(&CHAIN, code).filter(|chain| !chain.starts_with(['.', '-']))
}

/// One name of a chain.
#[derive(Clone, Copy, PartialEq)]
pub struct Link<'s> {
    pub name: &'s str,
    is_called: bool,
    /// Whether a `?` follows, which in Ruby is a part of the name.
    is_asked: bool,
    /// How many times the chain goes on from an item of what this holds.
    items: usize,
}

fn links(chain: &str) -> Vec<Link<'_>> {
    let parts = chain.split(['.', '>']).take(MAX_NAMES);
    let links = parts.map(|part| Link {
        name: part
            .trim_start_matches(['$', '@'])
            .trim_end_matches(['(', ')', '?', '!', '&', '-']),
        is_called: part.contains('('),
        is_asked: part.ends_with('?'),
        items: 0,
    });
    links.collect()
}

/// The variables that a template defines itself. One that it defines in two ways is unknown.
#[derive(Default)]
pub struct Variables<'s>(FxHashMap<&'s str, Vec<Link<'s>>>);

impl<'s> Variables<'s> {
    /// Says that `name` holds what `code` starts with, or an item of that if `items` is not 0.
    pub fn define(&mut self, name: &'s str, code: &'s str, items: usize) {
        let mut links = chains(code).next().map(links).unwrap_or_default();
        if let Some(last) = links.last_mut() {
            last.items = items;
        }
        let known = self.0.entry(name).or_insert_with(|| links.clone());
        if *known != links {
            known.clear();
        }
    }

    /// Defines the variable of each loop that `pattern` finds, by its groups `item` and `all`.
    pub fn define_loops(&mut self, pattern: &Regex, source: &'s str) {
        for found in pattern.captures_iter(source) {
            if let (Some(item), Some(all)) = (found.name("item"), found.name("all")) {
                self.define(item.as_str(), all.as_str(), 1);
            }
        }
    }

    /// For each name that `chain` has itself, the way to it from a variable that the template is given.
    pub fn ways(&self, chain: &'s str) -> Vec<Vec<Link<'s>>> {
        let mut links = links(chain);
        let mut own = links.len();
        let written = own;
        let mut expanded = Vec::new();
        while let Some(held) = self.0.get(links[0].name)
            && !expanded.contains(&links[0].name)
        {
            if held.is_empty() || expanded.len() == MAX_ALIASES {
                return Vec::new();
            }
            expanded.push(links[0].name);
            let items = links[0].items;
            links.splice(..1, held.iter().copied());
            links[held.len() - 1].items += items;
            own = written - 1;
        }
        let ends = links.len() - own..links.len();
        ends.map(|end| links[..=end].to_vec()).collect()
    }
}

/// The member that `way` ends in, from an instance of `class`.
pub fn typed(family: &str, class: &str, way: &[Link<'_>]) -> Target {
    let mut steps = Vec::new();
    for (position, link) in way.iter().enumerate() {
        steps.push(Step::Member(Symbol::of(link.name)));
        if position + 1 < way.len() {
            steps.extend(link.is_called.then_some(Step::Call));
            steps.extend(std::iter::repeat_n(Step::Item, link.items));
        }
    }
    Target::Member {
        family: Symbol::of(family),
        class: Symbol::of(class),
        steps,
    }
}

/// What `way` may end in, in the class that the name before its last is named after.
pub fn by_name(family: &str, way: &[Link<'_>]) -> Vec<Target> {
    let [.., owner, member] = way else {
        return Vec::new();
    };
    let owner_name = owner.name.trim_start_matches("current_");
    let class = match owner.items {
        0 => owner_name.to_upper_camel_case(),
        _ => singular(owner_name.trim_end_matches("_list")).to_upper_camel_case(),
    };
    let name = member.name;
    // A property may be a getter.
    let getter = || format!("get{}", name.to_upper_camel_case());
    let names = match family {
        "ruby" if member.is_asked => vec![format!("{name}?")],
        "jvm" => vec![name.into(), getter()],
        "php" => vec![name.into(), format!("${name}"), getter()],
        _ => vec![name.into()],
    };
    let member_named = |name: &String| Target::Member {
        family: Symbol::of(family),
        class: Symbol::of(&class),
        steps: vec![Step::Member(Symbol::of(name))],
    };
    names.iter().map(member_named).collect()
}
