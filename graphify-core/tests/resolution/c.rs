//! C and C++, whose macros the grammar does not know.

use crate::{check, index, node};

#[test]
fn macros_around_a_declaration_hide_nothing() {
    let graph = check(
        r"
--- a.hpp
LIB_BEGIN
template <class T = void, LIB_IF(sizeof(T) > 1)> struct Box : public Base {
    Q_OBJECT
public:
    LIB_INLINE Box() : size(0) { grow(); } ==> Box.grow
    LIB_INLINE operator bool() const LIB_NOEXCEPT { return grow(); } ==> Box.grow
    Box& operator=(Box&& other) LIB_NOEXCEPT { return *this; }
public slots:
    LIB_INLINE bool grow() { LIB_TRY { return true; } }
signals:
    void grown();
LIB_PRIVATE:
    int size;
};
template <> struct Box<int> { LIB_INLINE Box() {} void narrow() {} };
template <> LIB_INLINE int twice<int>(int a) { if (a > 1'000) { return 0; } return a; }
enum class Colour { RED, GREEN };
LIB_END
",
    );
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
    for name in [
        "Box.Box",
        "Box.operator bool",
        "Box.grown",
        "Box.size",
        "Box.narrow",
        "twice",
        "Colour.RED",
    ] {
        node(&graph, name);
    }
}

#[test]
fn a_macro_that_does_not_parse_costs_no_other_definition() {
    let graph = index(
        "
--- a.hpp
DEFINE_OP(Less, <);
static _DEFINE_Packet(ONE, 1);
Packet first(Packet even) {
  const _DECLARE_Packet(mask, 0xFFFF0000);
  BEGIN_LOOP {
  Packet odd, other;
  return odd;
}
Packet second(Packet a) { return first(a); }
template <> Packet third<Packet>(Packet a) { return a; }
struct Fourth { void fifth() {} };
",
    );
    ["first", "second", "third", "Fourth.fifth"]
        .into_iter()
        .for_each(|name| _ = node(&graph, name));
}
