//! Embeds JavaScript modules and joins them into one script, so that the build needs no bundler.

/// The text of files of this package, one after the other.
#[macro_export]
macro_rules! embed {
    ($($file:expr),* $(,)?) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $file))),*)
    };
}

/// The modules, each after those that it imports, without `import` and `export`. So an import renames
/// nothing, and no two modules of a script have the same top-level name.
pub fn join(modules: &[&str]) -> String {
    let (mut script, mut in_import) = (String::new(), false);
    for line in modules.iter().flat_map(|module| module.lines()) {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}
