//! What counts as a secret: which variables a server does not inherit, and which values are never shown.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode_str;

/// What is shown in place of a secret.
pub(crate) const HIDDEN: &str = "[hidden]";

const SECRET_PARTS: &[&str] = &[
    "KEY",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "SECRET",
    "TOKEN",
    "CREDENTIAL",
];
/// These count only as whole words, since `PATH` and `GIT_AUTHOR_NAME` are harmless.
const SECRET_WORDS: &[&str] = &[
    "AUTH",
    "AUTHORIZATION",
    "COOKIE",
    "DSN",
    "JWT",
    "PASS",
    "PAT",
    "PWD",
    "WEBHOOK",
];

/// Whether a variable of this process is passed on to a server.
pub(crate) fn is_inherited(name: &OsStr, value: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    if name.starts_with("CBM_") {
        return true;
    }
    let value = value.to_string_lossy();
    !name.starts_with("DSH_") && !is_secret(&name, &value) && !holds_secret(&value)
}

/// Whether a secret stands inside a value, as in a connection string or a list of options.
fn holds_secret(value: &str) -> bool {
    let mut found = Vec::new();
    if !is_path(value) {
        find_within(value, &mut found);
    }
    found.iter().any(|secret| !secret.is_empty())
}

fn is_path(value: &str) -> bool {
    Path::new(value).has_root()
}

/// The values in the settings and the inherited environment that are hidden wherever they show up.
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(env: &BTreeMap<String, String>, arguments: &[String]) -> Self {
        let mut inherited = BTreeMap::new();
        for (name, value) in std::env::vars_os() {
            if is_inherited(&name, &value) {
                let text = |text: &OsStr| text.to_string_lossy().into_owned();
                inherited.insert(text(&name), text(&value));
            }
        }
        // Hiding a path or a short value would only garble the message that explains a failure.
        let configured = env.values().map(String::as_str);
        let mut found: Vec<_> = configured
            .filter(|value| value.len() >= 8 && !is_path(value))
            .collect();
        for (name, value) in env.iter().chain(&inherited) {
            if is_secret(name, value) {
                found.push(value);
            }
            if !is_path(value) {
                find_within(value, &mut found);
            }
        }
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        found.extend(after_secret_words(&arguments));
        for argument in arguments {
            let option = argument
                .split_once('=')
                .filter(|(name, _)| !name.contains([' ', '/', ':']));
            let (name, value) = option.unwrap_or(("", argument));
            if is_secret(name, value) {
                found.push(value);
            }
            find_within(argument, &mut found);
        }
        // A server may print what it has decoded from a URL.
        let spellings = |value: &str| {
            [
                value.to_owned(),
                percent_decode_str(value).decode_utf8_lossy().into_owned(),
            ]
        };
        let mut values: Vec<_> = found
            .into_iter()
            .flat_map(spellings)
            .filter(|value| value.len() >= 4)
            .collect();
        values.sort_by_key(|value| Reverse(value.len()));
        values.dedup();
        Self(values)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }
}

/// The values in `--token VALUE` and `Bearer VALUE`.
fn after_secret_words<'a>(words: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let announces = |word: &str| {
        word.starts_with('-') && !word.contains('=') && is_secret(word, "")
            || word.eq_ignore_ascii_case("Bearer")
    };
    words
        .windows(2)
        .filter(move |pair| announces(pair[0]) && !pair[1].starts_with('-'))
        .map(|pair| pair[1])
}

/// Adds the secrets inside a header, an assignment, a URL, JSON or a shell's command line.
fn find_within<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    /// How much is taken of a secret inside another. All of each would take quadratic memory.
    const NESTED_BYTES: usize = 1024;

    let words: Vec<_> = text
        .split_whitespace()
        .map(|word| word.trim_matches(QUOTES))
        .collect();
    found.extend(after_secret_words(&words));
    found.extend(words.iter().filter_map(|word| oracle_password(word)));

    let query_start = text.find('?').unwrap_or(text.len());
    let mut covered = 0;
    for (at, sign) in text.match_indices(['=', ':']) {
        let name = last_name(text[..at].trim_end_matches(QUOTES));
        let mut after = &text[at + 1..];
        if sign == ":"
            && let Some(address) = after.strip_prefix("//")
        {
            find_in_address(name, address, found);
        } else if is_secret(name, "") {
            if at < covered {
                after = &after[..after.floor_char_boundary(NESTED_BYTES)];
            }
            let value = assigned_value(after, at > query_start);
            covered = covered.max(at + value.len());
            found.push(value);
            // Where it ends is not known, and a server may print it without its scheme, as in `Basic VALUE`.
            found.extend(
                value
                    .split([' ', '&', ';', ','])
                    .find(|part| !is_auth_scheme(part)),
            );
        }
    }
}

const QUOTES: [char; 2] = ['"', '\''];

/// The name that `text` ends with.
fn last_name(text: &str) -> &str {
    let is_outside = |letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter);
    text.rsplit(is_outside).next().unwrap_or_default()
}

/// The value that `text` starts with, up to a closing quote or the next parameter of a query.
fn assigned_value(text: &str, is_in_query: bool) -> &str {
    let ends_value = |letter: char| QUOTES.contains(&letter) || (letter == '&' && is_in_query);
    let text = text.trim_start().trim_start_matches(QUOTES);
    text.split(ends_value).next().unwrap_or_default()
}

fn is_auth_scheme(word: &str) -> bool {
    ["Bearer", "Basic", "Token"]
        .iter()
        .any(|scheme| word.eq_ignore_ascii_case(scheme))
}

