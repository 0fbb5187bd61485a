//! Django's templates, Jinja and Twig, Thymeleaf, FreeMarker, Go's templates, and those of Node.

use std::sync::LazyLock;

use regex::Regex;

use super::members::Variables;
use super::{Template, groups, key, pattern, scoped};
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{Call, name_of, unquoted};
use crate::index::facts::{DefId, Space, Target};
use crate::index::syntax::Node;

/// The tags, filters and globals that Python gives to templates.
pub static TAG_LIBRARIES: Convention = Convention {
    families: &["python"],
    on_call: Some(registered),
    on_annotation: Some(decorated),
    ..Convention::NONE
};

static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{%(.*?)%\}|\{\{(.*?)\}\}"));
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\{%-? *(?:extends|include|import|from|embed) +["']([^"']+)|th:(?:replace|insert|include)="(?:~\{)?([A-Za-z0-9_/-]+)|include\( *["']([^"']+)|\{\{-? *template +"([^"]+)"#,
    )
});
static ROUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^-? *url +|(?-u:\b)(?:url_for|path|url)\( *)["']([^"']+)"#));
/// A tag, a filter, or a call of a global.
static USED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^-? *([a-z_][a-z0-9_]*) |\| *([a-z_][a-z0-9_]*)|[ (]([a-z_][A-Za-z0-9_]*)\(")
});

/// Go's templates name their parts themselves.
static DEFINED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\{\{-? *define +"([^"]+)""#));
static JAVA_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{([^}]*)\}"));
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<%(.*?)%>"));
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:\{%-? *for +|th:each=")(?<item>[A-Za-z0-9_]+)(?: +in +| *(?:, *[A-Za-z]+ *)?: *\$\{)(?<all>[A-Za-z0-9_.]+)"#,
    )
});

/// The family of languages that fills a template in, and the pattern of the code in it.
fn dialect(template: &Template<'_>) -> (&'static str, &'static Regex) {
    match template.path.rsplit('.').next().unwrap_or_default() {
        "twig" => ("php", &CODE),
        "njk" | "hbs" => ("javascript", &CODE),
        "ejs" => ("javascript", &SCRIPT),
        "ftl" => ("jvm", &JAVA_CODE),
        _ if template.source.contains(" th:") => ("jvm", &JAVA_CODE),
        _ => ("python", &CODE),
    }
}

pub(super) fn read(template: &mut Template<'_>) {
    let (family, code) = dialect(template);
    let mut variables = Variables::default();
    variables.define_loops(&LOOP, template.source);
    for code in template.find(code) {
        template.uses_members(family, &variables, code);
    }
    for name in template.find(&DEFINED) {
        let line = template.line(name);
        let file = Target::Def(DefId::FILE);
        template
            .facts
            .claims
            .provides(line, file, Space::Template, key(name));
    }
    for name in template.find(&INCLUDE) {
        template.includes(name, name);
    }
    for code in template.find(&CODE) {
        for route in groups(&ROUTE, code) {
            // Flask writes a blueprint's name with a dot where Django writes a namespace with a colon.
            template.links_to(route, &route.replace('.', ":"));
        }
        // What `{{ name }}` starts with is a variable.
        let start = code.as_ptr() as usize - template.source.as_ptr() as usize;
        let is_tag = template.source[..start].ends_with('%');
        for name in groups(&USED, code) {
            if is_tag
                || !code.trim_start().starts_with(name)
                || code.trim_start()[name.len()..].starts_with('(')
            {
                template.uses_name("python", name);
            }
        }
    }
}

fn is_registration(call: Call<'_>) -> bool {
    let is_django = call.receiver.text() == "register"
        && matches!(
            call.name,
            "filter" | "tag" | "simple_tag" | "simple_block_tag" | "inclusion_tag"
        );
    is_django || call.name.ends_with("template_filter") || call.name.ends_with("template_global")
}

fn decorated<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>, function: Node<'t>) {
    if is_registration(call) {
        let given = if call.name == "inclusion_tag" {
            call.option("name")
        } else {
            call.argument(0).or(call.option("name"))
        };
        let name = scan
            .string(given)
            .unwrap_or_else(|| name_of(function).into());
        scan.provides(function, Space::TemplateName, scoped("python", &name));
    }
}

/// `register.filter("name", function)` and `env.globals.update(name=function)`.
fn registered<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let named: Vec<_> = match call.name {
        "update" if matches!(call.receiver_name(), "globals" | "filters") => {
            call.keywords().collect()
        }
        _ if is_registration(call) && call.argument(0).exists() => {
            vec![(call.argument(0), call.last_argument())]
        }
        _ => return,
    };
    for (name, function) in named {
        let function = Target::Callable(scan.value(function));
        scan.claims.provides(
            name.line(),
            function,
            Space::TemplateName,
            scoped("python", unquoted(name)),
        );
    }
}
