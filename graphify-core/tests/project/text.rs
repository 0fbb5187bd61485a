//! Answers that need the project's text: mentions, messages, keys, source, and the index that follows edits.

use graphify_core::{Budget, Codebase, Control, Project, Walk, render};

use crate::folder::{Folder, current};

const APP: [(&str, &str); 11] = [
    (
        "shop/orders.py",
        r#""""Takes and ships orders."""
import os
from shop.mail import notify

@logged
def ship(order):
    if not order.paid:
        raise ValueError(f"Order {order.id} is not ready "
                         "to ship")
    # 检查库存是否充足
    notify(order)

def prune_exports():
    return os.environ["EXPORT_FOLDER"]

def forgotten():
    return 1

def logged(function):
    return function
"#,
    ),
    (
        "shop/mail.py",
        "from shop import orders\n\ndef notify(order):\n    port = settings.get('mail.smtp.port')\n    deliver(port, t('cart.empty'))\n\ndef deliver(port, text):\n    \"\"\"Opens the socket.\"\"\"\n",
    ),
    ("shop/__init__.py", ""),
    (
        "shop/cli.py",
        "from shop.orders import ship\ndef run():\n    \"\"\"Parses the command line.\"\"\"\n    ship(None)\n",
    ),
    (
        "pyproject.toml",
        "[project]\nname = \"shop\"\n[project.scripts]\nshop = \"shop.cli:run\"\n",
    ),
    (
        "config/app.yml",
        "mail:\n  imap:\n    port: 143\n  smtp:\n    port: 25\n    password: hunter2\nnightly: shop.orders.prune_exports\n",
    ),
    (
        "locales/en.yml",
        "en:\n  cart:\n    empty: Your cart has nothing in it\n",
    ),
    (
        "jobs/Night.groovy",
        "class Night {\n  def run() { prune_exports() }\n}\n",
    ),
    ("docs/jobs.rst", "prune_exports runs at night.\n"),
    (".env", "HOOK=prune_exports swordfish\n"),
    (
        "tests/test_orders.py",
        "def test_job():\n    run_job('prune_exports')\n",
    ),
];

fn ask_within(project: &Project, question: &str, budget: Budget) -> render::Answer {
    let graph = current(project).graph;
    let codebase = Codebase::new(&graph, project.text());
    render::ask(codebase, question, &Walk::default(), budget)
}

fn ask(project: &Project, question: &str) -> String {
    ask_within(project, question, Budget::default()).to_string()
}

#[test]
fn answers_with_the_text_read_as_they_should() {
    let folder = Folder::new(&APP);
    let project = folder.build();
    let questions = [
        "who calls prune_exports",
        "who calls forgotten",
        "who calls run_job",
        "what breaks if prune_exports changes",
        "who imports mail.py",
        "ship",
        "mail.py",
        "where does \"Order 17 is not ready to ship\" come from",
        "Your cart has nothing in it",
        "where is \"The printer is on fire\" raised",
        "where is mail.smtp.port set",
        "where is EXPORT_FOLDER read",
        "哪里检查库存",
        "量子纠缠",
        "where is the zeppelin hangar socket",
        "how does the command line get to the socket",
        "overview",
        "import cycles",
        "unused code",
    ];
    let answers = questions.map(|question| format!("> {question}\n{}", ask(&project, question)));
    insta::assert_snapshot!(answers.join("\n\n"));
}

#[test]
fn no_answer_quotes_a_secret() {
    let folder = Folder::new(&APP);
    folder.write("config/secrets.yml", "relay: swordfish\n");
    folder.write("deploy/server.pem", "relay swordfish\n");
    let project = folder.build();
    for question in [
        "who calls prune_exports",
        "HOOK relay",
        "smtp password",
        "mail.smtp.password",
    ] {
        let answer = ask(&project, question);
        assert!(
            !answer.contains("swordfish") && !answer.contains("hunter2"),
            "{answer}"
        );
    }
    assert!(ask(&project, "where is swordfish").starts_with("No text in the project"));
}

