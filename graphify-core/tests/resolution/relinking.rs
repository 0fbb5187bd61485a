//! Updates of projects in which a change has effects far away.

use graphify_core::{BuildOptions, Control, Project};

use crate::edits::{self, Files, edit_and_compare};

fn written(project: &str) -> (tempfile::TempDir, Files) {
    let root = tempfile::tempdir().unwrap();
    let files = crate::written::files(project)
        .map(|(path, text)| (path.to_owned(), format!("{text}\n")))
        .collect();
    edits::write(root.path(), &Files::new(), &files);
    (root, files)
}

fn edit(project: &str) {
    let (root, files) = written(project);
    let count =
        std::env::var("DSH_GRAPHS_EDITS").map_or(40, |count| count.parse::<usize>().unwrap() * 5);
    edit_and_compare(root.path(), &files, count);
}

#[test]
fn only_the_readers_of_a_change_are_linked_again() {
    let (root, _) = written(
        "
--- lib.py
def old(): pass
--- main.py
from lib import *
def main(): new()
--- misses.py
def guess(x): x.later()
--- other.py
def apart(): print(1)",
    );
    let open = || Project::open(root.path()).unwrap();
    let server = open();
    open()
        .build(BuildOptions::default(), &Control::default())
        .unwrap();
    let linked = |project: &Project, path, text| {
        std::fs::write(root.path().join(path), text).unwrap();
        let outcome = project.update(BuildOptions::default(), &Control::default());
        outcome.unwrap().linked_files.unwrap()
    };
    assert_eq!(linked(&server, "lib.py", "def new(): pass\n"), 2);
    assert_eq!(linked(&server, "other.py", "def apart(): print(2)\n"), 1);
    assert_eq!(
        linked(&open(), "added.py", "class A:\n  def later(self): pass\n"),
        2
    );
    // What a file no longer reads is forgotten.
    assert_eq!(linked(&open(), "main.py", "def main(): pass\n"), 1);
    assert_eq!(linked(&server, "lib.py", "def newer(): pass\n"), 1);
}

#[test]
fn barrels() {
    let parts: String = (0..34)
        .map(|number| format!("export * from './part{}';\n", number % 4))
        .collect();
    edit(&format!(
        "
--- index.ts
{parts}export * from './inner';
--- inner.ts
export * from './part4';
--- part0.ts
export function one() {{}}
export function two() {{}}
--- part1.ts
export function two() {{}}
export function three() {{}}
--- part2.ts
export class Four {{ one() {{}} }}
--- part4.ts
export function five() {{}}
--- main.ts
import {{ one, two, three, Four, five }} from './index';
function main() {{ one(); two(); three(); new Four().one(); five(); }}"
    ));
}

#[test]
fn extensions_blankets_and_configurations() {
    edit(
        r#"
--- Cargo.toml
[package]
name = "shop"
[dependencies]
serde = "1"
--- src/lib.rs
pub mod cart;
pub mod more;
pub mod show;
#[cfg(windows)]
pub mod windows;
pub mod unix;
--- src/cart.rs
pub struct Cart;
pub struct Item;
--- src/more.rs
use crate::cart::*;
impl Cart { pub fn item(&self) -> Item { Item } }
impl Item { pub fn price(&self) {} }
impl crate::show::Named for Item {}
--- src/show.rs
pub trait Named {}
pub trait Show { fn show(&self) {} }
impl<T: Named> Show for T {}
--- src/windows.rs
pub fn open() {}
--- src/unix.rs
pub fn open() {}
--- src/main.rs
use shop::{cart::Cart, show::Show, unix::*, windows::*};
use serde::price;
fn main() { Cart.item().price(); Cart.item().show(); open(); price(); }"#,
    );
}

#[test]
fn interfaces_mixins_global_usings_and_arguments() {
    edit(
        "
--- go.mod
module shop
--- api/api.go
package api
type Saver interface { Save() }
type Loader interface { Load() }
--- disk/type.go
package disk
type Disk struct{}
type Tape struct{}
--- disk/methods.go
package disk
func (d Disk) Save() {}
func (t Tape) Load() {}
--- mixin.rb
module Greets
  def greet() = name()
end
--- host.rb
class Host
  include Greets
  def name() = 1
end
--- app/Usings.cs
global using Tools;
--- app/Main.cs
class Main { void Run() { Saw.Cut(); } }
--- tools/Saw.cs
namespace Tools { class Saw { public static void Cut() {} } }
--- takes.py
def takes(thing): thing.use()
--- things.py
class One:
  def use(self): pass
class Two:
  def use(self): pass
--- gives.py
from takes import takes
from things import *
takes(One())
--- api.h
/* Opens it. */
void start(void);
--- api.c
void start(void) {}",
    );
}
