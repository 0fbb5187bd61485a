//! The table that each ORM's model is stored in, and the model that a repository is for.

use heck::ToSnakeCase;

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{
    Call, annotation, bases, body, class_around, is_class, last_name, name_of,
};
use crate::index::conventions::scan::{Scan, assignment, attribute, returned};
use crate::index::conventions::words::plural;
use crate::index::facts::{Claim, Evidence, Key, Space, Text};
use crate::index::syntax::Node;

pub static MODELS: Convention = Convention {
    families: &["jvm", "python", "javascript", "go", "ruby", "php", "csharp"],
    on_call: Some(table_variable),
    on_class: Some(class),
    ..Convention::NONE
};

fn class<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    // A migration has copies of the models as they once were.
    let is_migration = scan.path.contains("migrat") || scan.is_imported_from("alembic");
    if scan.is_test || is_migration {
        return;
    }
    let table = match scan.reader.family() {
        "python" => python_table(scan, class),
        "go" => gorm_table(scan, class),
        "ruby" => active_record_table(scan, class),
        "php" => eloquent_table(scan, class).or_else(|| annotated_table(scan, class)),
        _ => annotated_table(scan, class),
    };
    match table {
        Some(table) => {
            let name = model_named(last_name(class.field("name")));
            stands_for(scan, class, name, table.clone().into());
            stored_in(scan, class, Key::Definition(scan.definition(class)), table);
        }
        None => repository(scan, class),
    }
}

/// The key of a model for code that has only its name, or a variable that is named after it.
pub fn model_named(name: &str) -> Key {
    format!("model#{}", name.to_snake_case()).into()
}

/// The definition at `site`, which code knows as `model`, is stored in a table.
fn stored_in<'t>(scan: &mut Scan<'_, '_, 't>, site: Node<'t>, model: Key, table: Text) {
    let site = site.field("name").or(site);
    let claim = Claim::Table {
        def: scan.reader.placeholder(),
        name: table.clone(),
        evidence: Evidence::Model,
    };
    scan.claims.add(site.line(), claim);
    scan.uses(site, EdgeLabel::MAPS_TABLE, Space::Table, table.clone());
    stands_for(scan, site, model, table.into());
}

pub fn stands_for<'t>(scan: &mut Scan<'_, '_, 't>, site: Node<'t>, key: Key, other: Key) {
    let space = Space::Table;
    scan.claims
        .add(site.line(), Claim::Means { space, key, other });
}

fn given_or<'t>(scan: &Scan<'_, '_, 't>, given: Node<'t>, usual: String) -> Option<Text> {
    let text = scan.text(given);
    Some(match text.literal() {
        _ if !given.exists() => usual.into(),
        // A reserved word is quoted as in SQL.
        Some(name) => name.trim_matches(['`', '"', '\\']).into(),
        None => text,
    })
}

/// JPA, MyBatis-Plus, TypeORM, Doctrine, Room and Entity Framework.
fn annotated_table<'t>(scan: &Scan<'_, '_, 't>, class: Node<'t>) -> Option<Text> {
    let marker =
        annotation(class, &["Table", "TableName"]).or_else(|| annotation(class, &["Entity"]))?;
    let first = marker.arguments().find(|given| given.kind() != "object");
    let options = ["name", "value", "tableName"].map(|option| marker.option(option));
    let given = first.or(options.into_iter().find(|given| given.exists()));
    given_or(
        scan,
        given.unwrap_or(class.absent()),
        name_of(class).to_snake_case(),
    )
}