#[test]
fn searches_and_mentions_follow_every_edit() {
    let folder = Folder::new(&APP);
    let server = folder.build();
    assert!(ask(&server, "marmalade").starts_with("No text"));
    let edits = [
        (
            "config/app.yml",
            "marmalade: forgotten\n",
            "config/app.yml:1",
        ),
        (
            "config/app.yml",
            "\n\nmarmalade: forgotten\n",
            "config/app.yml:3",
        ),
        (
            "shop/cli.py",
            "def eat():\n    return 'marmalade forgotten'\n",
            "eat shop/cli.py:2",
        ),
    ];
    for (path, text, place) in edits {
        folder.write(path, text);
        // Mentions come first, while the index is still behind. A new process shares the index with the server.
        for project in [&server, &folder.open()] {
            for question in ["who calls forgotten", "marmalade"] {
                let answer = ask(project, question);
                assert!(answer.contains(place), "{question}: {answer}");
            }
        }
    }
    folder.remove("config/app.yml");
    folder.remove("shop/cli.py");
    assert!(ask(&server, "who calls forgotten").contains("Nothing uses this"));
    assert!(ask(&server, "marmalade").starts_with("No text"));
}

#[test]
#[cfg_attr(windows, ignore = "replaces files that are mapped")]
fn a_damaged_or_deleted_index_is_made_again() {
    let folder = Folder::new(&APP);
    let server = folder.build();
    let expected = ask(&server, "opens a socket");
    let mut stores = std::fs::read_dir(folder.path("graphify-out/.dsh-cache")).unwrap();
    let index = stores.find_map(|store| store.unwrap().path().join("text").canonicalize().ok());
    let index = index.unwrap();
    for extension in ["term", "idx", "fast", "json"] {
        let damaged = folder.open();
        for file in std::fs::read_dir(&index).unwrap() {
            let file = file.unwrap().path();
            if file.extension().is_some_and(|own| own == extension) {
                let mut bytes = std::fs::read(&file).unwrap();
                match extension {
                    "idx" => bytes[..64].fill(0),
                    _ => bytes.truncate(7),
                }
                // The server has the old file mapped.
                std::fs::remove_file(&file).unwrap();
                std::fs::write(file, bytes).unwrap();
            }
        }
        assert_eq!(ask(&damaged, "opens a socket"), expected, "{extension}");
    }
    std::fs::remove_dir_all(&index).unwrap();
    folder.write("notes.txt", "marmalade\n");
    assert!(ask(&server, "marmalade").contains("notes.txt:1"));
}

#[test]
fn a_file_that_was_not_read_whole_is_named() {
    let folder = Folder::new(&[
        ("Store.java", "class Store { static void save(){} }\n"),
        (
            "Use.java",
            "class Use {\n void a(){ String s = \"abc;\n }\n void b(){ Store.save(); }\n}\n",
        ),
        ("app.min.js", "save()"),
    ]);
    let answer = ask(&folder.build(), "who calls save");
    assert!(
        answer.contains("app.min.js (skipped: minified)"),
        "{answer}"
    );
    assert!(
        answer.contains("Use.java:4") && !answer.contains("Nothing uses"),
        "{answer}"
    );
}

#[test]
fn a_mention_of_a_removed_name_is_found() {
    let folder = Folder::committed(&APP);
    let project = folder.build();
    let renamed = folder
        .read("shop/orders.py")
        .replace("prune_exports", "prune");
    folder.write("shop/orders.py", renamed);
    let current = current(&project);
    let change = project.change_since(&current, None, &Control::default());
    let codebase = Codebase::new(&current.graph, project.text());
    let answer = render::impact(codebase, &change.unwrap(), Budget::default());
    let removed = answer
        .sections
        .iter()
        .find(|section| section.kind == "removed_mentions");
    assert!(
        removed.unwrap().to_string().contains("config/app.yml:7"),
        "{answer}"
    );
}

