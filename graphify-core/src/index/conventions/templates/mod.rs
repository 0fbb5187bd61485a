//! Templates: the names that they use, and who renders or includes them.
//!
//! A template is one node, its file. It provides the name that it is rendered by: its path below the folder of
//! templates, without extensions. It has no grammar here; the few forms that name code are found by pattern.

pub mod angular;
pub mod blade;
pub mod dotnet;
pub mod erb;
pub mod inertia;
pub mod jinja;
mod members;
pub mod rendering;
mod requests;

use std::sync::LazyLock;

use regex::Regex;

use super::lines::LineIndex;
use crate::graph::EdgeLabel;
use crate::index::facts::{DefId, Facts, Space, Target};
use crate::index::paths::{folder_of, name_of};
use crate::index::symbol::Symbol;

/// The folders that templates are named from.
const ROOTS: [&str; 6] = ["templates", "views", "Views", "Pages", "jinja2", "template"];

/// What frameworks and their users call a list of any model's rows.
const GENERIC_LISTS: [&str; 7] = [
    "object_list",
    "page_obj",
    "queryset",
    "results",
    "items",
    "rows",
    "list",
];

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"'[^'\n]*'|"[^"\n]*"|([.@:]?[A-Za-z_$][A-Za-z0-9_$]*)"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed, and tested")
}

/// The key of the template that is written as `name`.
pub fn key(name: &str) -> String {
    let file = name_of(name);
    let stem = file.split('.').next().unwrap_or(file);
    let folder = folder_of(name).trim_start_matches(['.', '/', '~']);
    format!("{folder}/{stem}").trim_start_matches('/').into()
}

/// The path of a template from the innermost folder that such names start at.
fn name_from_root(path: &str) -> Option<&str> {
    let starts = ROOTS.iter().filter_map(|root| {
        let folder = format!("{root}/");
        let mut found = path.rmatch_indices(&folder).map(|(offset, _)| offset);
        let offset = found.find(|&offset| offset == 0 || path[..offset].ends_with('/'))?;
        Some(offset + folder.len())
    });
    starts.min().map(|start| &path[start..])
}

/// A template that is being read.
struct Template<'s> {
    path: &'s str,
    source: &'s str,
    lines: LineIndex,
    facts: Facts,
    /// The first use of a name is enough.
    used: rustc_hash::FxHashSet<(Space, String)>,
}

impl<'s> Template<'s> {
    fn new(path: &'s str, source: &'s str) -> Self {
        let lines = LineIndex::new(source);
        let mut facts = Facts::of_file(path, lines.last());
        for name in name_from_root(path).into_iter().chain([path]) {
            facts
                .claims
                .provides(1, Target::Def(DefId::FILE), Space::Template, key(name));
        }
        let mut template = Self {
            path,
            source,
            lines,
            facts,
            used: Default::default(),
        };
        requests::read(&mut template);
        template
    }

    /// The line of a part of the source.
    fn line(&self, part: &str) -> u32 {
        self.lines
            .at(part.as_ptr() as usize - self.source.as_ptr() as usize)
    }

    /// The first group that takes part in each match of `pattern` in the source.
    fn find(&self, pattern: &Regex) -> Vec<&'s str> {
        groups(pattern, self.source).collect()
    }

    fn uses(&mut self, site: &str, label: EdgeLabel, space: Space, key: String) {
        if self.used.insert((space, key.clone())) {
            let line = self.line(site);
            self.facts.claims.uses(line, DefId::FILE, label, space, key);
        }
    }

    fn includes(&mut self, site: &str, name: &str) {
        self.uses(site, EdgeLabel::RENDERS, Space::Template, key(name));
    }

    fn links_to(&mut self, site: &str, route: &str) {
        self.uses(site, EdgeLabel::LINKS_TO, Space::RouteName, route.into());
    }

    /// Uses a name that `scope` gives to templates.
    fn uses_name(&mut self, scope: &str, name: &str) {
        self.uses(
            name,
            EdgeLabel::TEMPLATE_NAME,
            Space::TemplateName,
            scoped(scope, name),
        );
    }

    /// Calls the function `name`, or the method of `owner`, wherever it is defined.
    fn calls(&mut self, family: &str, owner: Option<&str>, name: &str) {
        let target = Target::Named {
            family: Symbol::of(family),
            owner: owner.map(Symbol::of),
            name: Symbol::of(name),
        };
        self.runs(name, target);
    }

    fn runs(&mut self, site: &str, target: Target) {
        let line = self.line(site);
        self.facts
            .claims
            .links(line, DefId::FILE, EdgeLabel::TEMPLATE_NAME, target);
    }

    /// Uses the members that `code` names, of the classes that its variables are named after.
    fn uses_members(&mut self, family: &str, variables: &members::Variables<'s>, code: &'s str) {
        for chain in members::chains(code) {
            // A loop's variable may say more than its list does, as in `for order in object_list`.
            let written = members::Variables::default().ways(chain);
            let mut ways = variables.ways(chain);
            let is_generic = |way: &Vec<members::Link<'_>>| GENERIC_LISTS.contains(&way[0].name);
            if ways.iter().any(is_generic) {
                ways = written;
            }
            for way in ways {
                for target in members::by_name(family, &way) {
                    self.runs(chain, target);
                }
            }
        }
    }
}

/// The key of a name that `scope` gives to templates.
fn scoped(scope: &str, name: &str) -> String {
    format!("{scope}#{name}")
}

fn groups<'s>(pattern: &Regex, text: &'s str) -> impl Iterator<Item = &'s str> {
    let matches = pattern.captures_iter(text);
    matches.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

/// The names in code that stand alone: no members, and nothing in a string.
fn free_names(code: &str) -> impl Iterator<Item = &str> {
    groups(&NAME, code).filter(|name| !name.starts_with(['.', '@', ':']))
}

/// Reads HTML, or a template in one of the languages that are written inside it. A plain page says nothing.
pub fn read_markup(path: &str, source: &str) -> Facts {
    let is_angular =
        path.ends_with(".html") && !source.contains("{%") && angular::is_template(path, source);
    let has_tags = source.contains("{%") || source.contains("{{ define ");
    if !is_angular && name_from_root(path).is_none() && !has_tags {
        return Facts::default();
    }
    let mut template = Template::new(path, source);
    if is_angular {
        angular::read(&mut template);
    } else {
        jinja::read(&mut template);
    }
    template.facts
}
