//! What must hold of any source, however odd.

use crate::{check, index, node};

#[test]
fn no_value_of_a_variable_enters_the_graph() {
    let graph = index(
        r#"
--- a.py
A = B = "hunter2"
C: str = f("hunter2")
D, E = "hunter2", "hunter2"
--- a.go
package a
var F, G = "hunter2", "hunter2"
const H, I string = "hunter2", "hunter2"
--- a.ts
export const J = "hunter2", K = { key: "hunter2", f() {} }, { L = "hunter2" } = env
enum Q { R = "hunter2" }
exports.S = "hunter2"
--- A.java
class Z { static final String M = "hunter2", N = "hunter2"; }
enum T { U("hunter2") }
--- a.rs
const O: &str = "hunter2";
lazy_static! { static ref P: String = "hunter2".into(); }
"#,
    );
    "A B C D E F G H I J K L Q S Z.M Z.N T.U O P"
        .split(' ')
        .for_each(|name| _ = node(&graph, name));
    let mut written = Vec::new();
    graph.write(&mut written).unwrap();
    assert!(!String::from_utf8(written).unwrap().contains("hunter2"));
}

#[test]
fn a_signature_has_no_string_that_is_a_value() {
    let graph = index(
        r#"
--- a.py
def py(a: 'T', key="hunter2", b=get('hunter2'), c="", d=3):  # hunter2
    pass
class Py(Base, key="hunter2"): pass
--- a.ts
function ts(mode: 'a' | 'b', { key = `hunter2` }, /* hunter2 */ c: string = 'hunter2') {}
--- a.rb
def rb(a = 'hunter2', key: "hunter2", b: %q(hunter2)); end
--- a.php
<?php function php(string $key = 'hunter2', $b = ["hunter2"]) {}
--- a.kt
class Kt(val key: String = "hunter2") : Base("hunter2")
--- a.swift
func swift(key: String = "hunter2") {}
--- a.cpp
void cpp(const char* key = "hunter2", S b = S(R"(hunter2)"));
--- a.cs
record Cs(string Key = @"hunter2");
--- A.java
class A { @Get("/users") @User(password = "hunter2") void java() {} }
"#,
    );
    for (name, signature) in [
        ("py", r#"def py(a: 'T', key="…", b=get("…"), c="", d=3)"#),
        (
            "ts",
            r#"function ts(mode: 'a' | 'b', { key = "…" }, c: string = "…")"#,
        ),
        (
            "A.java",
            r#"@Get("/users") @User(password = "…") void java()"#,
        ),
    ] {
        let mut named = graph
            .nodes()
            .filter(|(_, node)| &*node.qualified_name == name && node.kind.is_code());
        assert_eq!(&*named.next().unwrap().1.signature, signature);
    }
    "Py rb php Kt swift cpp Cs"
        .split(' ')
        .for_each(|name| assert!(node(&graph, name).signature.contains('…')));
    assert!(
        graph
            .nodes()
            .all(|(_, node)| !node.signature.contains("hunter2"))
    );
}

#[test]
fn cycles_end_even_where_they_fork() {
    check(
        "
--- a.py
from b import *
class A(B):
    def __iter__(self) -> 'B | C': pass
class B(A):
    def __iter__(self) -> 'A | C': pass
class C:
    def __iter__(self) -> 'A | B': pass
def f(a: A):
    for item in a: item.missing()
x = y
y = x
x.missing()
--- b.py
from a import *
missing()
--- a.js
module.exports = require('./b') || require('./c')
--- b.js
module.exports = require('./a') || require('./c')
--- c.js
module.exports = require('./a') || require('./b')
require('./a')().missing()
require('./a').missing()
--- a.ts
type A<T> = A<[T, T]> | B<T>; type B<T> = A<B<T>>
function f(a: A<string>) { a.missing() }
--- src/lib.rs
#[path = \"lib.rs\"] mod again;
use self::a as b; use self::b as a;
struct A; impl Deref for A { fn deref(&self) -> &B {} }
struct B; impl Deref for B { fn deref(&self) -> &A {} }
fn f(x: A) { x.missing(); a(); crate::again::again::missing(); }
",
    );
}

#[test]
fn long_chains_resolve_to_their_end() {
    let steps = "    x = x.next() ==> A.next\n".repeat(2000);
    let clauses = "    elif x: x.next() ==> A.next\n".repeat(2000);
    check(&format!(
        "\n--- a.py\nclass A:\n    def next(self) -> 'A': pass\ndef f(a: A):\n    x = a\n{steps}    if x: pass\n{clauses}"
    ));
}
