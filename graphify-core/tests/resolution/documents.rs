use crate::{edges, index};

#[test]
fn markdown_links_to_files_and_to_symbols_that_are_unique() {
    let graph = index(
        "
--- a.py
def unique(): pass
def twin(): pass
--- b c.py
def twin(): pass
--- docs/guide.md
# Guide
See [the code](../b%20c.py#L1).
## Use
Call `unique()` or `twin`.
",
    );
    assert_eq!(
        edges(&graph, "references"),
        ["Guide > b c.py", "Use > unique"]
    );
}

#[test]
fn manifests_name_their_dependencies() {
    let graph = index(
        r#"
--- Cargo.toml
package.name = "crate"
target.'cfg(unix)'.dependencies.libc = "1"
--- go.mod
module m
require (
    a.com/b v1.0.0 // indirect
)
--- package.json
{ "name": "web", "devDependencies": { "@a/b": "1" } }
--- pom.xml
<project><artifactId>jar</artifactId><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></project>
--- pyproject.toml
project = { name = "wheel", dependencies = ["click[x]>=8"] }
"#,
    );
    assert_eq!(
        edges(&graph, "depends_on"),
        [
            "crate > libc",
            "jar > g:a",
            "m > a.com/b",
            "web > @a/b",
            "wheel > click"
        ]
    );
}
