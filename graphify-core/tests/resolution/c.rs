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

#[test]
fn of_twins_for_two_platforms_the_ordinary_build_has_one() {
    check(
        "
--- src/unix/clock.c
long now(void) { return 1; }
--- src/win/clock.c
long now(void) { return 2; }
int snprintf(char *to) { return 0; }
--- src/win/timer.c
void win_tick(void) { now(); } ==> src/win/clock.c::now
--- src/timer.c
#if defined(_WIN32) && !defined(__linux__)
#define pause(n) Sleep(n)
#else
static void pause(int n) {}
#endif
void tick(void) {
  now(); ==> src/unix/clock.c::now, ?src/win/clock.c::now
  snprintf(0); ==> ?snprintf
#ifdef _WIN32
  snprintf(0); ==> snprintf
#endif
}
",
    );
}

#[test]
fn a_wrapped_header_is_a_function_and_a_cast_is_no_call() {
    check(
        "
--- heap.h
typedef long Width;
HEAP_EXPORT(void heap_init(struct heap* heap));
HEAP_EXPORT(void heap_init(struct heap* heap)) {}
UNUSED(static char* last(const char* path)) { return 0; }
--- a.c
#include \"heap.h\"
Width widen(int a) {
  heap_init(0); ==> heap_init
  last(0); ==> last
  return (Width)(a + 1);
}
",
    );
}

#[test]
fn what_a_file_includes_hides_its_namesakes() {
    check(
        "
--- example.h
struct Mutex { void lock() {} };
--- port.h
#define CHECKPOINT(n) ((void)(n))
struct Mutex { void lock() {} };
--- old.c
STATIC int little_endian(void) { return 0; }
--- all.h
STATIC int little_endian(void) { return 1; }
#include \"port.h\"
--- save.cpp
void CHECKPOINT(int slot) {}
--- race.cpp
#include \"all.h\"
void lap(Mutex* mutex) {
  CHECKPOINT(2); ==> port.h::CHECKPOINT
  little_endian(); ==> all.h::little_endian
  mutex->lock(); ==> port.h::Mutex.lock
}
",
    );
}

#[test]
fn written_iterators_and_the_namespaces_of_arguments_are_followed() {
    check(
        "
--- a.cc
namespace bus {
struct Stop { int name() { return 1; } };
void announce(Stop* stop) {}
}
struct Line { int name() { return 2; } };
typedef std::map<int, Line> Lines;
void walk(std::vector<bus::Stop*>::iterator stop, Lines::const_iterator line) {
  (*stop)->name(); ==> Stop.name
  line->second.name(); ==> Line.name
  announce(*stop); ==> announce
}
",
    );
}

#[test]
fn functions_that_a_macro_defines_are_nodes() {
    let graph = check(
        r#"
--- a.c
int fetch(const char *name) { return 0; }
#define GETTER(name) \
  static int get_##name(void) { return fetch(#name); } ==> fetch
#define BOTH(a, b) GETTER(a) GETTER(b)
#define EACH(item) for (item = 0; item < 3; item++) {
BOTH(width, height) ==> BOTH, fetch, fetch
int area(void) { return get_width() * get_height(); } ==> get_width, get_height
"#,
    );
    assert_eq!(node(&graph, "get_height").lines.name, 6);
    assert_eq!(node(&graph, "area").lines.name, 7);
}

#[test]
fn macros_and_options_decide_between_namesakes() {
    check(
        "
--- fast.h
static int is_bad(int code) { return 0; }
#define is_error is_bad
struct stamp { int at; };
#ifdef WITH_CHECKS
#define verify(a) abort()
#endif
#ifndef WITH_CHECKS
#define verify(a) 0
#endif
--- error.c
int is_error(int code) { return 1; }
int stamp(void) { return 1; }
--- old.c
MEM_STATIC int digest(void) { return 0; }
--- hash/own.c
int digest(void) { return 1; }
--- hash/openssl.c
#ifdef USE_OPENSSL
int digest(void) { return 2; }
#endif
--- public.c
int check(void) { return is_error(1); } ==> error.c::is_error
--- inner.c
#include \"fast.h\"
#ifdef _WIN32
#define check() 0
#endif
void run(void) {
  is_error(1); ==> fast.h::is_error
  stamp(); ==> error.c::stamp
  check(); ==> public.c::check, ?inner.c::check
  digest(); ==> hash/own.c::digest, ?hash/openssl.c::digest
}
",
    );
}

#[test]
fn a_qualified_definition_sees_each_scope_of_its_name() {
    check(
        "
--- dfa.h
namespace re {
struct Regexp { static void Parse() {} };
void reset();
class DFA {
  class State;
  void Clear() {}
  static void Count() {}
  re::Regexp* Regexp() { return 0; }
};
class DFA::State { void Step(); void Step(int by); };
}
--- dfa.cc
#include \"dfa.h\"
namespace re {
void log() {}
DFA::~DFA() {
  Clear(); ==> DFA.Clear
  Regexp::Parse(); ==> Regexp.Parse
}
void DFA::State::Step(int by) { Count(); } ==> DFA.Count
void DFA::State::Step() { Step(1); } ==> dfa.cc::DFA.State.Step
}
void re::reset() { log(); } ==> log
",
    );
}

#[test]
fn macros_in_names_and_statements_lose_no_call() {
    let graph = check(
        r"
--- a.cpp
#define STEP() do { \
    /* first
       of all */ \
  } while (0)
struct Parser { template <int N> void call(int a) {} void clear() {} };
static LIB_INLINE int PRIVATE(strlen)(const char *text) { return 0; }
void run() {
  Parser p;
  CHECK_THAT(1)
  p.clear(); ==> Parser.clear
  p.call<1>(2); ==> Parser.call
  PRIVATE(strlen)(0); ==> PRIVATE(strlen)
  strlen(0);
}
",
    );
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
}

#[test]
fn a_short_macro_may_make_a_name_and_another_may_annotate_a_pointer() {
    check(
        "
--- hash.h
static void FN(Reset)(Table* RESTRICT table, int size) {}
static void FN(Fill)(Table* RESTRICT table) {
  FN(Reset)(table, 1); ==> FN(Reset)
}
",
    );
}

#[test]
fn an_included_source_has_the_functions_behind_its_static_prototypes() {
    let graph = index(
        "
--- table.h
static int find(int key);
--- table.c
#include \"table.h\"
static int find(int key) { return key; }
--- main.c
#include \"table.c\"
int main() { return find(1); }
",
    );
    let callees = graph.callees(graph.resolve("main")).resolved;
    let files: Vec<_> = callees
        .iter()
        .map(|callee| graph[callee.node].file)
        .collect();
    assert_eq!(files, [graph.file_id("table.c")]);
}

#[test]
fn a_macro_that_an_option_redefines_is_the_systems() {
    let graph = index(
        "
--- main.c
#ifdef NDEBUG
#undef assert
#define assert(e) (void)(e)
#endif
int main() { assert(1); }
",
    );
    assert!(graph.callees(graph.resolve("main")).resolved.is_empty());
}