/// Django, SQLAlchemy and SQLModel.
fn python_table<'t>(scan: &Scan<'_, '_, 't>, class: Node<'t>) -> Option<Text> {
    let name = name_of(class);
    let given = attribute(class, "__tablename__");
    let has_base = |text: &str| bases(class).any(|base| base.text() == text);
    if given.exists() || has_base("table=True") {
        return given_or(scan, given, name.to_lowercase());
    }
    // A base class of SQLAlchemy's may derive the name, and usually does so as Flask's does.
    let is_declarative = has_base("Base") && body(class).text().contains("primary_key=True");
    if has_base("db.Model") || is_declarative {
        return Some(name.to_snake_case().into());
    }
    let (application, _) = scan.path.split_once("/models")?;
    let mut values = body(class)
        .children()
        .filter_map(|member| assignment(member.first()));
    let has_fields = values.any(|(_, value)| {
        Call::of(value).is_some_and(|field| {
            field.receiver.text() == "models" && !field.name.ends_with("Manager")
        })
    });
    let meta = body(class)
        .children()
        .find(|inner| is_class(*inner) && name_of(*inner) == "Meta");
    let option = |name| attribute(meta.unwrap_or(class.absent()), name);
    if !has_fields && !has_base("models.Model")
        || option("abstract").text() == "True"
        || option("proxy").text() == "True"
    {
        return None;
    }
    let label = scan.string(option("app_label"));
    let label = label.as_deref().or(application.rsplit('/').next())?;
    given_or(
        scan,
        option("db_table"),
        format!("{label}_{}", name.to_lowercase()),
    )
}

fn gorm_table<'t>(scan: &Scan<'_, '_, 't>, class: Node<'t>) -> Option<Text> {
    let name = name_of(class);
    let fields = class.field("type").text();
    let embeds_model = fields.lines().any(|line| {
        let line = line.trim();
        line.ends_with("Model") && !line.contains(' ') && scan.path.contains("model")
    });
    // Pop takes any struct with a column `id` for a model.
    let is_of_pop = fields.contains("db:\"id\"") && scan.is_imported_from("github.com/gobuffalo");
    let is_marked = embeds_model || is_of_pop;
    if !scan.root.text().contains("TableName()") && !fields.contains("gorm") && !is_marked {
        return None;
    }
    let mut methods = scan
        .root
        .children()
        .filter(|method| name_of(*method) == "TableName");
    if let Some(method) = methods.find(|method| {
        method
            .field("receiver")
            .first()
            .field("type")
            .text()
            .trim_start_matches('*')
            == name
    }) {
        // A function that is given the name puts a prefix from the configuration before it.
        let name = returned(method);
        return Some(scan.text(Call::of(name).map_or(name, |call| call.last_argument())));
    }
    // A struct that only others embed has tags too, but no key.
    let lowered = fields.to_lowercase();
    let marks = [
        "gorm.model",
        "primarykey",
        "primary_key",
        "_model\n",
        "gorm:\"index",
        "gorm:\"unique",
    ];
    let has_key = is_marked || marks.iter().any(|mark| lowered.contains(mark));
    let is_base = name.to_lowercase().ends_with("model") || name.starts_with("Base");
    (has_key && !is_base).then(|| plural(&name.to_snake_case()).into())
}

fn active_record_table<'t>(scan: &Scan<'_, '_, 't>, class: Node<'t>) -> Option<Text> {
    let is_model =
        bases(class).any(|base| matches!(base.text(), "ApplicationRecord" | "ActiveRecord::Base"));
    let name = last_name(class.field("name"));
    if !is_model || name == "ApplicationRecord" || attribute(class, "self.abstract_class").exists()
    {
        return None;
    }
    given_or(
        scan,
        attribute(class, "self.table_name"),
        plural(&name.to_snake_case()),
    )
}

fn eloquent_table<'t>(scan: &Scan<'_, '_, 't>, class: Node<'t>) -> Option<Text> {
    let base = class.child("base_clause").first().text();
    let is_model = matches!(base, "Model" | "Authenticatable" | "Eloquent")
        || base.ends_with("Model")
        || attribute(class, "$fillable").exists();
    if !is_model || class.has("abstract_modifier") || name_of(class).ends_with("Model") {
        return None;
    }
    given_or(
        scan,
        attribute(class, "$table"),
        plural(&name_of(class).to_snake_case()),
    )
}

