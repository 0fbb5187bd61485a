//! What frameworks mean by the names in strings, annotations and file paths.
//!
//! A [`Convention`] is shown the calls, annotations, classes and strings of a file, from the tree that its language has
//! just read, and writes [`Claims`]: this definition provides that key, this line uses it. It sees no other file.
//! `index::keys` joins the claims of all files. CONTRIBUTING.md shows how to add one.

mod data;
mod lines;
mod routes;
mod scan;
mod templates;
mod wiring;
mod words;

use scan::Scan;
use scan::syntax::{Call, is_class, is_string};

use super::facts::{Facts, Switches};
use super::reader::Reader;
use super::rules::Rules;
use super::syntax::Node;

/// The rules of one framework, or of a few that are written alike.
struct Convention {
    /// The families of languages that it is written in.
    families: &'static [&'static str],
    /// It counts only if some file imports one of these packages or depends on it. With none it always does, because
    /// nothing else is written that way.
    packages: &'static [&'static str],
    on_file: Option<fn(&mut Scan<'_, '_, '_>)>,
    on_call: Option<for<'t> fn(&mut Scan<'_, '_, 't>, Call<'t>)>,
    /// Is given the annotation, and the syntax that it is on.
    on_annotation: Option<for<'t> fn(&mut Scan<'_, '_, 't>, Call<'t>, Node<'t>)>,
    on_class: Option<for<'t> fn(&mut Scan<'_, '_, 't>, Node<'t>)>,
    on_string: Option<for<'t> fn(&mut Scan<'_, '_, 't>, Node<'t>)>,
}

static ALL: &[&Convention] = &[
    &routes::aspnet::ASP_NET,
    &routes::axum::AXUM,
    &routes::clients::CLIENTS,
    &routes::django::DJANGO,
    &routes::express::EXPRESS,
    &routes::fastapi::FASTAPI_AND_FLASK,
    &routes::files::FILE_ROUTES,
    &routes::go::GO_ROUTERS,
    &routes::grpc::GRPC,
    &routes::laravel::LARAVEL,
    &routes::nestjs::NEST_JS,
    &routes::rails::RAILS,
    &routes::spring::SPRING,
    &routes::tauri::TAURI,
    &wiring::beans::BEANS,
    &wiring::callables::PHP_CALLABLES,
    &wiring::callbacks::RAILS_CALLBACKS,
    &wiring::events::EMITTERS,
    &wiring::events::EVENT_CLASSES,
    &wiring::events::SIGNALS,
    &wiring::jobs::BULL,
    &wiring::jobs::CELERY,
    &wiring::jobs::JOB_CLASSES,
    &wiring::messages::BROKERS,
    &wiring::settings::DJANGO_SETTINGS,
    &wiring::settings::DOTTED_PATHS,
    #[cfg(feature = "lang-protobuf")]
    &data::messages::MESSAGES,
    &data::models::MODELS,
    &data::mybatis::MAPPERS,
    &data::named::NAMED_QUERIES,
    &data::queries::QUERIES,
    &data::relations::RELATIONS,
    &data::sql::SQL_STRINGS,
    &templates::angular::COMPONENTS,
    &templates::dotnet::CODE_BEHIND,
    &templates::erb::RAILS_VIEWS,
    &templates::inertia::INERTIA,
    &templates::jinja::TAG_LIBRARIES,
    &templates::rendering::RENDERING,
];

const _: () = assert!(ALL.len() <= Switches::BITS as usize);

impl Convention {
    const NONE: Self = Self {
        families: &[],
        packages: &[],
        on_file: None,
        on_call: None,
        on_annotation: None,
        on_class: None,
        on_string: None,
    };

    /// Whether `package` is one of its packages, or a part of one.
    fn owns(&self, package: &str) -> bool {
        self.packages.iter().any(|own| {
            let rest = package.strip_prefix(own);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/', ':', '-', '_']))
        })
    }
}