#[test]
fn a_sibling_that_calls_itself_is_no_dependent() {
    let folder = Folder::new(&[(
        "m.py",
        "class Base:\n  def run(self): pass\n  def template(self): self.run()\n\
         class Changed(Base):\n  def run(self): pass\n\
         class Sibling(Base):\n  def on_self(self): self.run()\n  def on_other(self, other: Base): other.run()\n\
         class Overrider(Base):\n  def run(self): super().run()\n\
         class Mixin(Base):\n  def mixed_in(self): self.run()\n\
         class Both(Mixin, Changed): pass\n",
    )]);
    let project = folder.build();
    let graph = current(&project).graph;
    let change = graphify_core::ChangeSet::of(graph.find("Changed.run").unwrap());
    let impact = Codebase::new(&graph, project.text()).impact(&change);
    let names: Vec<_> = impact
        .dependents
        .iter()
        .map(|dependent| graph[dependent.node].name())
        .collect();
    assert_eq!(names, ["template", "on_other", "mixed_in"]);
}

#[test]
fn product_code_gets_the_budget_first_and_json_keeps_every_row() {
    let many = |line: fn(usize) -> String| (0..60).map(line).collect::<String>();
    let tests = many(|number| format!("def test_{number}(): hub()\n"));
    let holders = many(|number| format!("def holder_{number}(): return hub\n"));
    let folder = Folder::new(&[
        ("hub.py", &format!("def hub(): pass\n{holders}")),
        (
            "tests/test_hub.py",
            &format!("from hub import hub\n{tests}"),
        ),
    ]);
    let project = folder.build();
    let tight = ask_within(&project, "who calls hub", Budget::tokens(300)).to_string();
    assert!(
        tight.contains("holder_20 ") && !tight.contains("test_0"),
        "{tight}"
    );

    let roomy = ask_within(&project, "who calls hub", Budget::tokens(1200));
    assert!(
        roomy.to_string().contains("and 59 more in this file"),
        "{roomy}"
    );
    let facts = serde_json::to_value(&roomy).unwrap();
    assert_eq!(facts["sections"][0]["rows"].as_array().unwrap().len(), 60);
}

#[test]
fn prose_is_not_taken_over_by_a_cue_word() {
    let folder = Folder::new(&[(
        "link.py",
        "class Resolved: pass\ndef found(): pass\ndef cache(): pass\n\
         def look_up_parents(cls):\n    \"\"\"Resolves the base classes of a class.\"\"\"\n",
    )]);
    let project = folder.build();
    for question in [
        "where are the base classes resolved",
        "where are users of a definition found",
        "what uses the cache of classes",
        "Use look_up_parents in the importer",
    ] {
        let answer = ask_within(&project, question, Budget::default());
        assert_eq!(answer.sections[0].kind, "matches", "{question}: {answer}");
    }
}

#[test]
fn a_whole_issue_counts_to_its_end_and_its_frames_are_evidence() {
    let body = "(rows):\n    return sum(rows) / len(rows)\n";
    let folder = Folder::new(&[
        ("src/lib/a.py", &format!("def mean{body}")),
        ("src/lib/b.py", &format!("def mean{body}")),
        ("src/lib/c.py", "def quench():\n    return 'molybdenum'\n"),
    ]);
    let project = folder.build();
    let first = |question: &str| {
        let answer = ask_within(&project, question, Budget::default());
        answer.sections[0].rows[0].symbol.file.clone()
    };
    let padding: String = (0..6000).map(|number| format!("zq{number} ")).collect();
    assert_eq!(
        first(&format!("It fails\n{padding}\nmolybdenum")),
        "src/lib/c.py"
    );
    assert_eq!(
        first("It fails\n  File \"/venv/site-packages/lib/b.py\", line 2, in mean\n"),
        "src/lib/b.py"
    );
}

#[test]
fn source_keeps_to_any_budget_and_a_long_function_gives_its_shape() {
    let inner: String = (0..200)
        .map(|step| format!("        stir({step}, 'é')\n"))
        .collect();
    let folder = Folder::new(&[(
        "m.py",
        &format!("@slow\ndef cook():\n    if hot:\n{inner}    return soup\n"),
    )]);
    let project = folder.build();
    let shape = ask(&project, "cook");
    assert!(
        [
            "1|@slow",
            "3|    if hot:",
            "204|    return soup",
            "Its shape"
        ]
        .iter()
        .all(|part| shape.contains(part)),
        "{shape}"
    );
    for tokens in [1, 20, 60, 100, 300, 3000] {
        for question in ["cook", "hot soup", "m.py", "overview"] {
            let text = ask_within(&project, question, Budget::tokens(tokens)).to_string();
            assert!(text.len() <= tokens * 3, "{question} in {tokens}: {text}");
        }
    }
}

