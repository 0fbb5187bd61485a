//! The formats that are read without a grammar, or prepared for one, however they are saved or damaged.

use std::collections::BTreeSet;

use graphify_core::{Graph, Kind};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::indexed::{index, name};

const FILES: &[(&str, &str)] = &[
    (
        "schema.sql",
        "-- 蜂箱\nCREATE TABLE hives (id int, note text DEFAULT 'é');\n\
         CREATE VIEW heavy AS SELECT weigh(id) FROM ((hives h JOIN hives g ON (true)));\n\
         CREATE FUNCTION weigh(a int) RETURNS int AS $$\nBEGIN\n  DELETE FROM hives; /* all */\nEND;\n$$;\n\
         CREATE TRIGGER fill AFTER UPDATE ON hives FOR EACH ROW EXECUTE FUNCTION weigh();\n\
         CREATE PACKAGE BODY bees AS\n  PROCEDURE feed IS BEGIN weigh(1); END;\nEND;\n",
    ),
    (
        "plot.ipynb",
        "{\"cells\": [\n{\"cell_type\": \"code\", \"source\": [\n\"!ls \\\\\\n\",\n\"  é\\n\",\n\
         \"def draw(): pass\\n\",\n\"%time draw()\"]},\n{\"cell_type\": \"code\", \"source\": \"x = !ls\\ndraw()\"}]}\n",
    ),
    (
        "Card.vue",
        "<template>\n  <!-- é -->\n  <li v-for=\"(bee, at) in bees\" :key=\"at\" @click=\"pick(bee)\">{{ show(bee) }}</li>\n\
         <Row #cell=\"{ row }\" v-if='row' />\n</template>\n<script setup lang=\"ts\">\nimport Row from './Row.svelte'\n\
         function pick(bee) {}\nconst show = (bee) => `é${bee}`\n</script>\n<style>a { top: 0 }</style>\n",
    ),
    (
        "Row.svelte",
        "<script>\n  function open(é) {}\n</script>\n{#each rows as { id }, at (id)}\n  <a on:click={() => open(id)} \
         title=\"é {open(at)}\">{@html open('}')}</a>\n{:else}\n{#await open() then row}{row}{/await}\n{/each}\n",
    ),
    (
        "Page.astro",
        "---\nimport Card from './Card.vue'\nfunction list() { return ['é'] }\n---\n\
         <ul>{list().map((bee) => <Card {bee} name=`é${bee}` />)}</ul>\n<script>list()</script>\n",
    ),
    (
        "templates/page.html",
        "{% extends \"base.html\" %}\n{# é #}\n{% include 'base.html' %}\n<a href=\"{% url 'home' %}\" \
         th:href=\"@{/bees/{id}}\" (click)=\"open('é')\">{{ url_for('home') | shout }}</a>\n",
    ),
    ("templates/base.html", "{% block é %}{% endblock %}\n"),
    (
        "app/views/bees/show.html.erb",
        "<%# é %>\n<%= render 'row', bee: @bee %>\n<% if bees_path(é) -%>\n<%= link_to 'é', root_url %><% end %>\n",
    ),
    (
        "resources/views/bee.blade.php",
        "@extends('layout')\n{{-- é --}}\n@include('bees.row', ['é' => 1])\n<x-alert.box />{{ route('home') }}\n",
    ),
    (
        "Views/Bee/Show.cshtml",
        "@model Farm.Bee\n@* é *@\n<partial name=\"_Row\" />\n<a asp-controller=\"Bee\" asp-action=\"Show\">@Model.Name</a>\n",
    ),
    (
        "Counter.razor",
        "@page \"/count/{é}\"\n<Row @onclick=\"Add\" />\n@code {\n  void Add() { Log(\"é}\"); }\n}\n",
    ),
    (
        "Main.xaml",
        "<Window x:Class=\"Farm.Main\" xmlns:x=\"urn:x\">\n  <!-- é -->\n  <Button Click=\"Feed\" \
         Command=\"{Binding Save}\" />\n</Window>\n",
    ),
    (
        "HiveMapper.xml",
        "<?xml version=\"1.0\"?>\n<mapper namespace=\"farm.HiveMapper\">\n  <sql id=\"all\">select * from hives</sql>\n\
         <select id=\"find\" resultType=\"Hive\"><include refid=\"all\"/>\n    <if test=\"é\"><![CDATA[ join heavy ]]> \
         where id = #{id}</if></select>\n</mapper>\n",
    ),
    (
        "farm.proto",
        "// é\npackage farm;\noption go_package = \"farm/v1;farm\";\nmessage Hive { message Frame {} }\n\
         service Scales { rpc Weigh(Hive) returns (Hive.Frame); }\n",
    ),
    (
        "weigh.py",
        "import farm_pb2 as pb\ndef fill(é):\n    return pb.Hive.Frame()\n",
    ),
    (
        "getters.cpp",
        "#if (1 << 2) > 0x1 && defined(é)\n#define GET(name) \\\n  MY_STATIC int get_##name(void) { return *#name; }\n\
         #endif\n#define ALL(a) GET(a) GET(a##2)\nALL(é)\nDFA::~DFA() { get_é2(); }\n",
    ),
    (
        "Cache.m",
        "#import <a.h>\ntypedef NS_ENUM(int, Mode) { Diské };\n@implementation NSData (Key)\n\
         - (int)key API_AVAILABLE(ios(13)) { return [self key]; }\n@end\n",
    ),
];

