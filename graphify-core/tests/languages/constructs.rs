//! What is particular to each language: its definitions, imports, inheritance and typed calls.

use std::collections::BTreeSet;

use graphify_core::Relation;

use crate::indexed::{definitions, edges, index};

/// Files, and everything of each sort that their graph must have, separated by commas.
pub struct Case {
    pub files: &'static [(&'static str, &'static str)],
    defines: &'static str,
    imports: &'static str,
    inherits: &'static str,
    calls: &'static str,
}

macro_rules! cases {
    ($($name:ident [$($path:literal $text:literal)*] $defines:literal $imports:literal $inherits:literal $calls:literal;)*) => {
        pub const CASES: &[Case] = &[$(Case {
            files: &[$(($path, $text)),*],
            defines: $defines,
            imports: $imports,
            inherits: $inherits,
            calls: $calls,
        }),*];
        $(#[test]
        fn $name() {
            check(CASES.iter().find(|case| case.defines == $defines).unwrap());
        })*
    };
}

fn check(case: &Case) {
    let graph = index(case.files);
    let set = |list: &str| {
        list.split_terminator(',')
            .map(|item| item.trim().to_owned())
            .collect::<BTreeSet<_>>()
    };
    let [imports, inherits, calls] = [Relation::Imports, Relation::Inherits, Relation::Calls]
        .map(|relation| edges(&graph, relation));
    assert_eq!(
        [definitions(&graph), imports, inherits, calls],
        [case.defines, case.imports, case.inherits, case.calls].map(set)
    );
    assert!(
        graph
            .nodes()
            .all(|(_, node)| !node.signature.contains("hunter2"))
    );
}

#[test]
fn a_prototype_lends_its_doc_to_the_definition() {
    let graph = index(&[
        ("a.h", "/** Opens it. */\nint open_it(void);\n"),
        ("a.c", "int open_it(void) { return 0; }\n"),
    ]);
    let functions = graph.nodes().filter(|(_, node)| node.kind.is_code());
    let found: Vec<_> = functions
        .map(|(_, node)| (graph.path(node.file), &*node.doc))
        .collect();
    assert_eq!(found, [("a.c", "Opens it.")]);
}

