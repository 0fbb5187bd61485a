//! Keeps what could be a secret out of the graph, whose exports get shared.
//!
//! No value of a variable enters the graph. What does is the names, the headers and the first words of
//! comments and documents. A literal in those is left out unless it is plainly harmless: losing one costs a
//! reader a look at the source, and keeping one may cost a key.

use std::borrow::Cow;

use super::paths::name_of;
use crate::graph::is_document;

/// What stands in for a literal that is left out.
const GAP: &str = "…";
/// A document with one of these words in its name is not read.
const TELLING_NAMES: [&str; 7] = [
    "secret",
    "secrets",
    "credential",
    "credentials",
    "password",
    "passwords",
    "passwd",
];
/// The same in scripts that have no spaces between words.
const TELLING_UNSPACED: [&str; 15] = [
    "密码",
    "密碼",
    "口令",
    "密钥",
    "秘钥",
    "密鑰",
    "金鑰",
    "私钥",
    "凭证",
    "凭据",
    "憑證",
    "令牌",
    "机密",
    "パスワード",
    "비밀번호",
];
/// What follows a word that ends in one of these, and a colon or an equals sign, is its value.
const TELLING_KEYS: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "pass",
    "secret",
    "token",
    "key",
    "credential",
    "credentials",
    "authorization",
];
const TOKEN_PREFIXES: [&str; 10] = [
    "sk-",
    "sk_",
    "pk_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "AKIA",
    "AIza",
];
/// A run of letters and digits this long, which switches between them this often, is no word.
const RANDOM_LENGTH: usize = 16;
const RANDOM_SWITCHES: usize = 4;
const QUOTES: [char; 2] = ['"', '\''];

/// Whether a file is not to be read at all. Source code is read whatever its name.
pub fn is_secret_file(path: &str) -> bool {
    let name = name_of(path).to_lowercase();
    let is_telling = name
        .split(['.', '-', '_', ' '])
        .any(|word| TELLING_NAMES.contains(&word))
        || TELLING_UNSPACED.iter().any(|word| name.contains(word));
    name.starts_with(".env") || is_document(path) && is_telling
}

/// A line of a comment or a document, cut where a value starts, and without any word that looks like a key.
pub fn scrub(line: &str) -> Cow<'_, str> {
    let (kept, is_cut) = match value_start(line) {
        Some(start) => (line[..start].trim_end(), true),
        None => (line, false),
    };
    if !is_cut && !kept.split_whitespace().any(is_key_like) {
        return line.into();
    }
    let mut words: Vec<_> = kept
        .split_whitespace()
        .map(|word| if is_key_like(word) { GAP } else { word })
        .collect();
    if is_cut {
        words.push(GAP);
    }
    words.join(" ").into()
}

/// Whether a string in an annotation, quotes and all, only says where a handler is reached.
pub fn is_route(literal: &str) -> bool {
    let text = literal.trim_matches(QUOTES);
    let is_of_path = |letter: char| letter.is_alphanumeric() || "/-_.{}<>[]:*".contains(letter);
    let is_path = text.contains('/') && !text.contains("://") && text.chars().all(is_of_path);
    is_path && !is_key_like(text) || matches!(text, "GET" | "POST" | "PUT" | "PATCH" | "DELETE")
}

/// A route's path with a parameter for each segment that looks like a key, as a webhook's may.
pub fn without_keys(path: &str) -> String {
    let segments = path.split('/');
    let kept = segments.map(|segment| if is_key_like(segment) { "{}" } else { segment });
    kept.collect::<Vec<_>>().join("/")
}

/// Where the first value starts: a string in code that is commented out, or whatever follows a telling key.
fn value_start(line: &str) -> Option<usize> {
    for (position, sign) in line.match_indices(['=', ':', '：', '(', '[', '{']) {
        let start = position + sign.len();
        let value = line[start..].trim_start_matches(['=', '>', '[', '(', '{', ' ', '\t']);
        let is_string = value
            .trim_start_matches(['r', 'b', 'f', 'u', '@'])
            .starts_with(QUOTES);
        if is_string || sign == "=" && value.starts_with('`') {
            return Some(start);
        }
        if matches!(sign, "=" | ":" | "：") && !value.is_empty() && ends_in_key(&line[..position])
        {
            return Some(start);
        }
    }
    // A later argument of a call, or the value of a macro.
    let is_code =
        line.trim_end().ends_with([')', ';']) && line.contains('(') || line.starts_with("define ");
    let quote = if is_code {
        line.find(" \"").or_else(|| line.find(", '"))
    } else {
        None
    };
    quote.or_else(|| Some(line.find("Bearer ")? + "Bearer".len()))
}

fn ends_in_key(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '\t', '"', '\'', '`', '*']);
    let ends_in = |key: &&str| {
        let end = text
            .len()
            .checked_sub(key.len())
            .and_then(|start| text.get(start..));
        end.is_some_and(|end| end.eq_ignore_ascii_case(key))
    };
    TELLING_KEYS.iter().chain(&TELLING_UNSPACED).any(ends_in)
}

/// Whether a word is a URL with a password, has a vendor's prefix, or holds a random run.
fn is_key_like(word: &str) -> bool {
    if word.len() < 8 {
        return false;
    }
    let authority = word
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next());
    let user = authority.and_then(|authority| authority.rsplit_once('@'));
    let bare = word.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
    user.is_some_and(|(user, _)| user.contains(':'))
        || has_digit && TOKEN_PREFIXES.iter().any(|prefix| bare.starts_with(prefix))
        || has_digit
            && word
                .split(|letter: char| !letter.is_ascii_alphanumeric())
                .any(is_random)
}

fn is_random(run: &str) -> bool {
    let pairs = run.as_bytes().windows(2);
    let switches = pairs.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    run.len() >= RANDOM_LENGTH && switches.count() >= RANDOM_SWITCHES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_go_and_prose_stays() {
        for (line, expected) in [
            (r#"const apiKey = "hunter2";"#, "const apiKey = …"),
            ("DB_PASSWORD=hunter2", "DB_PASSWORD= …"),
            (r#"connect(host, "hunter2");"#, "connect(host, …"),
            ("headers = {'X-Auth': 'hunter2'}", "headers = …"),
            ("root password: hunter2", "root password: …"),
            ("数据库密码：hunter2", "数据库密码： …"),
            ("Uses postgres://app:hunter2@db/shop here", "Uses … here"),
            ("Try sk-hunter22 or 9f8e7d6c5b4a39281706", "Try … or …"),
            ("Send Bearer hunter2", "Send Bearer …"),
        ] {
            assert_eq!(scrub(line), expected);
        }
        for prose in [
            r#"Return the "name" of the user's token (see RFC 6750)."#,
            "Note: uses Base64UrlSafeEncoder and https://example.com/a:b@c",
        ] {
            assert_eq!(scrub(prose), prose);
        }
    }

    #[test]
    fn only_a_route_stays_in_an_annotation() {
        let kept = [r#""/users/{id}""#, "'api/[controller]'", r#""POST""#];
        let dropped = [
            r#""${jwt.secret:a/b}""#,
            r#""hunter2""#,
            r#""/hook/9f8e7d6c5b4a39281706""#,
        ];
        assert_eq!(
            (kept.map(is_route), dropped.map(is_route)),
            ([true; 3], [false; 3])
        );
    }
}
