//! `cfg` conditions, judged for a test build on 64-bit Linux with every feature on.

use crate::index::syntax::Node;

const FLAGS: [&str; 5] = [
    "unix",
    "test",
    "debug_assertions",
    "feature",
    "target_has_atomic",
];
const VALUES: [&str; 9] = [
    "linux", "unix", "x86_64", "64", "little", "gnu", "unknown", "unwind", "sse2",
];

/// Whether `name` and its `arguments` are a `cfg` that does not hold.
pub fn excludes(name: Node<'_>, arguments: Node<'_>) -> bool {
    name.text() == "cfg" && predicates(arguments).contains(&false)
}

/// Whether `tokens` are the `[cfg(..)]` of an attribute, and it does not hold.
pub fn is_excluding(tokens: Node<'_>) -> bool {
    tokens.text().starts_with('[') && excludes(tokens.first(), tokens.nth(1))
}

/// Whether each predicate in a list holds.
fn predicates(list: Node<'_>) -> Vec<bool> {
    let judged = list
        .children()
        .filter(|name| name.kind() == "identifier")
        .map(|name| {
            let next = name.next();
            match name.text() {
                "all" => predicates(next).iter().all(|&holds| holds),
                "any" => predicates(next).contains(&true),
                "not" => predicates(next).contains(&false),
                flag => {
                    FLAGS.contains(&flag)
                        || next.kind() == "string_literal" && VALUES.contains(&next.first().text())
                }
            }
        });
    judged.collect()
}
