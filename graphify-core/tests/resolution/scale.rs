//! Projects large enough that the resolver indexes or limits what it looks at.

use crate::check;

fn times(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn a_barrel_brings_its_modules_names_and_those_that_they_bring() {
    let exports = times(100, |number| format!("export * from './m{number}'\n"));
    let modules = times(100, |number| {
        format!("\n--- m{number}.ts\nexport function f{number}() {{}}")
    });
    check(&format!(
        "
--- index.ts
{exports}export * from './user'
export * from './inner'{modules}
--- user.ts
import {{ deep }} from './deep'
--- inner.ts
export * from './deep'
function f7() {{}}
export function own() {{}}
--- deep.ts
export function deep() {{}}
--- a.ts
export * from './index'
--- main.ts
import {{ f7, f99, own, deep, missing }} from './a'
f7() ==> m7.ts::f7
f99() ==> f99
own() ==> own
deep() ==> deep
missing()
"
    ));
}

#[test]
fn of_many_namesakes_the_nearest_is_meant() {
    check(&times(600, |number| {
        format!(
            "
--- p{number}/A.java
class A {{ static void run() {{}} }}
--- p{number}/B.java
class B {{ void go() {{ A.run(); }} }} ==> p{number}/A.java::A.run
--- p{number}/a.c
void init(void) {{}}
--- p{number}/b.c
void go(void) {{ init(); }} ==> p{number}/a.c::init"
        )
    }));
}

#[test]
fn a_choice_among_too_many_overloads_is_not_called_sure() {
    let project = |count: usize| {
        let overloads = times(count, |number| {
            format!("struct T{number} {{}}; void put(T{number} a) {{}}\n")
        });
        crate::index(&format!(
            "\n--- a.cpp\n{overloads}void use(T{} a) {{ put(a); }}",
            count - 1
        ))
    };
    let sure_lines = |count| {
        let graph = project(count);
        let calls = graph
            .edges()
            .filter(|(.., edge)| graph.words(edge).0 == "calls");
        let sure =
            calls.filter(|(.., edge)| edge.confidence != graphify_core::Confidence::Ambiguous);
        sure.map(|(_, to, _)| graph[to].lines.name)
            .collect::<Vec<_>>()
    };
    assert_eq!([sure_lines(500), sure_lines(600)], [vec![500], vec![]]);
}
