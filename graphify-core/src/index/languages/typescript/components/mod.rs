//! Single-file components: Vue, Svelte and Astro.
//!
//! A framework's module turns the file into an [`Outline`]. Its scripts are then read as one
//! TypeScript file in which everything else is blank, so every line keeps its number. The file
//! defines one component, named after it. The code at the top of the scripts and in the template is
//! that component's body:
//!
//! ```text
//! <template><PayButton @click="pay" /></template>     Checkout calls PayButton and Checkout.pay
//! <script setup>function pay() { send() }</script>    Checkout.pay calls send
//! ```

mod astro;
mod markup;
mod outline;
mod svelte;
mod template;
mod vue;

use markup::Span;
use outline::Outline;

use super::syntax::{bare, name_of_file};
use super::values::add_supertype;
use super::{TSX, TYPESCRIPT, globals, modules, objects, options};
use crate::graph::{Kind, Lines};
use crate::index::conventions;
use crate::index::facts::{DefId, DefKind, Expr, Facts, NodeInfo, Visibility};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read_vue(path: &str, source: &str) -> Facts {
    read(path, source, vue::outline)
}

pub fn read_svelte(path: &str, source: &str) -> Facts {
    read(path, source, svelte::outline)
}

pub fn read_astro(path: &str, source: &str) -> Facts {
    read(path, source, astro::outline)
}

fn read(path: &str, source: &str, outline: fn(Span<'_>) -> Outline<'_>) -> Facts {
    let outline = outline(Span {
        text: source,
        offset: 0,
    });
    let language = if outline.is_typescript {
        &TYPESCRIPT
    } else {
        &TSX
    };
    let lines = Lines {
        first: 1,
        name: 1,
        last: source.lines().count().max(1) as u32,
    };
    let scripts = only_scripts(source, &outline.scripts);
    Reader::read_file(language, path, &scripts, |reader, program| {
        if let Some(file) = &mut reader.def(DefId::FILE).info {
            file.lines = lines;
        }
        let component = reader.hidden(DefKind::Variable, "");
        let name = name_of_file(path);
        reader.def(component).info = Some(NodeInfo::new(Kind::Component, "", name, lines));
        let this = reader.intern(Expr::Def(component));
        modules::export_as(reader, "default", this);
        if path.ends_with(".vue") {
            globals::import_automatically(reader);
            globals::declare_vue_file(reader, component);
        }
        reader.with_visibility(Visibility::Internal, |reader| {
            for statement in program.children() {
                script_statement(reader, component, statement);
            }
        });
        reader.on_behalf_of(component, program, |reader| {
            template::read(reader, component, program, source, &outline);
        });
        reader.note_definition(program, component);
        conventions::read_tree(reader, program);
    })
}

/// The scripts on the lines that they have in `source`.
fn only_scripts(source: &str, scripts: &[Span<'_>]) -> String {
    let mut code = String::new();
    let mut copied = 0;
    for script in scripts.iter().filter(|script| !script.text.is_empty()) {
        code.extend(source[copied..script.offset].matches('\n'));
        if copied > 0 {
            code.push(';');
        }
        code.push_str(script.text);
        copied = script.offset + script.text.len();
    }
    code
}

fn script_statement(reader: &mut Reader<'_>, component: DefId, statement: Node<'_>) {
    if statement.kind() == "import_statement" {
        reader.read(statement);
        return;
    }
    let program = statement.parent();
    let this = reader.intern(Expr::Def(component));
    let call = statement.first();
    reader.on_behalf_of(component, program, |reader| {
        if statement.kind() == "export_statement" && statement.has("default") {
            default_export(reader, component, statement);
        } else if call.field("function").text() == "defineExpose" {
            let exposed = call.field("arguments").first();
            reader.within(component, program, |reader| {
                objects::state(reader, exposed, this);
            });
        } else {
            reader.read(statement);
            // What a Svelte component exports is a member of its instances.
            let name = statement.field("declaration").field("name");
            if name.exists() {
                let exported = reader.lookup(name.text());
                reader.within(component, program, |reader| {
                    reader.alias(name.text(), exported);
                });
            }
        }
    });
}

/// A script's default export describes the component: by its options, or as a class.
fn default_export(reader: &mut Reader<'_>, component: DefId, statement: Node<'_>) {
    let value = bare(statement.last());
    let literal = options::given_to_vue(value).or(value);
    if literal.kind() == "object" {
        options::component(reader, component, statement, literal);
        return;
    }
    let described = reader.read(value);
    let instance = reader.instance(described);
    add_supertype(reader, component, instance);
}
