//! Imports, exports and parts.
//!
//! A library's imports are not seen by those who import it. So they go into a hidden module, which is
//! the prelude of the library and of its parts.

use crate::graph::FileId;
use crate::index::facts::{DefKind, Ecosystem, Expr, ExprId, Visibility};
use crate::index::layout::{Layout, Target};
use crate::index::paths::{folder_of, join};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

const IMPORTS: &str = "<imports>";

pub fn find(layout: &Layout, importer: FileId, uri: &str) -> Option<Target> {
    let path = match uri.strip_prefix("package:") {
        Some(rest) => {
            let (package, path) = rest.split_once('/')?;
            join(
                &join(layout.package(Ecosystem::Pub, package)?, "lib")?,
                path,
            )?
        }
        None => join(folder_of(layout.path(importer)), uri)?,
    };
    layout.first_file(&path, &[""])
}

pub fn is_dependency(layout: &Layout, uri: &str) -> bool {
    let Some((package, _)) = uri
        .strip_prefix("package:")
        .and_then(|rest| rest.split_once('/'))
    else {
        return uri.starts_with("dart:");
    };
    layout.package(Ecosystem::Pub, package).is_none()
}

pub fn file(reader: &mut Reader<'_>, root: Node<'_>) {
    let imports = reader.hidden(DefKind::Module, IMPORTS);
    let prelude = reader.intern(Expr::Def(imports));
    reader.set_prelude(prelude);
    for item in root.children() {
        match item.kind() {
            "import_or_export" if item.first().kind() == "library_import" => {
                reader.within(imports, item, |reader| bring(reader, item.first().first()));
            }
            "import_or_export" => {
                reader.with_visibility(Visibility::ExportOnly, |reader| {
                    bring(reader, item.first());
                });
            }
            "part_directive" => {
                let part = module(reader, item.child("uri"));
                reader.with_visibility(Visibility::ExportOnly, |reader| reader.wildcard(part));
                reader.within(imports, item, |reader| reader.wildcard(part));
            }
            "part_of_directive" => {
                let library = if item.has("uri") {
                    module(reader, item.child("uri"))
                } else {
                    reader.absolute([&*library_name(item)])
                };
                let its_imports = reader.member_named(library, IMPORTS);
                reader.within(imports, item, |reader| {
                    reader.wildcard(library);
                    reader.wildcard(its_imports);
                });
            }
            "library_name" => {
                let name = reader.hidden(DefKind::Alias, &library_name(item));
                reader.def(name).value = reader.own_module();
                reader.def(name).is_global = true;
            }
            _ => {
                reader.read(item);
            }
        }
    }
}

/// The name in `library a.b;` or `part of a.b;`, in a form that no identifier has.
fn library_name(directive: Node<'_>) -> String {
    format!("<library {}>", directive.last().text())
}

fn module(reader: &mut Reader<'_>, uri: Node<'_>) -> ExprId {
    let text = uri.text().trim_matches(['"', '\'']);
    let module = reader.module(text);
    let package = match text.strip_prefix("package:") {
        Some(rest) => rest.split('/').next().unwrap_or(rest),
        None if text.starts_with("dart:") => text,
        None => "",
    };
    reader.import(module, package, uri);
    module
}

/// Brings what an import or an export names into the current scope.
fn bring(reader: &mut Reader<'_>, directive: Node<'_>) {
    let uri = directive.field("uri");
    let library = module(reader, uri.child("uri").or(uri));
    // `if (dart.library.io) 'io.dart'` names what another platform gets instead.
    for condition in uri.children().skip(1) {
        module(reader, condition.child("uri"));
    }
    let prefix = directive.field("alias");
    let shown = directive.children().find(|clause| clause.has("show"));
    if prefix.exists() {
        reader.alias(prefix.text(), library);
    } else if let Some(shown) = shown {
        for name in shown.children() {
            let member = reader.member_named(library, name.text());
            reader.alias(name.text(), member);
        }
    } else {
        reader.wildcard(library);
    }
}
