//! The relations by which one model reaches the rows of another: `story.comments`, `check.flip_set`.
//!
//! The owner's type is seldom known in these languages, so a relation is known by its name alone. A name that leads to
//! several tables leads to none.

use super::models::{model_named, stands_for};
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, class_around, is_function, name_of,
};
use crate::index::conventions::words::singular;
use crate::index::facts::Key;

/// Those of Django, Active Record and Eloquent.
pub static RELATIONS: Convention = Convention {
    families: &["python", "ruby", "php"],
    on_call: Some(call),
    ..Convention::NONE
};

pub fn relation_named(name: &str) -> Key {
    format!("relation#{name}").into()
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let (name, model) = match call.name {
        _ if scan.is_test || scan.path.contains("migrat") => return,
        "ForeignKey" if scan.is_imported_from("django") => {
            let class = name_of(class_around(call.node));
            let name = scan.string(call.option("related_name"));
            let name = name.unwrap_or_else(|| format!("{}_set", class.to_lowercase()));
            (name, class.to_owned())
        }
        "has_many" => {
            let Some(name) = scan.string(call.argument(0)) else {
                return;
            };
            let source = scan.string(call.option("source"));
            let usual = singular(source.as_ref().unwrap_or(&name));
            let class = scan.string(call.option("class_name")).unwrap_or(usual);
            (name, class)
        }
        "hasMany" | "hasOne" | "morphMany" | "morphOne" | "belongsTo" | "belongsToMany"
            if call.receiver.text() == "$this" =>
        {
            let method = ancestors(call.node).find(|outer| is_function(*outer));
            let class = call.argument(0).text().trim_end_matches("::class");
            (method.map_or("", name_of).into(), class.to_owned())
        }
        _ => return,
    };
    let class = model.rsplit([':', '\\']).next().unwrap_or_default();
    let model = model_named(class);
    stands_for(scan, call.site, relation_named(&name), model);
}
