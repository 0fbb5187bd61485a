//! What counts as a secret: which variables a server does not inherit, and which values are never shown.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode_str;

use crate::Settings;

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
    name.starts_with("CBM_")
        || !(name.starts_with("DSH_") || is_secret(&name, &value.to_string_lossy()))
}

/// The values in the settings and the inherited environment that are hidden wherever they show up.
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(settings: &Settings) -> Self {
        let inherited: Vec<_> = std::env::vars_os()
            .filter(|(name, value)| is_inherited(name, value))
            .map(|(name, value)| {
                (
                    name.to_string_lossy().into_owned(),
                    value.to_string_lossy().into_owned(),
                )
            })
            .collect();
        // Hiding a path or a short value would only garble the message that explains a failure.
        let is_path = |value: &str| Path::new(value).is_absolute();
        let configured = settings.env.values().map(String::as_str);
        let mut found: Vec<_> = configured
            .filter(|value| value.len() >= 8 && !is_path(value))
            .collect();
        for (name, value) in settings
            .env
            .iter()
            .chain(inherited.iter().map(|(name, value)| (name, value)))
        {
            found.extend(is_secret(name, value).then_some(value.as_str()));
            if !is_path(value) {
                find_within(value, &mut found);
            }
        }
        let arguments: Vec<_> = settings.extra_args.iter().map(String::as_str).collect();
        found.extend(after_secret_words(&arguments));
        for argument in arguments {
            let option = argument
                .split_once('=')
                .filter(|(name, _)| !name.contains([' ', '/', ':']));
            let (name, value) = option.unwrap_or(("", argument));
            found.extend(is_secret(name, value).then_some(value));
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
    const QUOTES: [char; 2] = ['"', '\''];
    /// How much is taken of a secret inside another. All of each would take quadratic memory.
    const NESTED_BYTES: usize = 1024;
    let words: Vec<_> = text
        .split_whitespace()
        .map(|word| word.trim_matches(QUOTES))
        .collect();
    found.extend(after_secret_words(&words));
    let (query, mut covered) = (text.find('?').unwrap_or(text.len()), 0);
    for (at, sign) in text.match_indices(['=', ':']) {
        let (before, after) = (text[..at].trim_end_matches(QUOTES), &text[at + 1..]);
        let name = before
            .rsplit(|part: char| !part.is_ascii_alphanumeric() && !"_-".contains(part))
            .next();
        if let Some(address) = after.strip_prefix("//").filter(|_| sign == ":") {
            // Over HTTP, a user with no password is a token.
            let user = user_of(address).unwrap_or_default();
            let token = name
                .is_some_and(|scheme| scheme.starts_with("http"))
                .then_some(user);
            found.extend(
                user.split_once(':')
                    .map(|(_, password)| password)
                    .into_iter()
                    .chain(token),
            );
        } else if name.is_some_and(|name| is_secret(name, "")) {
            let after = if at < covered {
                &after[..after.floor_char_boundary(NESTED_BYTES)]
            } else {
                after
            };
            let ends_value =
                |letter: char| QUOTES.contains(&letter) || (letter == '&' && at > query);
            let value = after
                .trim_start()
                .trim_start_matches(QUOTES)
                .split(ends_value)
                .next()
                .unwrap_or_default();
            covered = covered.max(at + value.len());
            // Where it ends is not known, and a server may print it without its scheme, as in `Basic VALUE`.
            let is_scheme = |part: &&str| {
                ["Bearer", "Basic", "Token"]
                    .iter()
                    .any(|word| part.eq_ignore_ascii_case(word))
            };
            found.push(value);
            found.extend(
                value
                    .split([' ', '&', ';', ','])
                    .find(|part| !is_scheme(part)),
            );
        }
    }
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
        ] {
            assert!(!inherited(variable), "{variable}");
        }
    }

    #[test]
    fn credentials_among_the_arguments_are_hidden() {
        let line = "--api-key=abcd1 --token abcd2 --no-auth --root /work db://me:abcd3@localhost";
        let secrets = Secrets::of(&Settings::command("server", line.split(' ')));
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
            let secrets = Secrets::of(&settings);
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
        let secrets = Secrets::of(&Settings::command("server", plain));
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
            "REMOTE=ssh://git@localhost:22/a:b@c",
        ] {
            assert!(inherited(variable), "{variable}");
        }
    }
}
