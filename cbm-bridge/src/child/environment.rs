//! Which variables a server inherits.

use std::ffi::OsStr;

const SECRET_PARTS: &[&str] = &["KEY", "PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "CREDENTIAL"];
/// These count only as whole words, since `PATH` and `GIT_AUTHOR_NAME` are harmless.
const SECRET_WORDS: &[&str] =
    &["AUTH", "AUTHORIZATION", "COOKIE", "DSN", "JWT", "PASS", "PAT", "PWD", "WEBHOOK"];

/// Whether a variable of this process is passed on to a server.
pub(super) fn is_inherited(name: &OsStr, value: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    name.starts_with("CBM_") || !(name.starts_with("DSH_") || is_secret(&name, &value.to_string_lossy()))
}

pub(super) fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split('_').any(|word| SECRET_WORDS.contains(&word))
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
