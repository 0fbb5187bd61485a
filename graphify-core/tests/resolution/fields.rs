//! Fields, enum members and class constants, with their reads and writes.

use graphify_core::{Graph, Kind};

use crate::{check, edges, index, node};

/// The reads of fields, as `from > field`.
fn reads(graph: &Graph) -> Vec<String> {
    let mut reads = edges(graph, "references");
    reads.retain(|edge| {
        let (_, to) = edge.split_once(" > ").unwrap();
        node(graph, to).kind == Kind::Field
    });
    reads
}

#[test]
fn every_language_tells_a_read_from_a_write() {
    let sources = [
        (
            "a.c",
            "struct A { int n; };\nint get(struct A *a) { return a->n; }\nvoid set(struct A *a) { a->n++; }",
        ),
        (
            "a.cpp",
            "class A { int n; int get() { return n; } void set() { this->n += 1; } };",
        ),
        (
            "a.cs",
            "class A { int n; int get() { return n; } A set() { return new A { n = 1 }; } }",
        ),
        (
            "a.go",
            "package a\ntype A struct { n int }\nfunc get(a A) int { return a.n }\nfunc set() { _ = []A{{n: 1}} }",
        ),
        (
            "b.go",
            "package a\ntype A struct { n int }\nfunc get(a A) int { return a.n }\nfunc set(a A) { _, a.n = 1, 2 }",
        ),
        (
            "A.java",
            "class A { int n; int get() { return n; } void set(int n) { this.n = n; } }",
        ),
        (
            "a.js",
            "class A { get() { const { n } = this }\n set() { this.n = 1 } }",
        ),
        (
            "a.kt",
            "class A(var n: Int) {\n fun get() = n\n fun set(a: A) { a.n += 1 }\n}",
        ),
        (
            "a.lua",
            "A = {}\nfunction A:get() return self.n end\nfunction A:set() self.n = 1 end",
        ),
        (
            "a.php",
            "<?php class A { private int $n = 0; function get() { return $this->n; } function set(A $a) { $a->n = 1; } }",
        ),
        (
            "a.py",
            "class A:\n  n: int\n  def get(self): return self.n\ndef set(): A(n=1)",
        ),
        (
            "a.rb",
            "class A\n  def get; @n; end\n  def set; @n = 1; end\nend",
        ),
        (
            "a.rs",
            "struct A { n: u8 }\nfn get(A { n }: A) {}\nfn set(n: u8) -> A { A { n } }",
        ),
        (
            "a.swift",
            "class A {\n var n = 0\n func get() -> Int { n }\n func set() { self.n = 1 }\n}",
        ),
        (
            "a.ts",
            "type A = { n: number }\nfunction get(a: A) { return a.n }\nfunction set(a: A) { a.n++ }",
        ),
        (
            "a.zig",
            "const A = struct { n: u8 };\nfn get(a: A) u8 { return a.n; }\nfn set(a: *A) void { a.n = 1; }",
        ),
    ];
    let mut faults = Vec::new();
    for (path, source) in sources {
        let graph = index(&format!("\n--- {path}\n{source}"));
        let found = [reads(&graph), edges(&graph, "writes")].map(|edges| {
            let edges = edges.join(", ").replace('@', "");
            edges.trim_start_matches("A.").to_owned()
        });
        if found != ["get > A.n", "set > A.n"] {
            faults.push(format!("{path}: {found:?}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_field_that_several_classes_assign_is_one_node() {
    let graph = check(
        "
--- a.py
class Base:
    def __init__(self):
        self.size = 0
        self.hook = print
    @property
    def name(self): return ''
class Box(Base):
    def grow(self):
        self.size, self.name = 1, ''
        self.hook()
def measure(box: Box): return box.size
",
    );
    let fields = graph.nodes().filter(|(_, node)| node.kind == Kind::Field);
    let fields: Vec<_> = fields.map(|(_, node)| &*node.qualified_name).collect();
    assert_eq!(fields, ["Base.size", "Base.hook"]);
    assert_eq!(
        reads(&graph),
        ["Box.grow > Base.hook", "measure > Base.size"]
    );
    assert_eq!(
        edges(&graph, "writes")[2..],
        ["Box.grow > Base.name", "Box.grow > Base.size"]
    );
}

#[test]
fn enum_members_and_class_constants_are_nodes() {
    let graph = check(
        "
--- a.ts
enum Delivery { Packed, Returned = 'r' }
class Limits { static readonly most = 9 }
function refund(d: Delivery) { return d === Delivery.Returned && Limits.most }
--- b.py
class Plan(enum.Enum):
    TRIAL = 'hunter2'
    def label(self): pass
class Quota:
    MAX_SEATS = 50
def seats(): return Plan.TRIAL.label(), Quota.MAX_SEATS ==> Plan.label
",
    );
    let uses = edges(&graph, "references");
    for (user, name, kind) in [
        ("refund", "Delivery.Returned", Kind::Variant),
        ("refund", "Limits.most", Kind::Constant),
        ("seats", "Plan.TRIAL", Kind::Variant),
        ("seats", "Quota.MAX_SEATS", Kind::Constant),
    ] {
        assert_eq!(node(&graph, name).kind, kind);
        assert!(uses.contains(&format!("{user} > {name}")), "{uses:?}");
    }
    assert_eq!(&*node(&graph, "Plan.TRIAL").signature, "TRIAL");
}

#[test]
fn lombok_accessors_and_builders_lead_to_their_fields() {
    let graph = check(
        r#"
--- Fleet.java
class Engine { void warmUp() {} }
class Oven { void warmUp() {} }
@Getter @SuperBuilder class Vehicle { private boolean isOld; }
@Data @SuperBuilder
class Truck extends Vehicle {
    private Engine engine;
    private String plate;
    String getPlate() { return ""; }
}
record Trip(Truck truck) {}
class Yard {
    void read(Trip trip) {
        trip.truck().getEngine().warmUp(); ==> Engine.warmUp
        trip.truck().getPlate(); ==> Truck.getPlate
        sortBy(Truck::isOld);
    }
    void set(Truck truck) { truck.setPlate(""); }
    void build() {
        Truck.builder().isOld(true).engine(null).build().getPlate(); ==> Truck.getPlate
    }
}
"#,
    );
    assert_eq!(
        reads(&graph),
        [
            "Yard.read > Trip.truck",
            "Yard.read > Truck.engine",
            "Yard.read > Vehicle.isOld"
        ]
    );
    assert_eq!(
        edges(&graph, "writes"),
        [
            "Yard.build > Truck.engine",
            "Yard.build > Vehicle.isOld",
            "Yard.set > Truck.plate"
        ]
    );
}