/// The conventions that a file switches on by naming these packages.
pub fn switches<'p>(packages: impl Iterator<Item = &'p str>) -> Switches {
    let mut switches = 0;
    for package in packages {
        for (position, convention) in ALL.iter().enumerate() {
            switches |= Switches::from(convention.owns(package)) << position;
        }
    }
    switches
}

/// Adds the claims of a file whose tree `reader` has just read.
pub fn read_tree(reader: &mut Reader<'_>, root: Node<'_>) {
    let family = reader.family();
    let mut conventions = Vec::new();
    for (position, &convention) in ALL.iter().enumerate() {
        if convention.families.contains(&family) {
            let needs = Switches::from(!convention.packages.is_empty()) << position;
            conventions.push((convention, needs));
        }
    }
    if conventions.is_empty() {
        return;
    }
    let switches = switches(reader.imported_packages());
    let mut scan = Scan::new(reader, root);
    scan.claims.switches = switches;
    show(&mut scan, &conventions, |scan, convention| {
        convention.on_file.map(|look| look(scan))
    });
    for node in root.descendants() {
        scan.enter(node);
        if let Some(call) = Call::of(node) {
            show(&mut scan, &conventions, |scan, convention| {
                convention.on_call.map(|look| look(scan, call))
            });
        } else if is_string(node) {
            show(&mut scan, &conventions, |scan, convention| {
                convention.on_string.map(|look| look(scan, node))
            });
        } else if is_class(node) {
            show(&mut scan, &conventions, |scan, convention| {
                convention.on_class.map(|look| look(scan, node))
            });
        } else if let Some((call, target)) = Call::annotation(node) {
            show(&mut scan, &conventions, |scan, convention| {
                convention
                    .on_annotation
                    .map(|look| look(scan, call, target))
            });
        }
    }
    let claims = scan.claims;
    reader.finish_claims(claims);
}

/// Shows something to each convention, and marks the claims that it makes as its own.
fn show<'r, 'a, 't>(
    scan: &mut Scan<'r, 'a, 't>,
    conventions: &[(&Convention, Switches)],
    look: impl Fn(&mut Scan<'r, 'a, 't>, &Convention) -> Option<()>,
) {
    for &(convention, needs) in conventions {
        let before = scan.claims.stated.len();
        scan.is_imported = scan.claims.switches & needs != 0;
        look(scan, convention);
        for stated in &mut scan.claims.stated[before..] {
            stated.needs = needs;
        }
    }
}

/// How the names in a template, a mapper or a schema resolve: by keys alone.
pub static RULES: Rules = Rules {
    family: "template",
    ..Rules::PLAIN
};

/// Makes the facts of a path and its text.
pub type ReadFile = fn(&str, &str) -> Facts;

/// The files that are in no programming language but that a framework gives a meaning, by extension.
pub static FORMATS: &[(&str, ReadFile)] = &[
    ("axaml", templates::dotnet::read_xaml),
    ("blade.php", templates::blade::read),
    ("cshtml", templates::dotnet::read_razor),
    ("ejs", templates::read_markup),
    ("erb", templates::erb::read),
    ("ftl", templates::read_markup),
    ("gohtml", templates::read_markup),
    ("haml", templates::erb::read),
    ("hbs", templates::read_markup),
    ("html", templates::read_markup),
    ("j2", templates::read_markup),
    ("jbuilder", templates::erb::read),
    ("jinja", templates::read_markup),
    ("jinja2", templates::read_markup),
    ("njk", templates::read_markup),
    ("prisma", data::prisma::read),
    ("pug", templates::read_markup),
    ("razor", templates::dotnet::read_razor),
    ("slim", templates::erb::read),
    #[cfg(feature = "lang-sql")]
    ("sql", data::schema::read),
    ("tmpl", templates::read_markup),
    ("twig", templates::read_markup),
    ("xaml", templates::dotnet::read_xaml),
    ("xml", data::mybatis::read),
];