/// Every node and edge, with its line.
fn contents(graph: &Graph) -> BTreeSet<String> {
    let nodes = graph.nodes().map(|(_, node)| {
        let (name, signature) = (&node.qualified_name, &node.signature);
        format!("{name} {:?} {signature}", node.lines)
    });
    let edges = graph.edges().map(|(from, to, edge)| {
        format!("{} > {} {}", name(graph, from), name(graph, to), edge.line)
    });
    nodes.chain(edges).collect()
}

#[test]
fn a_byte_order_mark_or_other_line_ends_change_nothing() {
    let clean = index(FILES);
    let expected = contents(&clean);
    for edge in [
        "heavy > hives 3",
        "get_é2",
        "fill > Hive.Frame 3",
        "Card > Card.pick 3",
    ] {
        let is_found = expected.iter().any(|found| found.starts_with(edge));
        assert!(is_found, "no {edge} in {expected:#?}");
    }
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| {
            let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        },
    ];
    for save in savers {
        let saved: Vec<_> = FILES
            .iter()
            .map(|(path, text)| (path, save(text)))
            .collect();
        assert_eq!(contents(&index(&saved)), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_files_are_indexed_within_their_lines(
        splices in prop::collection::vec((any::<Index>(), any::<Index>(), "[(){}<>\"'`#%@$/*\\\\.:;=é蜂 \n-]{0,3}"), 8),
    ) {
        let mut files = Vec::new();
        for (path, text) in FILES {
            let boundary = |at: &Index| text.floor_char_boundary(at.index(text.len()));
            for (number, (at, from, noise)) in splices.iter().enumerate() {
                let (head, tail) = text.split_at(boundary(at));
                files.push((format!("cut{number}/{path}"), [head, noise].concat()));
                files.push((format!("noisy{number}/{path}"), [head, noise, tail].concat()));
                files.push((format!("spliced{number}/{path}"), [head, noise, &text[boundary(from)..]].concat()));
            }
        }
        let graph = index(&files);
        let last_line = |path: &str| {
            let (_, text) = files.iter().find(|(own, _)| own == path).unwrap();
            text.split('\n').count() as u32
        };
        for (_, node) in graph.nodes().filter(|(_, node)| node.kind == Kind::File || node.kind.is_code()) {
            let path = graph.path(node.file);
            prop_assert!(node.lines.last <= last_line(path), "{path}: {node:?}");
        }
        for (.., edge) in graph.edges() {
            let path = graph.path(edge.file);
            prop_assert!(edge.line <= last_line(path), "{path}: {edge:?}");
        }
    }
}
