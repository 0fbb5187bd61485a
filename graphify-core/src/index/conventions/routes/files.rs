//! Routes that are the paths of files: Next.js, SvelteKit and Nuxt.

use crate::http::Methods;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, is_lambda};
use crate::index::conventions::scan::{Mounted, Route, Scan};
use crate::index::facts::{DefId, Router, Target};

pub static FILE_ROUTES: Convention = Convention {
    families: &["javascript"],
    packages: &["next", "@sveltejs/kit", "nuxt", "nitropack", "h3"],
    on_file: Some(file),
    ..Convention::NONE
};

fn file(scan: &mut Scan<'_, '_, '_>) {
    let Some((stem, _)) = scan.path.rsplit_once('.').filter(|_| !scan.is_test) else {
        return;
    };
    let segments: Vec<_> = stem.split('/').collect();
    let below = |folder: &str| {
        let position = segments.iter().rposition(|segment| *segment == folder)?;
        Some(&segments[position + 1..])
    };
    if let Some([folders @ .., "route"]) = below("app") {
        by_exports(scan, folders);
    } else if let Some([folders @ .., "+server"]) = below("routes") {
        by_exports(scan, folders);
    } else if let Some(path @ ["api", ..]) = below("pages") {
        by_default_export(scan, Methods::ANY, path);
    } else if let Some([folders @ .., name]) = below("server")
        && matches!(folders.first(), Some(&("api" | "routes")))
        && scan.root.text().contains("ventHandler(")
    {
        // Nuxt's `users.post.ts`.
        let (name, method) = name.rsplit_once('.').unwrap_or((name, ""));
        let methods = Methods::named(method).unwrap_or_default();
        let folders = folders.strip_prefix(&["routes"]).unwrap_or(folders);
        by_default_export(scan, methods, &[folders, &[name]].concat());
    }
}

/// Each method is served by the export of its name.
fn by_exports(scan: &mut Scan<'_, '_, '_>, segments: &[&str]) {
    let module = scan.reader.own_module();
    for statement in scan
        .root
        .children()
        .filter(|node| node.kind() == "export_statement")
    {
        let declaration = statement.field("declaration");
        let declared = declaration
            .children()
            .chain([declaration])
            .chain(statement.child("export_clause").children());
        for name in declared.map(|one| one.field("alias").or(one.field("name"))) {
            if let Some(methods) = Methods::named(name.text()) {
                let handler = Target::Value(scan.reader.member_named(module, name.text()));
                scan.route(
                    name.line(),
                    Route::new(methods, place(segments), vec![handler]),
                );
            }
        }
    }
}

fn by_default_export(scan: &mut Scan<'_, '_, '_>, methods: Methods, segments: &[&str]) {
    let Some(export) = scan
        .root
        .children()
        .find(|node| node.kind() == "export_statement" && node.has("default"))
    else {
        return;
    };
    let module = scan.reader.own_module();
    let mut handlers = scan.handlers(export.field("value"), "handler");
    handlers.push(Target::Value(scan.reader.member_named(module, "default")));
    // Such a router gets its handlers from the statements of the file.
    let value = export.field("value");
    if Call::of(value).is_some() && !value.descendants().any(is_lambda) {
        handlers.push(Target::Def(DefId::FILE));
    }
    scan.route(
        export.line(),
        Route::new(methods, place(segments), handlers),
    );
}

fn place(segments: &[&str]) -> Mounted {
    let mut path = String::new();
    for segment in segments.strip_suffix(&["index"]).unwrap_or(segments) {
        let name = segment.trim_matches(['[', ']', '.']);
        match segment.chars().next() {
            // A group or a slot is no part of the URL.
            Some('(' | '@') => {}
            Some('[') if segment.contains("...") => path.extend(["/{*", name, "}"]),
            Some('[') if segment.starts_with("[[") => path.extend(["/{", name, "?}"]),
            _ => path.extend(["/", &segment.replace('[', "{").replace(']', "}")]),
        }
    }
    Mounted::at(Router::Root).below(path)
}
