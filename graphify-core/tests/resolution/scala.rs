use crate::{check, edges};

#[test]
fn methods_are_called_with_and_without_parentheses() {
    let graph = check(
        r#"
--- Gauge.scala
package rain
package model
case class Gauge(depth: Int, next: Option[Gauge]) { def read: Int = depth }
object Gauge {
  def apply(text: String): Gauge = Gauge(1, None) ==> Gauge
  implicit class Rich(gauge: Gauge) { def twice = gauge.read } ==> Gauge.read
}
trait Store { def all(): List[Gauge]; def get(a: Int, b: Int) = a }
--- Log.java
package rain;
public class Log { public static void write() {} }
--- Report.scala
package rain
import rain.model.{Gauge => Meter, _}
trait Report extends Servlet { self: Store =>
  def line(any: Any) = {
    Meter("a").read ==> Gauge, Gauge.apply, Gauge.read
    all().map(_.twice) ==> Store.all, Gauge.Rich.twice
    all.foreach { one => one.next.get.read } ==> Store.all, Gauge.read
    for (one <- all(); if true) yield one.read ==> Store.all, Gauge.read
    any match { case one: Meter => one.read } ==> Gauge.read
    get("/path")
    Log.write() ==> Log.write
  }
}
"#,
    );
    assert!(edges(&graph, "references").contains(&"Report.line > Gauge.next".into()));
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
}

#[test]
fn a_self_type_lends_the_members_of_all_its_parts() {
    check(
        "
--- Cake.scala
trait A; trait B; trait C; trait D; trait E; trait F
trait G { def bake(): Unit = {} }
trait Old { self: A with B with C with D with E with F with G =>
  def run() = bake() ==> G.bake
}
object Kitchen {
  val ovens = TableQuery[G]
  def all() = ovens.filter(_.bake()) ==> G.bake
  def once(oven: G) = Using.resource(oven) { hot => hot.bake() } ==> G.bake
}
trait New { self: A & G & B =>
  def run() = bake() ==> G.bake
}
",
    );
}

#[test]
fn a_second_list_of_arguments_is_curried_or_an_index() {
    check(
        "
--- Trie.scala
class Trie { def lookup(): Int = 1 }
object Tries {
  def build(size: Int)(key: Int => Int): Trie = ???
  def all(): List[Trie] = ???
  def one() = build(1)(_ + 1).lookup() ==> Tries.build, Trie.lookup
  def first() = all()(0).lookup() ==> Tries.all, Trie.lookup
}
",
    );
}
