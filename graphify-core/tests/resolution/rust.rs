use crate::check;

#[test]
fn paths_follow_mod_and_use() {
    check(
        r#"
--- Cargo.toml
[package]
name = "my-lib"
--- src/lib.rs
mod a;
#[path = "elsewhere.rs"]
mod b;
pub use a::{inner::{self, deep as renamed}, *};
pub use b::*;
fn top() {}
--- src/a.rs
use std::mem::swap;
pub mod inner;
--- src/a/inner.rs
pub fn deep() {
    super::super::top(); ==> top
    crate::swap(); ==> swap
    let deep = || ();
    deep();
}
--- src/elsewhere.rs
pub fn swap() {}
--- tests/it.rs
fn f() {
    my_lib::renamed(); ==> deep
    my_lib::inner::deep(); ==> deep
}
"#,
    );
}

#[test]
fn macros_hold_items_and_calls_and_cfg_decides_between_rivals() {
    check(
        r#"
--- src/lib.rs
macro_rules! unstable { ($($item:item)*) => { $( #[cfg(unstable)] $item )* } }
macro_rules! stable { ($($item:item)*) => { $( #[cfg(not(unstable))] $item )* } }
unstable! { mod fancy; use fancy::spawn; mod plain; } ==> unstable
stable! { mod plain; use plain::spawn; } ==> stable
cfg_if! { if #[cfg(windows)] { use fancy::pick; } else { use plain::pick; } }
#[cfg(all(feature = "x", target_os = "linux"))]
use outside::same;
#[cfg(not(feature = "x"))]
fn same() {}
fn f() {
    assert_eq!(spawn(), 1); ==> src/plain.rs::spawn, ?src/fancy.rs::spawn
    pick(); ==> src/plain.rs::pick, ?src/fancy.rs::pick
    same();
}
--- src/fancy.rs
pub fn spawn() {}
pub fn pick() {}
--- src/plain.rs
pub fn spawn() {}
pub fn pick() {}
"#,
    );
}

#[test]
fn receivers_have_the_types_that_code_gives_them() {
    check(
        "
--- src/lib.rs
struct A;
impl A { fn new() -> Self { A } fn go(&self) {} fn read(&self, buffer: u8) {} }
struct B;
impl B { fn go(&self) {} }
struct Guard<T>(T);
impl<T> Deref for Guard<T> { type Target = T; fn deref(&self) -> &T { &self.0 } }
impl<T> Guard<T> { fn new(held: T) -> Guard<T> { todo!() } }
struct Later;
impl Future for Later { type Output = B; }
enum Either { Left(A), Right { b: B } }
thread_local! { static OWN: Cell<B> = todo!(); }
async fn f(all: Vec<Option<B>>, shared: Arc<RwLock<A>>, guard: Guard<B>, either: Either, later: Later) {
    A::new().go(); ==> A.new, A.go
    all.iter().flatten().for_each(|b| b.go()); ==> B.go
    shared.read().unwrap().go(); ==> A.go
    guard.go(); ==> B.go
    (0..2).map(|_| Guard::new(B)).for_each(|guard| guard.0.go()); ==> Guard.new, B.go
    later.await.go(); ==> B.go
    OWN.with(|own| own.get().go()); ==> B.go
    text().parse::<B>()?.go(); ==> B.go
    match either {
        Either::Left(a) => a.go(), ==> A.go
        Either::Right { b } => b.go(), ==> B.go
    }
}
",
    );
}

#[test]
fn trait_methods_need_their_trait_and_yield_to_a_types_own() {
    check(
        "
--- src/lib.rs
mod own;
mod stranger;
pub trait Run { fn run(&self); }
trait Twice { fn twice(&self) {} }
impl<T: Run> Twice for T {}
pub struct A;
impl Run for A { fn run(&self) {} }
impl Debug for A { fn fmt(&self, f: F) {} }
impl Run for Child { fn run(&self) { self.run() } }
fn f(a: A, any: impl Run, child: Child) {
    a.run(); ==> src/own.rs::A.run
    Run::run(&a); ==> src/lib.rs::A.run
    Debug::fmt(&a, 0); ==> A.fmt
    any.run(); ==> Run.run
    a.twice(); ==> Twice.twice
    child.run(); ==> Child.run
}
--- src/own.rs
impl crate::A { fn run(&self) {} }
--- src/stranger.rs
fn f(child: Child) { child.run() }
",
    );
}

#[test]
fn a_type_left_to_inference_is_unknown_and_no_librarys() {
    check(
        "
--- src/lib.rs
struct Record;
impl Record { fn check(&self) {} }
fn f() {
    let (_, records): (Vec<_>, Vec<_>) = elsewhere();
    records.iter().for_each(|record| record.check()); ==> ?Record.check
}
",
    );
}

#[test]
fn a_dependency_that_cargo_toml_renames_is_still_the_workspaces() {
    check(
        r#"
--- engine/Cargo.toml
[package]
name = "loom-engine"
--- engine/src/lib.rs
pub fn start() {}
--- cli/Cargo.toml
[dependencies]
my-motor = { package = "loom-engine", path = "../engine" }
--- cli/src/main.rs
fn main() { my_motor::start() } ==> start
"#,
    );
}

#[test]
fn a_cfg_value_counts_only_for_its_own_key() {
    check(
        r#"
--- src/lib.rs
#[cfg(target_os = "unknown")]
mod a { pub fn run() {} }
#[cfg(target_os = "unknown")]
use a::*;
#[cfg(all(unix, /* and */ target_pointer_width = "64"))]
mod b { pub fn run() {} }
#[cfg(unix)]
use b::*;
fn main() { run() } ==> b.run
"#,
    );
}

#[test]
fn a_macro_of_the_tests_is_theirs_alone() {
    check(
        "
--- src/lib.rs
fn run() { assert_eq!(1, 1); }
#[cfg(test)]
mod tests {
    macro_rules! assert_eq { ($a:expr, $b:expr) => {}; }
    fn probe() { assert_eq!(1, 1); } ==> tests.assert_eq
}
",
    );
}