cases! {
    c [
        "include/api.h" "#ifndef API_H\n#define API_H\n#define KEY \"hunter2\"
            #define TWICE(a) (step(a) + /* again */ step(a))
            typedef struct { int new; } box;\nenum mode { FAST };
            API_EXPORT(int) step(int a);\nint API_CALL elsewhere(void) NO_THROW;\n#endif\n"
        "src/a.c" "#include <api.h>\nconst char *token = \"hunter2\";\nstatic void hidden(void) {}
            #ifdef WIDE\nint step(long a) {\n#else\nint step(int a) {\n#endif\n hidden(); return a; }\n"
        "src/b.c" "#include \"api.h\"\nint main(void) { hidden(); elsewhere(); return TWICE(1); }\n"
    ]
    "constant KEY, macro TWICE, struct box, field box.new, enum mode, variant mode.FAST,
     function elsewhere, constant token, function hidden, function step, function main"
    "a.c > api.h, b.c > api.h" ""
    "TWICE > step, step > hidden, main > elsewhere, main > TWICE";

    cpp [
        "db.h" "namespace db {\nstruct Base { virtual void Close() = 0; };
            class DB_EXPORT Table : public Base { public: Table(int n); void Get() LOCKS_EXCLUDED(mu); };
            class Other { public: void Get() {} int size() { return 0; } };\n}\n"
        "db.cc" "#include \"db.h\"\nnamespace db {\nTable::Table(int n) {}\nvoid Table::Get() { Close(); }\n}
            void use(std::vector<db::Other*> all) {
                auto table = std::make_unique<db::Table>(1);\n table->Get();
                std::vector<db::Other> levels[2];\n levels[0].size();
                for (auto* other : all) other->Get();\n}\n"
    ]
    "struct Base, method Base.Close, class Table, constructor Table.Table, method Table.Get, class Other,
     method Other.Get, method Other.size, function use"
    "db.cc > db.h" "Table > Base"
    "Table.Get > Base.Close, use > Table, use > Table.Table, use > Table.Get, use > Other.Get";

    csharp [
        "Usings.cs" "global using Shop.Data;\n"
        "Data.cs" "namespace Shop.Data;\ninterface IRepo { void Save(); }
            partial class Repo : IRepo { const string Key = \"hunter2\"; public void Save() {} }
            static class More { public static void Drop(this Repo repo) {} }\n"
        "App.cs" "class App {\n public Repo Repo { get; } = new();
            void Run(List<IRepo> all) { Repo?.Drop(); all.ForEach(one => one.Save()); } }\n"
    ]
    "interface IRepo, method IRepo.Save, class Repo, constant Repo.Key, method Repo.Save, class More,
     method More.Drop, class App, property App.Repo, method App.Run"
    "Usings.cs > Shop.Data" "Repo > IRepo"
    "App.Repo > Repo, App.Run > More.Drop, App.Run > IRepo.Save";

    kotlin_and_java [
        "Base.java" "package j;\npublic class Base { public void stop() { k.AppKt.start(); } }\n"
        "App.kt" "package k\nimport j.Base\nconst val KEY = \"hunter2\"
            class App : Base() {\n companion object {\n fun make() = App()\n }\n}
            fun App.pause() {}\nfun start() {\n App.make().apply { pause() }.let { it.stop() }\n}\n"
    ]
    "class Base, method Base.stop, constant KEY, class App, method App.make, method App.pause, function start"
    "App.kt > Base" "App > Base"
    "Base.stop > start, App > Base, App.make > App, start > App.make, start > App.pause, start > Base.stop";

    lua [
        "lua/zoo/base.lua" "local Base = {}\nlocal KEY = 'hunter2'\nfunction Base:eat() end\nreturn Base\n"
        "lua/zoo/dog.lua" "local Base = require('zoo.base')\nlocal Dog = setmetatable({}, { __index = Base })
            function Dog.new() return setmetatable({}, Dog) end
            Dog.bark = function(self) self:eat() end\nreturn Dog\n"
        "main.lua" "local Dog = require 'zoo.dog'\nlocal function main() Dog.new():bark() end\n"
    ]
    "variable Base, constant KEY, method Base.eat, variable Dog, method Dog.new, method Dog.bark, function main"
    "dog.lua > base.lua, main.lua > dog.lua" "Dog > Base"
    "Dog.bark > Base.eat, main > Dog.new, main > Dog.bark";

    php [
        "Repo.php" "<?php\nnamespace Shop;\nconst KEY = 'hunter2';\ntrait Logs { function log() {} }
            class Repo { use Logs; static function make(): self { return new self(); } function save() {} }\n"
        "App.php" "<?php\nnamespace Web;\nuse Shop\\Repo as Store;\nclass App {
            /** @var Store[] */\n private $all;
            function run() { Store::make()->log(); foreach ($this->all as $one) { $one->save(); } } }\n"
    ]
    "constant KEY, trait Logs, method Logs.log, class Repo, method Repo.make, method Repo.save, class App,
     field App.all, method App.run"
    "App.php > Repo" "Repo > Logs"
    "Repo.make > Repo, App.run > Repo.make, App.run > Logs.log, App.run > Repo.save";

    ruby [
        "lib/zoo.rb" "module Zoo\n KEY = 'hunter2'\n module Eats\n def eat; end\n end
            class Animal\n include Eats\n def self.make\n new\n end\n end\nend\n"
        "app.rb" "require 'zoo'\nclass Keeper < Zoo::Animal\n attr_reader :pet
            def initialize\n @pet = Zoo::Animal.make\n end\n def feed\n pet.eat\n end\nend\n"
    ]
    "module Zoo, constant Zoo.KEY, module Zoo.Eats, method Zoo.Eats.eat, class Zoo.Animal, method Zoo.Animal.make,
     class Keeper, method Keeper.pet, constructor Keeper.initialize, field Keeper.@pet, method Keeper.feed"
    "app.rb > zoo.rb" "Zoo.Animal > Zoo.Eats, Keeper > Zoo.Animal"
    "Zoo.Animal.make > Zoo.Animal, Keeper.initialize > Zoo.Animal.make, Keeper.feed > Keeper.pet,
     Keeper.feed > Zoo.Eats.eat";

    shell [
        "lib/log.sh" "readonly KEY=hunter2\nlog() { :; }\n"
        "other.sh" "install() { :; }\n"
        "bin/run.sh" ". \"$ROOT/lib/log.sh\"\nfunction main { install -d x; log | cat; }\ntrap main EXIT\n"
    ]
    "constant KEY, function log, function install, function main" "run.sh > log.sh" "" "main > log, run.sh > main";

    swift [
        "Shape.swift" "import Foundation\nlet key = \"hunter2\"\nprotocol Shape {\n func area() -> Int\n}
            struct Box {\n static func unit() -> Box { Box() }\n func move(to: Int) {}\n}\n"
        "App.swift" "extension Box: Shape {\n func area() -> Int { 1 }\n}
            func run(all: [Shape], maybe: Box?) {\n let box: Box = .unit()\n guard let other = maybe else { return }
             if let size = try? maybe?.size {\n }
             other.move(to: 1 + box.area())\n all.forEach { $0.area() }\n}\n"
    ]
    "constant key, interface Shape, method Shape.area, struct Box, method Box.unit, method Box.move,
     method Box.area, function run"
    "Shape.swift > Foundation" "Box > Shape"
    "Box.unit > Box, run > Box.unit, run > Box.move, run > Box.area, run > Shape.area";

    zig [
        "Pool.zig" "const Pool = @This();\nconst key = \"hunter2\";\nsize: u8,
            pub fn init() !Pool { return undefined; }\npub fn take(_: *Pool) ?Item { return null; }
            pub const Item = struct {\n id: u8,\n pub fn use(_: Item) void {}\n};\n"
        "main.zig" "const Pool = @import(\"Pool.zig\");
            fn main() !void { var pool = try Pool.init(); if (pool.take()) |item| { item.use(); } }\n"
    ]
    "constant key, function init, function take, struct Item, field Item.id, method Item.use, function main"
    "main.zig > Pool.zig" "" "main > init, main > take, main > Item.use";
}
