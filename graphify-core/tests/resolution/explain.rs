//! What `explain` says of a line.

#[test]
fn an_explanation_has_real_names_and_says_where_resolving_stopped() {
    let root = tempfile::tempdir().unwrap();
    let store = "class Order:
    def total(self): ...
class Store:
    def orders(self) -> list[Order]: ...
def audit(order):
    order.total()
";
    let app = "import json, elsewhere
from store import Store, Order, audit
def main(store: Store):
    store.orders()[0].total()
    json.dumps(elsewhere.total())
";
    let callers = (0..13).map(|number| format!("audit(order{number})\n"));
    let app = callers.fold(app.to_owned(), |app, caller| app + &caller);
    std::fs::write(root.path().join("store.py"), store).unwrap();
    std::fs::write(root.path().join("app.py"), app).unwrap();
    let places = [("app.py", 4), ("app.py", 5), ("store.py", 6), ("app.py", 3)];
    let texts = places.map(|(file, line)| {
        let explanation = graphify_core::explain(root.path(), file, line);
        explanation.unwrap().to_string()
    });
    insta::assert_snapshot!(texts.join("\n\n"));

    let error = graphify_core::explain(root.path(), "gone.py", 1).unwrap_err();
    assert!(error.explain().contains("gone.py: it is missing"));
}
