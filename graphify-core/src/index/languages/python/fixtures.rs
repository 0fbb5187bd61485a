//! pytest's fixtures: a test's parameter names a function, and holds what that returns or yields.

use crate::graph::is_test_path;
use crate::index::facts::{DefId, Expr, ExprId, Form, Part};
use crate::index::link::{Layout, Target, folder_of};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Stands for the nearest `conftest.py`. Like the names below, it has a space, so no code can spell it.
pub const CONFTEST: &str = "the conftest";

pub fn conftest_above(layout: &Layout<'_>, file: u32) -> Option<Target> {
    let mut found = Layout::ancestors(folder_of(layout.path(file)))
        .filter_map(|folder| layout.first_file(folder, &["/conftest.py"]));
    found.find(|conftest| !matches!(conftest, Target::File(same) if *same == file))
}

/// Lets a file of tests see the fixtures of the folders around it.
pub fn open_scope(x: &mut Reader<'_>) {
    if is_test_path(x.path) {
        let conftest = x.module(CONFTEST);
        x.wildcard(conftest);
    }
}

/// Offers the function `def`, whose syntax is `n`, as a fixture.
pub fn provide(x: &mut Reader<'_>, def: DefId, n: Node<'_>) {
    let (name, function) = (n.field("name").text(), x.intern(Expr::Def(def)));
    x.alias(&format!("fixture {name}"), function);
    let result = x.intern(Expr::Call {
        callee: function,
        arguments: [].into(),
    });
    let yields = n
        .field("body")
        .descendants()
        .any(|inner| inner.kind() == "yield");
    let value = x.hidden(Form::Function, &format!("value of {name}"));
    x.def(value).value = if yields {
        x.part(result, Part::Item)
    } else {
        result
    };
}

/// Links the test or fixture being read to the fixture that a parameter names, and returns its value.
pub fn request(x: &mut Reader<'_>, parameter: Node<'_>) -> ExprId {
    let fixture = x.lookup(&format!("fixture {}", parameter.text()));
    x.invoke_indirectly(fixture, parameter);
    let callee = x.lookup(&format!("value of {}", parameter.text()));
    x.intern(Expr::Call {
        callee,
        arguments: [].into(),
    })
}
