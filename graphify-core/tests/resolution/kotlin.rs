//! Kotlin's calls.

use crate::{check, edges};

#[test]
fn what_the_grammar_misreads_is_mended() {
    check(
        "
--- Pool.kt
class Order { fun total() = 1 }
fun <E> make(size: Int): E = TODO()
fun <T> guarded(body: (T) -> Unit) {}
fun first() { make<Order>(1).total() } ==> make, Order.total
fun second() { val pool = make<Int>(1) } ==> make
fun third() = guarded<Order> { it.total() } ==> guarded, Order.total
class Shelf<E>(val items: List<E>) : Base<Unit>(items, true), List<E> by items {
    fun tidy() { dust() } ==> Shelf.dust
    fun dust() {}
}
",
    );
}

#[test]
fn an_extension_needs_a_fitting_receiver_and_yields_to_members() {
    check(
        "
--- text/Tools.kt
package text
class Order {
    fun total() = 1
}
fun Order.total(tax: Int) = 2
fun <T> Iterable<T>.runnerUp(): T = TODO()
fun <T> (suspend () -> T).start() {}
fun <T : Any> T.logged(): T = this
fun Appendable.append(order: Order) {}
--- shop/Shop.kt
package shop
import text.*
fun run(orders: List<Order>, block: suspend () -> Int, out: StringBuilder) {
    orders.runnerUp().total() ==> Iterable.runnerUp, Order.total
    orders[0].logged().total() ==> T.logged, Order.total
    block.start() ==> Function.start
    out.append(1)
}
",
    );
}

#[test]
fn a_lambda_has_the_receiver_that_its_type_declares() {
    check(
        "
--- Html.kt
class Body {
    fun text() {}
}
class Head {
    fun text() {}
}
fun Body.line() {}
fun body(id: Int = 0, fill: Body.() -> Unit) {}
fun page(any: Any) {
    body { text(); line() } ==> body, Body.text, Body.line
    if (any is Head) any.text() ==> Head.text
}
",
    );
}

#[test]
fn calling_a_value_runs_its_invoke() {
    let graph = check(
        "
--- Feed.kt
class Load {
    operator fun invoke(): Int = 1
}
class Feed(private val load: Load) {
    fun refresh() { load() }
}
",
    );
    assert_eq!(
        edges(&graph, "indirect_call"),
        ["Feed.refresh > Load.invoke"]
    );
}

#[test]
fn an_annotated_class_and_a_constructor_on_its_own_line_are_read() {
    let graph = check(
        "
--- A.kt
@Suppress(\"LeakingThis\")
@Internal
public open class Node {
    fun link() {}
}
@Internal
public class Buffer
private constructor(val node: Node) {
    fun fill() { node.link() } ==> Node.link
}
",
    );
    assert!(
        crate::node(&graph, "Node")
            .signature
            .ends_with("class Node")
    );
}

#[test]
fn an_alias_makes_its_class_and_dynamic_is_a_name() {
    check(
        "
--- Pool.kt
class Slot {
    fun fill() {}
}
typealias Cell = Slot
class Pool {
    fun take(setup: (Slot) -> Unit) {
        val dynamic = Cell().also(setup) ==> Slot
        dynamic.fill() ==> Slot.fill
    }
}
",
    );
}
