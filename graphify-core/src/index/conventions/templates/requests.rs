//! The requests that a page's forms, htmx attributes and inline scripts make, where the template writes out the path.

use std::sync::LazyLock;

use regex::Regex;

use super::{Template, groups, pattern};
use crate::http::Methods;
use crate::index::facts::{Claim, DefId, Piece, Text};

/// The attributes of a form.
static FORM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<form[ \t\n]((?:"(?:\{\{.*?\}\}|[^"])*"|[^">])*)>"#));
static ACTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|[ \t\n:])action="((?:\{\{.*?\}\}|[^"])*)""#));
static METHOD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"method="([A-Za-z]+)""#));
/// Browsers only send GET and POST, so frameworks take another method from a hidden field.
static HIDDEN_METHOD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:@method\(|method_field\(|name="_method" value=)["']([A-Za-z]+)"#)
});
static HTMX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"hx-(get|post|put|patch|delete)="((?:\{\{.*?\}\}|[^"])*)""#));
static COMPUTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\$\{.*?\}|\{\$.*?\}"));
/// Laravel's `url("/path")` and Thymeleaf's `@{/path}`.
static WRAPPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\{\{ *url\(["']([^"']*["'] *\.?)|^@\{([^(]*)[(}]"#));

/// `fetch("/x")`, `$.post("/x/" + id)`, or the `url` among the options of `$.ajax`.
static SCRIPTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(fetch|(?:\$|axios)\.[a-zA-Z]+|url *:)[( ]*["'`](/(?:\{\{.*?\}\}|[^"'`\n])*["'`] *\+?)"#,
    )
});
static OPTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:type|method) *: *["']([A-Za-z]+)"#));
/// How far from its URL a request's method is looked for.
const NEAR_BYTES: usize = 160;

/// The method among the options that are written around `url`, in the same call.
fn method_near<'s>(source: &'s str, url: &str) -> Option<&'s str> {
    let start = url.as_ptr() as usize - source.as_ptr() as usize;
    let before = &source[source.ceil_char_boundary(start.saturating_sub(NEAR_BYTES))..start];
    let after = &source[start..source.floor_char_boundary(start + url.len() + NEAR_BYTES)];
    let sides = [before.rsplit(['(', ';']).next(), after.split(';').next()];
    sides
        .into_iter()
        .flatten()
        .find_map(|side| groups(&OPTION, side).next())
}

pub(super) fn read(template: &mut Template<'_>) {
    let source = template.source;
    let mut tags = FORM.captures_iter(source).peekable();
    while let Some(found) = tags.next() {
        let (_, [tag]) = found.extract();
        let next = tags.peek().map(|next| next.get_match().start());
        let inside = &source[found.get_match().end()..next.unwrap_or(source.len())];
        let inside = inside.split("</form").next().unwrap_or_default();
        let method = groups(&HIDDEN_METHOD, inside)
            .chain(groups(&METHOD, tag))
            .next();
        if let Some(action) = groups(&ACTION, tag).next() {
            request(template, method.unwrap_or("get"), action);
        }
    }
    for (_, [method, url]) in HTMX.captures_iter(source).map(|found| found.extract()) {
        request(template, method, url);
    }
    for (_, [client, url]) in SCRIPTED.captures_iter(source).map(|found| found.extract()) {
        let named = client.split_once('.').map(|(_, method)| method);
        let usual = if client == "fetch" { "get" } else { "" };
        let method = named.or_else(|| method_near(source, url)).unwrap_or(usual);
        request(template, method, url);
    }
}

fn request(template: &mut Template<'_>, method: &str, written: &str) {
    let path = groups(&WRAPPED, written).next().unwrap_or(written);
    let mut url = Text::default();
    let known = path.trim_end_matches(['.', '+', ' ', '"', '\'', '`']);
    for (position, literal) in COMPUTED.split(known).enumerate() {
        if position > 0 {
            url.push(Piece::Unknown);
        }
        url.push(Piece::Literal(literal.into()));
    }
    if path.ends_with(['.', '+']) {
        url.push(Piece::Unknown);
    }
    // Any other path is relative to the page's own.
    if url.starts_with("/") || path != written {
        let claim = Claim::Requests {
            from: DefId::FILE,
            methods: Methods::named(method).unwrap_or_default(),
            url,
            base: Text::default(),
            through: None,
            is_certain: true,
        };
        template.facts.claims.add(template.line(written), claim);
    }
}
