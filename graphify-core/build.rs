//! Hashes the source that decides what is stored, so that no store or cache outlives the code that wrote it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// The parts of `src` that only read a graph. A change of these keeps every store.
const READERS: [&str; 4] = ["lib.rs", "query", "render", "tools"];

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if READERS
        .iter()
        .any(|reader| path == Path::new("src").join(reader))
    {
        return Ok(());
    }
    if path.is_dir() {
        let mut paths = fs::read_dir(path)?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| hash(path, hasher));
    }
    if path.extension().is_some_and(|extension| extension == "rs") && path.is_file() {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}

/// Hashes the releases of tree-sitter and its grammars, if the build is inside the workspace that locks them.
fn hash_grammars(hasher: &mut DefaultHasher) -> io::Result<()> {
    let output = env::var_os("OUT_DIR").unwrap_or_default();
    let mut locks = Path::new(&output)
        .ancestors()
        .map(|folder| folder.join("Cargo.lock"));
    if let Some(lock) = locks.find(|lock| lock.is_file()) {
        println!("cargo::rerun-if-changed={}", lock.display());
        for package in fs::read_to_string(lock)?.split("[[package]]") {
            if package.trim_start().starts_with("name = \"tree-sitter") {
                package.hash(hasher);
            }
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash(Path::new("src"), &mut hasher)?;
    hash_grammars(&mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}
