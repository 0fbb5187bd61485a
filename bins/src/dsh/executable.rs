//! The path by which a host is told to start this program.
//!
//! That is its own path, so that an upgrade in place reaches the host. But `uvx` and `npx` run it from a cache, and pnpm
//! and Homebrew from a folder that is named for its version. Such a binary registers a copy, which the next `install`
//! replaces.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use etcetera::BaseStrategy;

use super::Plugin;
use crate::cli;

/// A path of this program that outlasts an upgrade and a cleaned cache.
pub fn lasting_path(plugin: &Plugin) -> anyhow::Result<PathBuf> {
    let this = std::env::current_exe()?;
    // macOS gives the link by which it was started.
    let real = fs::canonicalize(&this)?;
    if !is_transient(&real) {
        return Ok(this);
    }
    let kept = kept_path(plugin)?;
    if !is_same_content(&real, &kept) {
        copy_over(&real, &kept).with_context(|| format!("cannot write {}", kept.display()))?;
        cli::note(format_args!(
            "This binary's folder would not outlast an upgrade or a cleaned cache, so hosts start its copy, {}. \
             Run `install` again to upgrade that.",
            kept.display()
        ));
    }
    Ok(kept)
}

/// Whether `path` is the running binary, or an exact copy of it that [`lasting_path`] made.
pub fn is_this(plugin: &Plugin, path: &Path) -> bool {
    let Ok(this) = std::env::current_exe().and_then(fs::canonicalize) else {
        return false;
    };
    let is_kept = kept_path(plugin).is_ok_and(|kept| kept == path);
    path.canonicalize().is_ok_and(|real| real == this) || (is_kept && is_same_content(&this, path))
}

fn kept_path(plugin: &Plugin) -> anyhow::Result<PathBuf> {
    let data = etcetera::choose_base_strategy()?.data_dir();
    let folder = data.join("dsh-graphs").join("bin");
    Ok(folder.join(plugin.program() + EXE_SUFFIX))
}

fn is_transient(binary: &Path) -> bool {
    let is_passing_folder = binary
        .iter()
        .any(|name| name == "_npx" || name.to_string_lossy().contains(env!("CARGO_PKG_VERSION")));
    is_passing_folder || is_in_cached_python_environment(binary)
}

/// uv and pipx tag their caches, one or two folders above an environment. uv also tags each environment, lasting or not.
fn is_in_cached_python_environment(binary: &Path) -> bool {
    let Some(environment) = binary.ancestors().nth(2) else {
        return false;
    };
    let mut above = environment.ancestors().skip(1).take(2);
    environment.join("pyvenv.cfg").exists()
        && above.any(|folder| folder.join("CACHEDIR.TAG").exists())
}

fn is_same_content(a: &Path, b: &Path) -> bool {
    matches!((fs::read(a), fs::read(b)), (Ok(a), Ok(b)) if a == b)
}

/// Replaces a program that a host may be running.
fn copy_over(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.with_file_name("");
    fs::create_dir_all(&folder)?;
    let scratch = tempfile::tempdir_in(&folder)?;
    let draft = scratch.path().join("new");
    fs::copy(from, &draft)?;
    if cfg!(windows) && to.exists() {
        // Windows lets a running program be moved, but not replaced.
        fs::rename(to, scratch.path().join("old"))?;
    }
    fs::rename(draft, to)
}
