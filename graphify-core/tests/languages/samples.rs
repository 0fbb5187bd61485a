//! The same small program in every language.
//!
//! The first file has a type `Store` with a method `save`, and the functions `build`, `get`, `render` and
//! `unused`. In the second, `run` calls `render`, and `save` on what `build` returns. `probe` calls a member
//! `get` of something else, and passes on and calls its own parameter `render`.

pub struct Sample {
    pub language: &'static str,
    /// Paths and texts. The second file uses the first.
    pub files: [(&'static str, &'static str); 2],
    /// The text of the function `unused` in the first file, which nothing calls.
    pub removable: &'static str,
    /// A line that may be appended to either file.
    pub comment: &'static str,
}

macro_rules! samples {
    ($($language:literal $comment:literal $lib:literal $head:literal $removable:literal $tail:literal $app:literal $text:literal;)*) => {
        pub const SAMPLES: &[Sample] = &[$(Sample {
            language: $language,
            files: [($lib, concat!($head, $removable, $tail)), ($app, $text)],
            removable: $removable,
            comment: $comment,
        }),*];
    };
}

samples! {
    "c" "// note\n" "lib.c"
    "struct Store { int size; };\nvoid save(struct Store *store) {}\n\
     struct Store *build(void) { return &(struct Store){0}; }\nint get(int key) { return key; }\n\
     /* Draws it. */\nvoid render(void) {}\n"
    "void unused(void) {}\n" ""
    "app.c" "void run(void) { save(build()); render(); }\n\
     void probe(struct other *d, void (*render)(void)) { d->get(1); each(render); render(); }\n";

    "cpp" "// note\n" "lib.hpp"
    "class Store { public: void save() {} };\nStore build() { return Store(); }\n\
     int get(int key) { return key; }\n// Draws it.\nvoid render() {}\n"
    "void unused() {}\n" ""
    "app.cpp" "#include \"lib.hpp\"\nvoid run() { auto s = build(); s.save(); render(); }\n\
     void probe(Other d, Callback render) { d.get(1); each(render); render(); }\n";

    "csharp" "// note\n" "Lib.cs"
    "class Store { public void save() {} }\nstatic class Lib {\n\
     public static Store build() { return new Store(); }\npublic static int get(int key) { return key; }\n\
     /// Draws it.\npublic static void render() {}\n"
    "static void unused() {}\n" "}\n"
    "App.cs" "using static Lib;\nclass App {\nvoid run() { var s = build(); s.save(); render(); }\n\
     void probe(Other d, Action render) { d.get(1); each(render); render(); }\n}\n";

    "dart" "// note\n" "lib.dart"
    "class Store { void save() {} }\nStore build() => Store();\nint get(int key) => key;\n\
     /// Draws it.\nvoid render() {}\n"
    "void unused() {}\n" ""
    "app.dart" "import 'lib.dart';\nvoid run() { final s = build(); s.save(); render(); }\n\
     void probe(Other d, Function render) { d.get(1); each(render); render(); }\n";

    "go" "// note\n" "lib.go"
    "package p\ntype Store struct{}\nfunc (s Store) save() {}\nfunc build() Store { return Store{} }\n\
     func get(key int) int { return key }\n// Draws it.\nfunc render() {}\n"
    "func unused() {}\n" ""
    "app.go" "package p\nfunc run() { s := build(); s.save(); render() }\n\
     func probe(d other.T, render func()) { d.get(1); each(render); render() }\n";

    "java" "// note\n" "Lib.java"
    "package p;\nclass Store { void save() {} }\nclass Lib {\nstatic Store build() { return new Store(); }\n\
     static int get(int key) { return key; }\n/** Draws it. */\nstatic void render() {}\n"
    "static void unused() {}\n" "}\n"
    "App.java" "package p;\nimport static p.Lib.*;\nclass App {\n\
     void run() { var s = build(); s.save(); render(); }\n\
     void probe(Other d, Runnable render) { d.get(1); each(render); render.run(); }\n}\n";

    "javascript" "// note\n" "lib.js"
    "export class Store { save() {} }\nexport function build() { return new Store(); }\n\
     export function get(key) { return key; }\n/** Draws it. */\nexport function render() {}\n"
    "function unused() {}\n" ""
    "app.js" "import { build, get, render } from './lib.js';\n\
     function run() { const s = build(); s.save(); render(); }\n\
     function probe(d, render) { d.get(1); each(render); render(); }\n";

    "kotlin" "// note\n" "Lib.kt"
    "package p\nclass Store { fun save() {} }\nfun build(): Store = Store()\nfun get(key: Int) = key\n\
     /** Draws it. */\nfun render() {}\n"
    "fun unused() {}\n" ""
    "App.kt" "package p\nfun run() { val s = build(); s.save(); render() }\n\
     fun probe(d: Other, render: () -> Unit) { d.get(1); each(render); render() }\n";

    "lua" "-- note\n" "lib.lua"
    "Store = {}\nfunction Store:save() end\nfunction build() return setmetatable({}, { __index = Store }) end\n\
     function get(key) return key end\n-- Draws it.\nfunction render() end\n"
    "function unused() end\n" ""
    "app.lua" "require('lib')\nfunction run() local s = build(); s:save(); render() end\n\
     function probe(d, render) d.get(1); each(render); render() end\n";

    "php" "// note\n" "lib.php"
    "<?php\nclass Store { function save() {} }\nfunction build(): Store { return new Store(); }\n\
     function get($key) { return $key; }\n/** Draws it. */\nfunction render() {}\n"
    "function unused() {}\n" ""
    "app.php" "<?php\nrequire __DIR__ . '/lib.php';\nfunction run() { $s = build(); $s->save(); render(); }\n\
     function probe($d, $render) { $d->get(1); each($render); $render(); }\n";

    "python" "# note\n" "lib.py"
    "class Store:\n    def save(self): pass\ndef build() -> Store: return Store()\ndef get(key): return key\n\
     def render():\n    'Draws it.'\n"
    "def unused(): pass\n" ""
    "app.py" "from lib import build, get, render\ndef run(): s = build(); s.save(); render()\n\
     def probe(d, render): d.get(1); each(render); render()\n";

    "ruby" "# note\n" "lib.rb"
    "class Store\n  def save; end\nend\ndef build; Store.new; end\ndef get(key); key; end\n\
     # Draws it.\ndef render; end\n"
    "def unused; end\n" ""
    "app.rb" "require_relative 'lib'\ndef run; s = build; s.save; render; end\n\
     def probe(d, render); d.get(1); each(render); render.call; end\n";

    "rust" "// note\n" "store.rs"
    "pub struct Store(u8);\nimpl Store { pub fn save(&self) {} }\npub fn build() -> Store { Store(0) }\n\
     pub fn get(key: u8) -> u8 { key }\n/// Draws it.\npub fn render() {}\n"
    "fn unused() {}\n" ""
    "main.rs" "mod store;\nuse store::*;\nfn run() { let s = build(); s.save(); render(); }\n\
     fn probe(d: Other, render: fn()) { d.get(1); each(render); render(); }\n";

    "scala" "// note\n" "Lib.scala"
    "package p\nclass Store { def save(): Unit = {} }\ndef build(): Store = new Store\n\
     def get(key: Int) = key\n/** Draws it. */\ndef render(): Unit = {}\n"
    "def unused(): Unit = {}\n" ""
    "App.scala" "package p\ndef run() = { val s = build(); s.save(); render() }\n\
     def probe(d: Other, render: () => Unit) = { d.get(1); each(render); render() }\n";

    "shell" "# note\n" "lib.sh"
    "save() { :; }\nbuild() { :; }\nget() { :; }\n# Draws it.\nrender() { :; }\n"
    "unused() { :; }\n" ""
    "app.sh" "source \"$(dirname \"$0\")/lib.sh\"\nrun() { save \"$(build)\"; render; }\n\
     probe() { local render=$1; other get 1; each render; \"$render\"; }\n";

    "swift" "// note\n" "Lib.swift"
    "class Store {\n  func save() {}\n}\nfunc build() -> Store { return Store() }\n\
     func get(_ key: Int) -> Int { key }\n/// Draws it.\nfunc render() {}\n"
    "func unused() {}\n" ""
    "App.swift" "func run() { let s = build(); s.save(); render() }\n\
     func probe(d: Other, render: () -> Void) { d.get(1); every(render); render() }\n";

    "typescript" "// note\n" "lib.ts"
    "export class Store { save() {} }\nexport function build(): Store { return new Store(); }\n\
     export function get(key: number) { return key; }\n/** Draws it. */\nexport function render() {}\n"
    "function unused() {}\n" ""
    "app.ts" "import { build, get, render } from './lib';\n\
     function run() { const s = build(); s.save(); render(); }\n\
     function probe(d: any, render: () => void) { d.get(1); each(render); render(); }\n";

    "zig" "// note\n" "lib.zig"
    "pub const Store = struct {\n    pub fn save(_: Store) void {}\n};\npub fn build() Store { return Store{}; }\n\
     pub fn get(key: u8) u8 { return key; }\n/// Draws it.\npub fn render() void {}\n"
    "fn unused() void {}\n" ""
    "app.zig" "const lib = @import(\"lib.zig\");\nconst get = lib.get;\n\
     fn run() void { const s = lib.build(); s.save(); lib.render(); }\n\
     fn probe(d: anytype, render: anytype) void { d.get(1); each(render); render(); }\n";
}
