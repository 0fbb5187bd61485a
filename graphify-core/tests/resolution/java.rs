use crate::{check, edges};

#[test]
fn names_follow_packages_and_imports() {
    check(
        "
--- a/Tool.java
package a;
public class Tool { public static void run() {} public static class Part {} }
--- b/Tool.java
package b;
public class Tool { public static void run() {} }
--- b/Own.java
package b;
import a.*;
class Own { void f() { Tool.run(); } } ==> b/Tool.java::Tool.run
--- b/Imported.java
package b;
import a.Tool;
import static a.Tool.run;
class Imported {
    void f() { Tool.run(); } ==> a/Tool.java::Tool.run
    void g() { run(); } ==> a/Tool.java::Tool.run
    void h() { b.Tool.run(); } ==> b/Tool.java::Tool.run
    void i() { new Tool.Part(); } ==> Tool.Part
}
",
    );
}

#[test]
fn receivers_and_overloads_go_by_types() {
    let graph = check(
        "
--- A.java
import java.util.*;
interface Shape { void draw(); }
class Dot implements Shape { public void draw() {} }
record Pair(Dot left) {}
class Base { void take(Dot dot) {} }
class Dots extends ArrayList<Dot> { void remove() { remove(0); } }
class A extends Base {
    Map<String, Dot> byName;
    void take(String text) {}
    static <T> void each(List<T> all, java.util.function.Consumer<T> visit) {}
    void use(Shape shape, Dots dots, Pair pair) {
        shape.draw(); ==> Shape.draw
        if (shape instanceof Dot dot) dot.draw(); ==> Dot.draw
        byName.values().stream().forEach(dot -> dot.draw()); ==> Dot.draw
        each(dots, dot -> dot.draw()); ==> A.each, Dot.draw
        for (var dot : dots) take(dot); ==> Base.take
        take(\"\"); ==> A.take
        pair.left().draw(); ==> Dot.draw
        dots.remove(0).draw(); ==> Dot.draw
        dots.remove(); ==> Dots.remove
    }
}
",
    );
    assert_eq!(edges(&graph, "implements"), ["Dot > Shape"]);
}