#[test]
fn status_counts_unread_source_before_and_after_a_build() {
    use graphify_core::tools::{Setup, Status};

    let folder = Folder::committed(&APP);
    let project = Project::open(&folder.root).unwrap();
    let unread = || Vec::from_iter(Status::of(&project, &Setup::default()).unread_source);
    assert_eq!(unread(), [("Groovy", 1)]);
    assert!(!folder.path("graphify-out").exists());
    project.graph().unwrap();
    assert_eq!(unread(), [("Groovy", 1)]);
    folder.write("shop/new.py", "def added(): pass\n");
    assert_eq!(unread(), [("Groovy", 1)]);
}

#[test]
fn imports_that_do_not_run_or_take_nothing_make_no_cycle() {
    let folder = Folder::new(&[
        ("p/__init__.py", "from .a import A\n"),
        ("p/a.py", "from . import b\nclass A: pass\n"),
        (
            "p/b.py",
            "if TYPE_CHECKING:\n    from .a import A\ndef late():\n    from .a import A\n",
        ),
        ("x.ts", "import { y } from './y'\nexport type X = 1\n"),
        ("y.ts", "import type { X } from './x'\nexport const y = 1\n"),
    ]);
    let answer = ask(&folder.build(), "import cycles");
    assert!(answer.starts_with("No product files import"), "{answer}");
}

#[test]
fn what_a_framework_may_call_is_never_said_to_be_unused() {
    let folder = Folder::new(&[
        ("m/one.py", "def upgrade(): pass\n"),
        ("m/two.py", "def upgrade(): pass\n"),
        (
            "app.py",
            "import lib\n@lib.task\ndef job(): pass\ndef dead(): pass\n\
             class Form(lib.Form):\n  size = 1\n  def clean(self): pass\n  class Meta: pass\n",
        ),
        ("test_app.py", "def test_it(): pass\n"),
    ]);
    let project = folder.build();
    let graph = current(&project).graph;
    let unused = Codebase::new(&graph, project.text()).unused().unwrap();
    assert_eq!(unused, [graph.find("dead").unwrap()]);
    for name in ["job", "Form.clean", "Form.size", "test_it"] {
        let answer = ask(&project, &format!("who calls {name}"));
        assert!(answer.contains("may call it unnamed"), "{answer}");
    }
}

#[test]
fn a_setting_leads_to_the_field_that_it_is_bound_to() {
    let folder = Folder::new(&[
        ("application.yml", "jwt:\n  expires-in: 7d\n"),
        ("Jwt.java", "class Jwt {\n  String expiresIn;\n}\n"),
    ]);
    let answer = ask_within(
        &folder.build(),
        "where is jwt.expires-in read",
        Budget::default(),
    );
    let exact = answer.sections[0].to_string();
    assert!(
        exact.contains("application.yml:2") && exact.contains("Jwt.java:2"),
        "{answer}"
    );
}

#[test]
fn the_writers_of_a_field_are_listed_apart_from_its_readers() {
    let source = "class Cart {\n int total;\n int get() { return total; }\n void clear() { total = 0; }\n}\n";
    let folder = Folder::new(&[("Cart.java", source)]);
    let project = folder.build();
    let first_rows = |question| ask(&project, question).lines().take(2).collect::<String>();
    assert_eq!(
        first_rows("who writes to Cart.total"),
        "1 writer of Cart.total (field, Cart.java:2), and 1 reader:  Cart.clear Cart.java:4"
    );
    assert_eq!(
        first_rows("who reads Cart.total"),
        "1 reader of Cart.total (field, Cart.java:2), and 1 writer:  Cart.get Cart.java:3"
    );
}
