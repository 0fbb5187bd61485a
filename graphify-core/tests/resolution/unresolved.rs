//! A call that makes no edge is counted, unless it is known to be a library's.

use crate::{check, node};

/// Checks the project's calls, and how many unresolved ones are counted on each definition.
#[track_caller]
fn counts(project: &str, expected: &[(&str, u32)]) {
    let graph = check(project);
    let found = expected
        .iter()
        .map(|&(name, _)| (name, node(&graph, name).unresolved_calls));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn an_import_that_is_neither_here_nor_declared_may_be_the_projects() {
    counts(
        r#"
--- package.json
{"dependencies": {"lodash": "4"}}
--- api.ts
export function getUser() {}
export function listUsers() {}
export default function login() {}
export function merge() {}
export function join() {}
export function useCart() {}
export class Client { send() {} }
--- barrel.ts
export { listUsers } from '#nowhere/api'
--- page.ts
import login, { getUser as get, Client } from '#nowhere/api'
import { listUsers } from './barrel'
import { merge } from 'lodash/fp'
import { join } from 'node:path'
export function show(client: Client) {
  get(); listUsers(); login(); client.send(); useCart()
  merge(); join()
}
"#,
        &[
            ("getUser", 1),
            ("listUsers", 1),
            ("login", 1),
            ("Client.send", 1),
            ("useCart", 1),
            ("merge", 0),
            ("join", 0),
        ],
    );
}

#[test]
fn each_language_knows_its_standard_library_and_its_manifests() {
    counts(
        r#"
--- requirements.txt
PyYAML
--- own.py
def py_lost(): ...
def safe_load(): ...
def dumps(): ...
--- main.py
import json, yaml, elsewhere
json.dumps(); yaml.safe_load(); elsewhere.py_lost()
--- go.mod
module example.com/app
require example.com/lib v1.0.0
--- own/own.go
package own
func GoLost() {}
func Println() {}
func Declared() {}
--- main.go
package main
import ("fmt"; "example.com/lib/sub"; "example.com/other")
func main() { fmt.Println(); sub.Declared(); other.GoLost() }
--- Cargo.toml
[dependencies]
some-crate = "1"
--- src/lib.rs
mod own { fn rust_lost() {} fn swap() {} fn listed() {} }
use {std::mem, some_crate::listed, other::rust_lost};
fn main() { mem::swap(); listed(); rust_lost(); }
--- a/Util.java
package a;
class Util { static void javaLost() {} }
class Objects { static void hash() {} }
--- b/Main.java
package b;
import c.Util;
import java.util.Objects;
class Main { void run() { Util.javaLost(); Objects.hash(); } }
"#,
        &[
            ("py_lost", 1),
            ("safe_load", 0),
            ("dumps", 0),
            ("GoLost", 1),
            ("Println", 0),
            ("Declared", 0),
            ("own.rust_lost", 1),
            ("own.swap", 0),
            ("own.listed", 0),
            ("Util.javaLost", 1),
            ("Objects.hash", 0),
        ],
    );
}

#[test]
fn a_call_that_the_reader_makes_nothing_of_is_counted() {
    let project = "
--- a.rs
pub fn helper() {}
pub fn derive() {}
--- b.rs
macro_rules! twice { () => { crate::a::helper(); } }
#[derive(Debug)]
struct B;
--- a.py
class Store:
    def flush(self): ...
def run(store):
    later = store.flush
    later()
";
    counts(project, &[("helper", 1), ("derive", 0), ("Store.flush", 1)]);
}
