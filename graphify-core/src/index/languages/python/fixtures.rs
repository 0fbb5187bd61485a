//! pytest's fixtures: a test's parameter names a function, and holds what that returns or yields.

use crate::graph::{FileId, is_test_path};
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Part};
use crate::index::layout::{Layout, Target};
use crate::index::paths::{ancestors, folder_of};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Stands for the nearest `conftest.py`. Like the names below, it has a space, so no code can spell it.
pub const CONFTEST: &str = "the conftest";

pub fn conftest_above(layout: &Layout, file: FileId) -> Option<Target> {
    let mut found = ancestors(folder_of(layout.path(file)))
        .filter_map(|folder| layout.first_file(folder, &["/conftest.py"]));
    found.find(|conftest| !matches!(conftest, Target::File(same) if *same == file))
}

/// Lets a file of tests see the fixtures of the folders around it.
pub fn open_scope(reader: &mut Reader<'_>) {
    if is_test_path(reader.path) {
        let conftest = reader.module(CONFTEST);
        reader.wildcard(conftest);
    }
}

/// Offers the function `def`, whose syntax is `node`, as a fixture.
pub fn provide(reader: &mut Reader<'_>, def: DefId, node: Node<'_>) {
    let name = node.field("name").text();
    let function = reader.intern(Expr::Def(def));
    reader.alias(&format!("fixture {name}"), function);
    let result = reader.intern(Expr::Call {
        callee: function,
        arguments: [].into(),
    });
    let yields = node
        .field("body")
        .descendants()
        .any(|inner| inner.kind() == "yield");
    let value = reader.hidden(DefKind::Function, &format!("value of {name}"));
    reader.def(value).value = if yields {
        reader.part(result, Part::Item)
    } else {
        result
    };
}

/// Links the test or fixture being read to the fixture that a parameter names, and returns its value.
pub fn request(reader: &mut Reader<'_>, parameter: Node<'_>) -> ExprId {
    let fixture = reader.lookup(&format!("fixture {}", parameter.text()));
    reader.invoke_indirectly(fixture, parameter);
    let callee = reader.lookup(&format!("value of {}", parameter.text()));
    reader.intern(Expr::Call {
        callee,
        arguments: [].into(),
    })
}