/// Adds the credentials in what follows `scheme://`.
fn find_in_address<'a>(scheme: &str, address: &'a str, found: &mut Vec<&'a str>) {
    let Some(user) = user_of(address) else {
        return;
    };
    if let Some((_, password)) = user.split_once(':') {
        found.push(password);
    }
    // Over HTTP, a user with no password is a token.
    if scheme.starts_with("http") {
        found.push(user);
    }
}

/// The password in `jdbc:oracle:thin:USER/PASSWORD@HOST`.
fn oracle_password(word: &str) -> Option<&str> {
    let (_, address) = word.split_once("jdbc:oracle:")?;
    let (credentials, _) = address.split_once('@')?;
    Some(credentials.split_once('/')?.1)
}

/// What stands before the `@` in a URL without its scheme.
fn user_of(address: &str) -> Option<&str> {
    address
        .split('/')
        .next()?
        .rsplit_once('@')
        .map(|(user, _)| user)
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name
            .split(['_', '-'])
            .any(|word| SECRET_WORDS.contains(&word))
        || is_url_with_password(value)
}

fn is_url_with_password(value: &str) -> bool {
    value
        .split_once("://")
        .and_then(|(_, address)| user_of(address))
        .is_some_and(|user| user.contains(':'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    fn inherited(variable: &str) -> bool {
        let (name, value) = variable.split_once('=').unwrap();
        is_inherited(name.as_ref(), value.as_ref())
    }

    #[test]
    fn secrets_are_dropped_by_name_or_by_value() {
        for variable in [
            "DEEPSEEK_API_KEY=x",
            "github_token=x",
            "PGPASSWORD=x",
            "MYSQL_PWD=x",
            "GH_PAT=x",
            "SSH_AUTH_SOCK=/x",
            "dsh_home=/x",
            "DATABASE_URL=postgres://me:pw@localhost/db",
            "SPRING_DATASOURCE_URL=jdbc:mysql://h/db?user=u&password=x",
            "DB_URL=jdbc:sqlserver://h:1433;user=u;password=x",
            "DB_URL=jdbc:oracle:thin:scott/x@h:1521:db",
            "ConnectionStrings__Db=Server=h;Uid=u;Pwd=x",
            "STORAGE=AccountName=a;AccountKey=x",
            "JAVA_OPTS=-Xmx1g -Ddb.password=x",
            "TOOL_OPTS=--token x",
        ] {
            assert!(!inherited(variable), "{variable}");
        }
    }

    #[test]
    fn credentials_among_the_arguments_are_hidden() {
        let line = "--api-key=abcd1 --token abcd2 --no-auth --root /work db://me:abcd3@localhost";
        let secrets = Settings::command("server", line.split(' ')).secrets();
        assert_eq!(
            secrets.hide(line),
            "--api-key=[hidden] --token [hidden] --no-auth --root /work [hidden]"
        );
    }

    #[test]
    fn secrets_inside_an_argument_are_hidden_there_and_alone() {
        for (argument, shown) in [
            ("Authorization: Bearer sk-1234", "Authorization: [hidden]"),
            ("--header=X-Api-Key:sk-1234", "--header=X-Api-Key:[hidden]"),
            (
                "Proxy-Authorization: Basic sk-1234",
                "Proxy-Authorization: [hidden]",
            ),
            ("GITHUB_TOKEN=sk-1234", "GITHUB_TOKEN=[hidden]"),
            ("--env=GITHUB_TOKEN=sk-1234", "--env=GITHUB_TOKEN=[hidden]"),
            (
                "--url=https://h.example/mcp?api_key=sk%2D1234&v=2",
                "--url=https://h.example/mcp?api_key=[hidden]&v=2",
            ),
            (
                "https://sk-1234@h.example/a",
                "https://[hidden]@h.example/a",
            ),
            ("db://me:sk-1234@h.example", "[hidden]"),
            (
                r#"{"apiKey": "sk-1234", "v": 2}"#,
                r#"{"apiKey": "[hidden]", "v": 2}"#,
            ),
            (
                "server --token sk-1234 --fast",
                "server --token [hidden] --fast",
            ),
        ] {
            let settings = Settings::command("server", [argument]);
            let secrets = settings.secrets();
            assert_eq!(secrets.hide(argument), shown);
            assert_eq!(
                secrets.hide("refused sk-1234"),
                "refused [hidden]",
                "{argument}"
            );
            assert!(!format!("{settings:?}").contains("1234"), "{argument}");
        }
        let plain = [
            "--url=https://h.example:8080/mcp?page=1234",
            "Accept: text/plain",
            "MODE=fast",
        ];
        let secrets = Settings::command("server", plain).secrets();
        assert_eq!(plain.map(|argument| secrets.hide(argument)), plain);
    }

    #[test]
    fn many_secrets_in_one_value_are_each_hidden_in_linear_space() {
        let line: String = (0..5000).map(|n| format!("token=sk-{n:04};")).collect();
        let mut found = Vec::new();
        find_within(&line, &mut found);
        assert!(
            found.contains(&"sk-0000") && found.contains(&"sk-4999") && found.contains(&&line[6..])
        );
        assert!(found.iter().map(|secret| secret.len()).sum::<usize>() < 100 * line.len());
    }

    #[test]
    fn ordinary_and_server_variables_are_kept() {
        for variable in [
            "PATH=/bin",
            "HOME=/home/me",
            "GIT_AUTHOR_NAME=me",
            "CBM_CACHE_KEY=x",
            "JAVA_OPTS=-Xmx1g -Dfile.encoding=UTF-8",
            "DB_URL=jdbc:mysql://h/db?useSSL=true",
            "HTTPS_PROXY=http://proxy.example:3128",
            "LD_LIBRARY_PATH=/opt/keys:/usr/lib",
            "REMOTE=ssh://git@localhost:22/a:b@c",
        ] {
            assert!(inherited(variable), "{variable}");
        }
    }
}
