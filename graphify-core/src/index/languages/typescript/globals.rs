//! Names that a Vue application can use without importing them.
//!
//! Components that are registered or found by their folder, and functions that Nuxt or a plugin
//! imports automatically, become members of the application. That is the nearest `package.json`, so two
//! applications in one repository keep their names apart. A file cannot know whether its application
//! imports anything automatically, so it makes its offer to one of the specifiers below, which
//! [`find`] resolves only if the application takes it up.

use super::paths::{bundler_configs, nearest_package};
use super::syntax::{callee_name, name_of_file};
use super::values::{arguments_of, exports};
use crate::graph::FileId;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Visibility};
use crate::index::layout::{Layout, Target};
use crate::index::paths::{folder_of, join};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

const APPLICATION: &str = "<application>";
/// The application, if it knows `components/user/Card.vue` as `UserCard`.
const BY_PATH: &str = "<components by path>";
/// The application, if it knows that file as `Card`.
const BY_STEM: &str = "<components by stem>";
/// The application, if it imports the exports of the offering file automatically.
const AUTO_IMPORTS: &str = "<auto-imports>";
/// The application, if it imports anything automatically.
const PRELUDE: &str = "<prelude>";

/// The library type from which every Vue component inherits.
const VUE_INSTANCE: &str = "<Vue instance>";
/// How a `.vue` file names its own component.
const OWN_COMPONENT: &str = "<component>";

/// Only files in a folder of one of these names offer their exports.
const OFFERING_FOLDERS: [&str; 5] = ["composables", "hooks", "store", "stores", "utils"];
/// Where Nuxt looks, below the application or one of `SOURCE_FOLDERS`.
const NUXT_FOLDERS: [&str; 5] = [
    "composables",
    "utils",
    "stores",
    "server/utils",
    "shared/utils",
];
const SOURCE_FOLDERS: [&str; 3] = ["", "app", "src"];

/// `UserCard` for `user-card`, `user_card` or `userCard`.
pub fn pascal_case(name: &str) -> String {
    let mut pascal = String::with_capacity(name.len());
    for word in name.split(['-', '_', '.']) {
        let mut letters = word.chars();
        pascal.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        pascal.extend(letters);
    }
    pascal
}

pub fn camel_case(name: &str) -> String {
    let mut camel = pascal_case(name);
    if let Some(first) = camel.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    camel
}

pub fn of_application(reader: &mut Reader<'_>, name: &str) -> ExprId {
    let application = reader.module(APPLICATION);
    reader.member_named(application, name)
}

/// The application's component that the tag `name`, in Pascal case, stands for.
pub fn component(reader: &mut Reader<'_>, name: &str) -> ExprId {
    let component = of_application(reader, name);
    // Nuxt loads a component late if its tag starts with `Lazy`.
    let Some(eager) = name.strip_prefix("Lazy") else {
        return component;
    };
    let eager = of_application(reader, eager);
    reader.or_else(component, eager)
}

/// Adds members to `target`, which is defined elsewhere.
fn extend(reader: &mut Reader<'_>, target: ExprId, kind: DefKind, members: &[(Symbol, ExprId)]) {
    let extension = reader.hidden(DefKind::Extension, "");
    reader.def(extension).value = target;
    for &(name, value) in members {
        let member = reader.hidden(kind, "");
        let member = reader.def(member);
        member.name = name;
        member.parent = extension;
        member.value = value;
        member.visibility = Visibility::Everywhere;
    }
}

fn offer(reader: &mut Reader<'_>, specifier: &str, members: &[(Symbol, ExprId)]) {
    let application = reader.module(specifier);
    extend(reader, application, DefKind::Alias, members);
}

pub fn offer_to_application(reader: &mut Reader<'_>, members: &[(Symbol, ExprId)]) {
    offer(reader, APPLICATION, members);
}

/// A variable rather than an alias, so that of several applications' the nearest is chosen.
fn add_vue_member(reader: &mut Reader<'_>, name: &str, value: ExprId) {
    let instance = reader.literal(VUE_INSTANCE);
    extend(
        reader,
        instance,
        DefKind::Variable,
        &[(Symbol::of(name), value)],
    );
}

pub fn inherit_vue_members(reader: &mut Reader<'_>, component: DefId) {
    reader.def(component).value = reader.literal(VUE_INSTANCE);
}

/// The component whose code is running.
pub fn current_instance(reader: &mut Reader<'_>) -> ExprId {
    if reader.path.ends_with(".vue") {
        reader.lookup(OWN_COMPONENT)
    } else {
        reader.literal(VUE_INSTANCE)
    }
}

/// Makes the members of `props` those of the file's component, so that its template can name them.
pub fn declare_props(reader: &mut Reader<'_>, props: ExprId) {
    let own = Symbol::of(OWN_COMPONENT);
    let alias = reader.top_level().find(|(_, def)| def.name == own);
    if let Some((_, alias)) = alias
        && let Expr::Def(component) = *reader.expr(alias.value)
    {
        let earlier = reader.def(component).value;
        reader.def(component).value = reader.either(props, earlier);
    }
}

/// Introduces the component of a `.vue` file to its own code and to its application.
pub fn declare_vue_file(reader: &mut Reader<'_>, component: DefId) {
    inherit_vue_members(reader, component);
    let this = reader.intern(Expr::Def(component));
    reader.alias(OWN_COMPONENT, this);
    let path = format!("/{}", reader.path);
    let Some((_, relative)) = path.split_once("/components/") else {
        return;
    };
    let stem = pascal_case(name_of_file(relative));
    offer(reader, BY_STEM, &[(Symbol::of(&stem), this)]);
    offer(
        reader,
        BY_PATH,
        &[(Symbol::of(&name_by_path(relative)), this)],
    );
}

