//! C#.

use crate::check;

#[test]
fn an_extension_does_not_take_the_calls_of_a_method_with_other_arguments() {
    check(
        "
--- a.cs
static class More { public static void Write(this BinaryWriter writer, Table table, int row) {} }
class App {
    void Run(BinaryWriter writer, Table table) {
        writer.Write(1);
        writer.Write(table, 1); ==> More.Write
        More.Write(writer, table, 1); ==> More.Write
    }
}
",
    );
}
