//! Links embedded JavaScript modules into one script, so that the build needs no bundler.
//!
//! A page is one file and DSH loads one classic script, so the browser cannot do the linking. Each
//! module becomes a function, and so keeps the scope that it was linted with:
//!
//! ```text
//! import { h } from '../shell/dom.js';   modules["code/panel.js"] = (() => {
//! export function show() { ... }           const { h } = modules["shell/dom.js"];
//!                                          function show() { ... }
//!                                          return { show };
//!                                        })();
//! ```
//!
//! `eslint.config.js` refuses every other form of `import` and `export`.

use std::fmt::Write;

use include_dir::Dir;

/// The text of files of this package, one after the other.
#[macro_export]
macro_rules! embed {
    ($($file:expr),* $(,)?) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $file))),*)
    };
}

/// A script that runs `entry` after all that it imports, and leaves its exports in `modules[entry]`.
/// A package is imported through `require`, which the surrounding code supplies.
pub fn link(folder: &Dir<'_>, entry: &str) -> String {
    let mut linker = Linker {
        folder,
        seen: Vec::new(),
        script: "const modules = {};\n".to_owned(),
    };
    linker.add(entry);
    linker.script
}

struct Linker<'a> {
    folder: &'a Dir<'a>,
    seen: Vec<String>,
    script: String,
}

impl Linker<'_> {
    fn add(&mut self, path: &str) {
        if self.seen.iter().any(|seen| seen == path) {
            return;
        }
        self.seen.push(path.to_owned());
        let file = self.folder.get_file(path);
        let source = file.and_then(|file| file.contents_utf8());
        let mut lines = source.expect("an import names a module").lines();

        let mut body = String::new();
        let mut exports = Vec::new();
        while let Some(line) = lines.next() {
            if let Some(start) = line.strip_prefix("import ") {
                let mut import = start.to_owned();
                while !import.ends_with(';') {
                    import += lines.next().expect("an import ends with a semicolon");
                }
                body += &self.import(path, &import);
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_name(declaration));
                body += declaration;
            } else {
                body += line;
            }
            body += "\n";
        }
        let exports = exports.join(", ");
        _ = writeln!(
            self.script,
            "modules[{path:?}] = (() => {{\n{body}return {{ {exports} }};\n}})();"
        );
    }

    /// The statement that takes the place of `import`, which is the text after that keyword.
    fn import(&mut self, importer: &str, import: &str) -> String {
        let (names, specifier) = import.rsplit_once(" from ").expect("an import has names");
        let specifier = specifier.trim_matches(['\'', '"', ';']);
        if !specifier.starts_with('.') {
            return format!("const {names} = require({specifier:?});");
        }
        let path = resolve(importer, specifier);
        self.add(&path);
        format!("const {} = modules[{path:?}];", names.replace(" as ", ": "))
    }
}

fn declared_name(declaration: &str) -> &str {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    declaration
        .split(|letter| !is_in_name(letter))
        .find(|word| !matches!(*word, "" | "async" | "class" | "const" | "function"))
        .expect("an export declares a name")
}

fn resolve(importer: &str, specifier: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in specifier.split('/') {
        match part {
            "." => {}
            ".." => {
                parts.pop();
            }
            name => parts.push(name),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use include_dir::{DirEntry, File};

    use super::*;

    #[test]
    fn each_module_keeps_its_scope_and_follows_its_imports() {
        let main = b"import {\n  size as count,\n} from '../size.js';\nconst own = 1;\n";
        let size = b"import React from 'react';\nconst own = 2;\nexport async function size() {}\n";
        let files = [
            DirEntry::File(File::new("page/main.js", main)),
            DirEntry::File(File::new("size.js", size)),
        ];
        let expected = r#"const modules = {};
modules["size.js"] = (() => {
const React = require("react");
const own = 2;
async function size() {}
return { size };
})();
modules["page/main.js"] = (() => {
const {  size: count,} = modules["size.js"];
const own = 1;
return {  };
})();
"#;
        assert_eq!(link(&Dir::new("", &files), "page/main.js"), expected);
    }
}
