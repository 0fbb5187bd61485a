//! Vuex, whose actions, mutations and getters are named in strings.
//!
//! A store's file offers each to its application under the string that names it, such as `user/login`.
//! A module's namespace is taken to be its path below `modules/`, which is how stores are assembled.

use super::globals;
use super::syntax::callee_name;
use crate::index::facts::{Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

const SECTIONS: [&str; 3] = ["actions", "mutations", "getters"];

fn key(section: &str, path: &str) -> String {
    format!("<{section}>{path}")
}

/// The Vuex module that a file is a part of.
struct Module {
    /// `user/` for `store/modules/user.js`, `store/user/actions.js` or `user/store.js`.
    namespace: String,
    /// What its own code knows it by. Modules in different folders may have one namespace.
    place: String,
}

impl Module {
    /// `None` outside a store.
    fn of(path: &str) -> Option<Self> {
        let (stem, _) = path.rsplit_once('.')?;
        let is_name = |segment: &&str| {
            !matches!(*segment, "modules" | "index") && !SECTIONS.contains(segment)
        };
        let segments: Vec<_> = stem.split('/').filter(is_name).collect();
        let store = segments.iter().position(|folder| *folder == "store")?;
        let names = match (&segments[..store], &segments[store + 1..]) {
            ([.., feature], []) if *feature != "src" => std::slice::from_ref(feature),
            (_, inner) => inner,
        };
        Some(Self {
            namespace: names.iter().flat_map(|name| [*name, "/"]).collect(),
            place: format!("/{}/", segments.join("/")),
        })
    }
}

/// Offers the members of the store in a file that has been read.
pub fn offer_members(reader: &mut Reader<'_>, program: Node<'_>) {
    let Some(Module { namespace, place }) = Module::of(reader.path) else {
        return;
    };
    let stem = reader.path.rsplit(['/', '.']).nth(1).unwrap_or_default();
    // Whether a module has a namespace may be said in another of its files, or be Nuxt's rule.
    let may_be_global = !program.text().contains("namespaced: true");
    let mut members = Vec::new();
    for (id, def) in reader.definitions() {
        let Some(info) = def.info.as_ref().filter(|_| def.kind.is_callable()) else {
            continue;
        };
        let mut names = info.qualified_name.rsplit('.');
        let name = names.next().unwrap_or_default();
        let section = names.next().unwrap_or(stem);
        if SECTIONS.contains(&section) {
            members.push((key(section, &format!("{namespace}{name}")), id));
            members.push((key(section, &format!("{place}{name}")), id));
            if may_be_global {
                members.push((key(section, name), id));
            }
        }
    }
    let as_offered = |(key, def): (String, _)| (Symbol::of(&key), reader.intern(Expr::Def(def)));
    let members: Vec<_> = members.into_iter().map(as_offered).collect();
    if !members.is_empty() {
        globals::offer_to_application(reader, &members);
    }
}

/// Reads `dispatch("user/login")` or `commit("SET_NAME")` as a call of what it names.
pub fn dispatch(reader: &mut Reader<'_>, call: Node<'_>) {
    let section = match callee_name(call) {
        "dispatch" => "actions",
        "commit" => "mutations",
        _ => return,
    };
    let name = call.field("arguments").first();
    if name.kind() != "string" {
        return;
    }
    let path = name.first().text();
    let mut member = globals::of_application(reader, &key(section, path));
    // Inside a module, a name is that module's own.
    if let Some(Module { place, .. }) = Module::of(reader.path) {
        let own = globals::of_application(reader, &key(section, &format!("{place}{path}")));
        member = reader.or_else(own, member);
    }
    reader.invoke(member, name, [].into_iter());
}

/// Records the use of a getter in `store.getters.name`, if that is what `access` is.
pub fn getter(reader: &mut Reader<'_>, access: Node<'_>) {
    if access.field("object").field("property").text() == "getters" {
        let name = access.field("property");
        let getter = globals::of_application(reader, &key("getters", name.text()));
        reader.use_value(getter, name);
    }
}

/// The members that `...mapActions("user", ["login"])` and its kin give to a component.
pub fn mapped<'t>(reader: &mut Reader<'_>, call: Node<'t>) -> Vec<(&'t str, ExprId)> {
    let section = match callee_name(call) {
        "mapActions" => "actions",
        "mapMutations" => "mutations",
        "mapGetters" => "getters",
        _ => return Vec::new(),
    };
    let arguments = call.field("arguments");
    let source = arguments.first();
    let mut members = Vec::new();
    for entry in arguments.last().children() {
        let named = entry.field("value").or(entry);
        if named.kind() != "string" {
            continue;
        }
        let name = named.first().text();
        let member = match source.kind() {
            // Pinia has the same helpers, which take the store.
            "identifier" => {
                let store = reader.lookup(source.text());
                reader.member_named(store, name)
            }
            "string" => {
                let path = format!("{}/{name}", source.first().text());
                globals::of_application(reader, &key(section, &path))
            }
            _ => globals::of_application(reader, &key(section, name)),
        };
        let alias = entry.field("key").or(named).text();
        members.push((alias.trim_matches(['"', '\'']), member));
    }
    members
}
