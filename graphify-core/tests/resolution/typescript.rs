use crate::{check, edges, node};

#[test]
fn specifiers_follow_tsconfig_and_workspaces() {
    check(
        r##"
--- tsconfig.base.json
{ "compilerOptions": { "baseUrl": "." } } // comment
--- app/tsconfig.json
{ "extends": "../tsconfig.base", "compilerOptions": { "paths": { "@/*": ["app/src/*"] } } }
--- app/package.json
{ "name": "app", "imports": { "#own/*": "./src/*.js" } }
--- lib/package.json
{ "name": "@scope/lib", "main": "dist/index.js" }
--- lib/src/index.ts
export default function shared() {}
--- app/src/util.ts
export const help = () => 1
--- app/src/util/index.ts
export const help = () => 2
--- app/src/util/user.ts
import { help } from '.'
help() ==> app/src/util/index.ts::help
--- app/src/main.ts
import { help as a } from '@/util'
import { help as b } from '#own/util'
import * as c from './util.js'
import d from '@scope/lib'
a() ==> app/src/util.ts::help
b() ==> app/src/util.ts::help
c.help() ==> app/src/util.ts::help
d() ==> shared
"##,
    );
}

#[test]
fn only_exports_leave_a_module_and_they_are_no_names_within_it() {
    check(
        "
--- a.ts
function help() {}
function inner() {}
export { inner as outer }
--- b.ts
export function help() {}
--- index.ts
export * from './a'
export * from './b'
export * from './index'
export * as b from './b'
--- wrapper.ts
import { help, outer, b } from './index'
export default {
  help() { help() }, ==> b.ts::help
  other() { this.help() }, ==> wrapper.ts::help
}
outer() ==> inner
b.help() ==> b.ts::help
function shadowed(help) { help() }
",
    );
}

#[test]
fn commonjs_and_prototypes() {
    let graph = check(
        "
--- response.js
var merge = require('outside')
var res = module.exports = {}
res.send = function send() { this.end() } ==> res.end
res.end = function () {}
--- util.js
var merge = require('outside')
exports.merge = function () { merge() }
exports.twice = function () { exports.merge() } ==> merge
--- layer.js
module.exports = Layer
function Layer() { this.reset() } ==> Layer.reset
Layer.prototype.reset = function () {}
--- main.js
const res = require('./response'), Layer = require('./layer'), { merge } = require('./util')
res.send() ==> res.send
new Layer().reset() ==> Layer, Layer.reset
merge.call(null)
merge() ==> merge
",
    );
    assert_eq!(edges(&graph, "indirect_call"), ["main.js > merge"]);
    assert_eq!(
        node(&graph, "res.send").signature.as_ref(),
        "res.send = function send()"
    );
}

const TWO_TYPES: &str = "
--- types.ts
export class A { go() {} self(): this { return this } }
export class B { go() {} }
export class C extends A { go() {} }
";

#[test]
fn receivers_have_the_types_that_code_gives_them() {
    check(&format!(
        "{TWO_TYPES}{}",
        "--- main.tsx
import { A, B, C } from './types'
function each<T>(all: T[], visit: (one: T) => void) {}
function make() { return new B() } ==> B
function isB(x: unknown): x is B { return true }
const View = () => <div />
class Owner {
  constructor(private a: A, readonly all: Map<string, B[]>) {}
  use(later: Promise<B>, made: ReturnType<typeof make>, either: A | B, c: C, list: B[]) {
    this.a.go() ==> A.go
    this.all.get('')!.forEach(b => b.go()) ==> B.go
    later.then(b => b.go()) ==> B.go
    made.go() ==> B.go
    each(list, b => b.go()) ==> each, B.go
    c.self().go() ==> A.self, C.go
    this['a'].go() ==> A.go
    either.go() ==> A.go, B.go
    if (isB(either)) either.go() ==> isB, B.go
    if (c instanceof A) c.go() ==> C.go
    if (!(either instanceof A)) return either.go() ==> B.go
    either.go() ==> A.go
    return <View /> ==> View
  }
}
"
    ));
}

#[test]
fn context_types_the_functions_in_an_object() {
    check(&format!(
        "{TWO_TYPES}{}",
        "--- main.ts
import { A, B } from './types'
interface Visitor { visit(a: A): void; leave?: (b: B) => void }
class Box<T> { constructor(public held: T) {} }
function walk(visitor: Visitor) {}
const named: Visitor = { visit(a) { a.go() } } ==> A.go
const byName: Record<string, (b: B) => void> = { first: b => b.go() } ==> B.go
walk({ leave: b => b.go() }) ==> walk, B.go
new Box(new B()).held.go() ==> Box, Box.constructor, B, B.go
class Owner {
  run() {
    const task = {
      run: () => this.run(), ==> Owner.run
      stop() { this.run() }, ==> Owner.run.task.run
    }
  }
}
"
    ));
}

#[test]
fn a_function_in_a_block_is_not_seen_outside_it() {
    check(
        "
--- a.js
function f() {}
function g(flag) {
  if (flag) {
    const f = () => 1
    f() ==> g.f
  }
  f() ==> f
}
",
    );
}

#[test]
fn jsdoc_declares_types() {
    check(&format!(
        "{TWO_TYPES}{}",
        "--- main.js
import { A } from './types'
/** @typedef {import('./types').B} B */
/**
 * @param {Array<A>} all
 * @param {?B} [one]
 * @returns {B}
 */
export const use = (all, one, other) => {
  all[0].go() ==> A.go
  one.go(); ==> B.go
  /** @type {A} */ (other).go() ==> A.go
  /** @type {B} */
  const held = other
  held.go() ==> B.go
}
use().go() ==> use, B.go
"
    ));
}

#[test]
fn generic_call_signatures_parse_without_semicolons() {
    let graph = check(
        "
--- a.ts
interface Factory {
    <T>(value: T): T
    // named
    <T>(name: string, value: T): T
}
function after() {}
after() ==> after
",
    );
    assert!(graph.problems().is_empty());
}

#[test]
fn flow_and_variance_annotations_are_read() {
    let graph = check(
        "
--- store.js
/** @flow strict */
import type {Key} from './key';
export class Store { save(key: ?Key): void {} }
--- app.js
// @flow
import {Store} from './store';
function run(store: Store) { store.save() } ==> Store.save
--- a.ts
export type * from './store';
interface Queue<in out T, out E = never> { take(): T }
",
    );
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
}

#[test]
fn a_star_does_not_export_the_methods_of_a_default_export() {
    check(
        "
--- level.js
export default class Level { texture() {} }
--- texture.js
export function texture() {}
--- index.js
export * from './level.js'
export * from './texture.js'
--- app.js
import { texture } from './index.js'
texture() ==> texture.js::texture
",
    );
}

#[test]
fn a_class_and_an_interface_of_one_name_are_one_type() {
    check(
        "
--- bell.ts
export declare interface Bell<T> { on(event: string): void }
export class Bell<T> { ring(event: T): void {} }
--- tower.ts
import { Bell } from './bell'
export class Tower extends Bell<string> {
  noon() { this.ring('noon'); this.on('dusk') } ==> Bell.ring, Bell.on
}
",
    );
}
