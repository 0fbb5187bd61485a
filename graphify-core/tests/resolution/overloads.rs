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
