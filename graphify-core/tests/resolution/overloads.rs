//! Which of several functions of one name a call means.

use graphify_core::Confidence;

use crate::index;

/// The line of the definition that each call on the last lines of a file surely leads to.
fn chosen(project: &str) -> Vec<u32> {
    let graph = index(project);
    let mut calls: Vec<_> = graph
        .edges()
        .filter(|(.., edge)| graph.words(edge).0 == "calls")
        .filter(|(.., edge)| edge.confidence != Confidence::Ambiguous)
        .map(|(_, to, edge)| (edge.line, graph[to].lines.name))
        .collect();
    calls.sort_unstable();
    calls.into_iter().map(|(_, line)| line).collect()
}

#[test]
fn swift_tells_overloads_apart_by_labels_and_then_by_types() {
    let project = "
--- a.swift
func show(_ value: String) {}
func show(_ value: Int) {}
func show(_ value: Bool) {}
func show(_ value: Double) {}
func show(title: String) {}
func main() {
    show(1)
    show(true)
    show(1.5)
    show(title: \"a\")
    show(\"a\")
}
";
    assert_eq!(chosen(project), [2, 3, 4, 5, 1]);
}

#[test]
fn csharp_goes_by_numbers_type_arguments_and_names() {
    let project = "
--- A.cs
class A {
  void Add(object any) {}
  void Add(long number) {}
  void Add(List<A> all) {}
  void Add(List<string> all) {}
  void Add<K, V>(int a, int b = 0, int c = 0) {}
  void Run(List<string> names) {
    Add(1L);
    Add(names);
    Add(this);
    Add<A, A>(1);
  }
}
";
    assert_eq!(chosen(project), [3, 5, 2, 6]);
}

#[test]
fn csharp_goes_by_out_null_and_conversions() {
    let project = "
--- A.cs
class A {
  void Get(out string text) {}
  void Get(string fallback) {}
  void Put(int number) {}
  void Put(long number) {}
  void Put(A other) {}
  void Run(string text) {
    Get(text);
    Get(out text);
    Put(null);
    Put(Convert.ToInt64(text));
  }
}
";
    assert_eq!(chosen(project), [3, 2, 6, 5]);
}

#[test]
fn a_csharp_class_calls_neither_its_interface_nor_its_static_constructor() {
    let project = "
--- A.cs
interface ILog { void Error(string text); }
class A : ILog {
  static A() {}
  A() {}
  void ILog.Error(string text) {}
  void Error(string text, params object[] more) {}
  void Run() {
    Error(\"late\");
    new A();
  }
}
";
    assert_eq!(chosen(project), [6, 2, 4]);
}

#[test]
fn cpp_goes_by_operators_const_and_the_defaults_of_a_prototype() {
    let project = "
--- a.cpp
struct Turn {}; struct Point {};
void apply(Turn turn) {}
void apply(Point point) {}
void say(const std::string& text, int times = 1);
void say(Turn turn) {}
void say(const std::string& text, int times) {}
struct Row {
  int first() { return 1; }
  int first() const { return 2; }
  int peek() const { return first(); }
  int top() const { return this->first(); }
};
void run(Point a, Point b, Row& open, const Row& closed) {
  apply(a - b);
  say(\"hello\");
  closed.first();
  open.first();
}
";
    assert_eq!(chosen(project), [9, 9, 3, 6, 9, 8]);
}

#[test]
fn kotlin_goes_by_conversions_null_and_the_receiver_of_a_function() {
    let project = "
--- A.kt
fun put(value: Int) {}
fun put(value: Double) {}
fun put(value: String?) {}
fun (() -> Unit).start() {}
fun <R> ((R) -> Unit).start(receiver: R) {}
fun main(size: Int, block: String.() -> Unit) {
    put(size.toDouble())
    put(null)
    block.start(\"a\")
}
";
    assert_eq!(chosen(project), [2, 3, 5]);
}