/// The model that a class of Django's or a repository of Doctrine's queries on its own.
fn model_of<'t>(scan: &Scan<'_, '_, 't>, class: Node<'t>) -> Option<Node<'t>> {
    let model = match scan.reader.family() {
        "python" => match Call::of(attribute(class, "queryset")) {
            Some(query) => query.chain().last()?.receiver.first(),
            None => attribute(class, "model"),
        },
        "php" if name_of(class).ends_with("Repository") => {
            let mut calls = class.descendants().filter_map(Call::of);
            calls
                .find(|call| call.name == "__construct")?
                .last_argument()
        }
        _ => return None,
    };
    model.exists().then_some(model)
}

/// `interface Owners extends JpaRepository<Owner, Long>` stands for `Owner`, and so do MyBatis-Plus's mappers and
/// services. Entity Framework's `DbSet<Order> Orders` names the table.
fn repository<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    if let Some(model) = model_of(scan, class) {
        let key = scan.type_key(model);
        // Django names a form's or a serializer's model in an inner class.
        let owner = if name_of(class) == "Meta" {
            class_around(class)
        } else {
            class
        };
        stands_for(
            scan,
            owner,
            Key::Definition(scan.definition(owner)),
            key.clone(),
        );
        return scan.uses(owner, EdgeLabel::MAPS_TABLE, Space::Table, key);
    }
    for base in bases(class) {
        if base.kind() == "subscript" && base.first().text().contains("Repo") {
            let arguments = base
                .children()
                .skip(1)
                .map(|one| model_named(last_name(one)));
            let model = Key::Several(arguments.collect());
            stands_for(
                scan,
                class,
                Key::Definition(scan.definition(class)),
                model.clone(),
            );
            return scan.uses(base, EdgeLabel::MAPS_TABLE, Space::Table, model);
        }
        let name = base.text().split('<').next().unwrap_or_default();
        let arguments = base
            .descendants()
            .find(|inner| matches!(inner.kind(), "type_arguments" | "type_argument_list"));
        let model = match arguments {
            Some(arguments) if name.ends_with("ServiceImpl") => arguments.last(),
            Some(arguments)
                if name.contains("Repository") || name.contains("Mapper") || name == "IService" =>
            {
                arguments.first()
            }
            _ => continue,
        };
        let model = scan.type_key(model.child("user_type").or(model));
        stands_for(
            scan,
            class,
            Key::Definition(scan.definition(class)),
            model.clone(),
        );
        scan.uses(base, EdgeLabel::MAPS_TABLE, Space::Table, model);
        return;
    }
    for property in body(class)
        .children()
        .filter(|member| member.field("type").text().starts_with("DbSet<"))
    {
        let model = scan.type_key(property.field("type").last().first());
        let table = Text::from(name_of(property));
        let own = Key::Definition(scan.definition(property));
        stands_for(scan, property, own, table.clone().into());
        stored_in(scan, property, model, table);
    }
}

/// Drizzle's `pgTable("users", ..)`, SQLAlchemy's `Table("users", ..)` and the `create_table` of a Rails schema.
fn table_variable<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    match call.name {
        _ if scan.is_test => {}
        "create_table" if scan.path.ends_with("schema.rb") => {
            let claim = Claim::Table {
                def: scan.reader.placeholder(),
                name: scan.text(call.argument(0)),
                evidence: Evidence::WholeSchema,
            };
            scan.claims.add(call.line(), claim);
        }
        "Table" if scan.is_imported_from("alembic") => {}
        "Table" if !call.argument(1).text().to_lowercase().contains("metadata") => {}
        "pgTable" | "mysqlTable" | "sqliteTable" | "Table" => {
            let variable = Key::Definition(scan.definition(call.node));
            let table = scan.text(call.argument(0));
            if let Some((name, _)) = assignment(call.node.parent()) {
                stands_for(
                    scan,
                    call.site,
                    model_named(name.text()),
                    table.clone().into(),
                );
            }
            stored_in(scan, call.site, variable, table);
        }
        _ => {}
    }
}
