//! What counts as a secret: which variables a server does not inherit, and which values are never shown.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::Path;

use crate::Settings;

/// What is shown in place of a secret.
pub(crate) const HIDDEN: &str = "[hidden]";

const SECRET_PARTS: &[&str] = &["KEY", "PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "CREDENTIAL"];
/// These count only as whole words, since `PATH` and `GIT_AUTHOR_NAME` are harmless.
const SECRET_WORDS: &[&str] =
    &["AUTH", "AUTHORIZATION", "COOKIE", "DSN", "JWT", "PASS", "PAT", "PWD", "WEBHOOK"];

/// Whether a variable of this process is passed on to a server.
pub(crate) fn is_inherited(name: &OsStr, value: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    name.starts_with("CBM_") || !(name.starts_with("DSH_") || is_secret(&name, &value.to_string_lossy()))
}

/// The values in some settings that must not show up in what a server says, or in its command line.
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(settings: &Settings) -> Self {
        // Hiding a path or a short value would only garble the message that explains a failure.
        let variables = settings.env.iter().map(|(name, value)| (name, value.as_str()));
        let variables = variables
            .filter(|(name, value)| {
                is_secret(name, value) || (value.len() >= 8 && !Path::new(value).is_absolute())
            })
            .map(|(_, value)| value);
        let arguments = settings.extra_args.iter().enumerate().filter_map(|(at, argument)| {
            let next = settings.extra_args.get(at + 1).filter(|next| !next.starts_with('-'));
            let (name, value) = match (argument.starts_with('-'), argument.split_once('=')) {
                (true, Some(option)) => option,
                (true, None) => (argument.as_str(), next?.as_str()),
                (false, _) => ("", argument.as_str()),
            };
            is_secret(name, value).then_some(value)
        });
        let mut values: Vec<_> =
            variables.chain(arguments).filter(|value| value.len() >= 4).map(str::to_owned).collect();
        values.sort_by_key(|value| Reverse(value.len()));
        Self(values)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split(['_', '-']).any(|word| SECRET_WORDS.contains(&word))
        || is_url_with_password(value)
}

fn is_url_with_password(value: &str) -> bool {
    let authority = value.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    authority.and_then(|authority| authority.rsplit_once('@')).is_some_and(|(user, _)| user.contains(':'))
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
        assert_eq!(secrets.hide(line), "--api-key=[hidden] --token [hidden] --no-auth --root /work [hidden]");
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
