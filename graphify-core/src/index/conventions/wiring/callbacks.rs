//! Ruby methods that are named by a symbol: `before_action :find_parcel`, `validate :weight, if: :heavy?`.

use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{
    Call, ancestors, body, class_around, is_function, is_symbol, items, name_of, unquoted,
};
use crate::index::facts::{ExprId, Target};
use crate::index::syntax::Node;

pub static RAILS_CALLBACKS: Convention = Convention {
    families: &["ruby"],
    on_call: Some(call),
    ..Convention::NONE
};

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let is_own = matches!(call.receiver.text(), "" | "self");
    if !is_own
        || !call
            .arguments()
            .chain(call.keywords().map(|(_, value)| value))
            .any(|given| items(given).into_iter().any(is_symbol))
    {
        return;
    }
    let owner = ancestors(call.node).find(|outer| matches!(outer.kind(), "class" | "module"));
    let Some(owner) = owner else { return };
    let hook = call
        .name
        .trim_start_matches("prepend_")
        .trim_start_matches("append_");
    let is_hook = ["before_", "after_", "around_"]
        .iter()
        .any(|start| hook.starts_with(start));
    let mut named = Vec::new();
    if is_hook || hook == "validate" {
        named.extend(call.arguments());
    } else if matches!(call.name, "send" | "public_send" | "method" | "try") {
        named.push(call.argument(0));
    }
    if !ancestors(call.node).any(is_function) {
        named.extend(
            ["if", "unless", "with"]
                .into_iter()
                .flat_map(|option| items(call.option(option))),
        );
    }
    let class = scan.class_value(owner);
    for symbol in named.into_iter().filter(|name| is_symbol(*name)) {
        let method = scan.method(class, unquoted(symbol));
        scan.links(symbol, EdgeLabel::CALLBACK, method.clone());
        if is_hook && hook.ends_with("_action") && call.arguments().any(|given| given == symbol) {
            run_by_actions(scan, call, class, symbol);
        }
    }
}

/// A request to an action runs its filters, so they are among its callees.
fn run_by_actions<'t>(
    scan: &mut Scan<'_, '_, 't>,
    filter: Call<'t>,
    class: ExprId,
    symbol: Node<'t>,
) {
    let lists = |option: &str, action: &str| {
        items(filter.option(option))
            .iter()
            .any(|one| unquoted(*one) == action)
    };
    for action in actions(class_around(filter.node)) {
        let name = name_of(action);
        if (lists("only", name) || !filter.option("only").exists()) && !lists("except", name) {
            let method: Target = scan.method(class, unquoted(symbol));
            let from = scan.enclosing(action);
            scan.claims
                .links(symbol.line(), from, EdgeLabel::CALLBACK, method);
        }
    }
}

/// The public methods of a controller.
pub fn actions(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let public = body(class)
        .children()
        .take_while(|member| !matches!(member.text(), "private" | "protected"));
    public.filter(|member| member.kind() == "method").take(100)
}
