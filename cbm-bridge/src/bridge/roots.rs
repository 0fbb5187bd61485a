//! The default workspace, as a host of the legacy era names it.

use std::path::PathBuf;

use serde_json::Value;

use crate::Json;

/// The first folder on this machine in the result of `roots/list`.
pub(super) fn first_folder(result: &Json) -> Option<PathBuf> {
    let result: Value = result.parse().ok()?;
    let paths = result["roots"].as_array()?.iter().filter_map(|root| local_path(root["uri"].as_str()?));
    paths.into_iter().find(|path| path.is_dir())
}

fn local_path(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(path.strip_prefix("localhost").unwrap_or(path));
    let path = path.decode_utf8().ok()?;
    // On Windows the drive follows a slash that is no part of the path.
    [&path, path.strip_prefix('/')?].into_iter().map(PathBuf::from).find(|path| path.is_absolute())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_local_file_uris_are_paths() {
        assert_eq!(local_path("file:///my%20work/%E4%B8%AD"), Some("/my work/中".into()));
        assert_eq!(local_path("file://localhost/work"), Some("/work".into()));
        assert_eq!(local_path("file://elsewhere/work"), None);
        assert_eq!(local_path("vscode-remote://ssh/work"), None);
    }
}
