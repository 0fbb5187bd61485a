use crate::{check, edges};

#[test]
fn imports_are_private_and_parts_share_them() {
    check(
        "
--- pubspec.yaml
name: jar
dependencies:
  flutter: { sdk: flutter }
--- lib/text.dart
class Text {}
void draw() {}
--- lib/split.dart
import 'text.dart';
export 'src/tip.dart' show tip;
part 'split.g.dart';
void split() => generated(); ==> generated
--- lib/split.g.dart
part of 'split.dart';
void generated() { split(); draw(); } ==> split, draw
--- lib/src/tip.dart
void tip() {}
void secret() {}
--- bin/main.dart
import 'package:flutter/widgets.dart';
import 'package:jar/split.dart';
import '../lib/text.dart' as own;
void main() {
  split(tip(), generated()); ==> split, tip, generated
  Text(secret());
  own.draw(); ==> draw
}
",
    );
}

#[test]
fn receivers_have_their_declared_and_constructed_types() {
    let graph = check(
        "
--- a.dart
class A {
  final B b;
  int size = 0;
  A(this.b);
  A.empty() : this(B()); ==> A.A, B
  B get other => b;
  void go() {}
}
class B { void go() {} }
mixin Loud { void shout() {} }
extension on B { void twice() => go(); } ==> B.go
class Page extends StatefulWidget { final A a; }
class PageState extends State<Page> with Loud {
  Future<void> use(List<B> all, Future<A> later, Object any) async {
    widget.a.other.go(); ==> B.go
    const A.empty().b.twice(); ==> A.empty, B.twice
    (await later)..go()..size = 1; ==> A.go
    all.where((b) => b.go()).first.twice(); ==> B.go, B.twice
    for (final b in all) b.go(); ==> B.go
    if (any is A) any.go(); ==> A.go
    context.read<B>().go(); ==> B.go
    print('${shout()}'); ==> Loud.shout
  }
}
",
    );
    assert_eq!(
        edges(&graph, "writes"),
        ["A.A > A.b", "PageState.use > A.size"]
    );
    assert_eq!(edges(&graph, "implements"), ["PageState > Loud"]);
}

#[test]
fn a_part_finds_its_library_by_name() {
    check(
        "
--- lib/jar.dart
library farm.jar;
part 'src/lid.dart';
part 'src/label.dart';
--- lib/src/lid.dart
part of farm.jar;
void close() => stick(); ==> stick
--- lib/src/label.dart
part of farm.jar;
void stick() {}
class Label { peel() {} }
void open(Label label) => label.peel(); ==> Label.peel
",
    );
}