/// Nuxt's name for a component: its folders and its stem, less the folders that the stem repeats.
fn name_by_path(relative: &str) -> String {
    let mut segments: Vec<_> = folder_of(relative).split('/').map(pascal_case).collect();
    let file = relative.rsplit('/').next().unwrap_or(relative);
    let stem = match file.split('.').next().unwrap_or(file) {
        "index" | "Index" => String::new(),
        stem => pascal_case(stem),
    };
    let starts_stem = |start: &usize| {
        let rest = stem.strip_prefix(&segments[*start..].concat());
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let repeated = (0..segments.len()).find(starts_stem);
    segments.truncate(repeated.unwrap_or(segments.len()));
    segments.concat() + &stem
}

/// Lets the file name what its application imports automatically.
pub fn import_automatically(reader: &mut Reader<'_>) {
    let application = reader.module(PRELUDE);
    reader.set_prelude(application);
}

/// Offers the exports of a file that has been read to an application that imports them automatically.
pub fn offer_exports(reader: &mut Reader<'_>) {
    let mut folders = folder_of(reader.path).split('/');
    if !folders.any(|folder| OFFERING_FOLDERS.contains(&folder)) {
        return;
    }
    let exported = exports(reader);
    let object = reader.own_module();
    let mut members = Vec::new();
    for (_, name) in exported {
        let value = reader.intern(Expr::Member { object, name });
        let known_as = match name {
            Symbol::DEFAULT_EXPORT => Symbol::of(&camel_case(name_of_file(reader.path))),
            name => name,
        };
        members.push((known_as, value));
    }
    offer(reader, AUTO_IMPORTS, &members);
}

/// Reads `app.component("Name", Name)` or `Vue.filter("name", f)`, given the call as it has been read.
pub fn registration(reader: &mut Reader<'_>, call: Node<'_>, result: ExprId) {
    let method = callee_name(call);
    if !matches!(method, "component" | "filter") {
        return;
    }
    let [_, value] = *arguments_of(reader, result) else {
        return;
    };
    let key = call.field("arguments").first();
    let name = match key.kind() {
        "string" => key.first().text(),
        // `app.component(Card.name, Card)`
        _ if key.field("property").text() == "name" => key.field("object").text(),
        _ => return,
    };
    if method == "component" {
        offer(
            reader,
            APPLICATION,
            &[(Symbol::of(&pascal_case(name)), value)],
        );
    } else if call.field("function").field("object").text() == "Vue" {
        add_vue_member(reader, name, value);
    }
}

/// Whether every Vue component has the members of `object`.
pub fn is_vue_prototype(object: Node<'_>) -> bool {
    object.text() == "Vue.prototype" || object.field("property").text() == "globalProperties"
}

/// Reads `Vue.prototype.name = value`, if that is what the assignment to `target` is.
pub fn assignment(reader: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    if is_vue_prototype(target.field("object")) {
        add_vue_member(reader, target.field("property").text(), value);
    }
}

/// Whether `specifier` is one of this module's, or Nuxt's way to name its automatic imports.
pub fn is_own_specifier(specifier: &str) -> bool {
    specifier.starts_with('<') || matches!(specifier, "#imports" | "#components")
}

/// What one of this module's specifiers names in the file `importer`.
pub fn find(layout: &Layout, importer: FileId, specifier: &str) -> Option<Target> {
    let folder = folder_of(layout.path(importer));
    let application = nearest_package(layout, folder)?;
    if specifier == APPLICATION {
        return Some(application);
    }
    let (root, package) = layout.manifest(application)?;
    let is_nuxt = package.depends_on("nuxt");
    let has_plugin = match specifier {
        AUTO_IMPORTS | PRELUDE => package.depends_on("unplugin-auto-import"),
        _ => package.depends_on("unplugin-vue-components"),
    };
    if !is_nuxt && !has_plugin {
        return None;
    }
    if specifier == PRELUDE || specifier.starts_with('#') {
        return Some(application);
    }
    let configs = bundler_configs(layout, root);
    let is_flat = configs.iter().any(|(_, config)| config.has_flat_components);
    let is_below_root = |relative: &str| {
        let (relative, is_deep) = match relative.split_once("/*") {
            Some((fixed, rest)) => (fixed, rest.contains(['*', '/'])),
            None => (relative, false),
        };
        let path = layout.path(importer);
        let wanted = SOURCE_FOLDERS.iter();
        wanted
            .filter_map(|source| join(&join(root, source)?, relative))
            .any(|wanted| match path.strip_prefix(&wanted) {
                Some("") => true,
                Some(rest) if rest.starts_with('/') => {
                    is_deep || !rest[1..].contains('/') || rest.contains("/index.")
                }
                _ => false,
            })
    };
    let is_taken_up = match specifier {
        BY_PATH => is_nuxt && !is_flat && is_below_root("components/**"),
        BY_STEM => (!is_nuxt || is_flat) && is_below_root("components/**"),
        _ => {
            let mut listed = configs.iter().flat_map(|(_, config)| &config.auto_imports);
            listed.any(|folder| is_below_root(folder))
                || is_nuxt && NUXT_FOLDERS.into_iter().any(is_below_root)
        }
    };
    is_taken_up.then_some(application)
}
