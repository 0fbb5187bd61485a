//! The `gql-query-generator` skill, which teaches a model NebulaGraph v5's GQL.

/// The skill's name, and its folder once installed.
pub const NAME: &str = "gql-query-generator";

/// One file of the skill.
pub struct Page {
    /// Its place in the skill's folder.
    pub path: &'static str,
    /// What it covers.
    pub description: &'static str,
    /// Its Markdown.
    pub text: &'static str,
}

impl Page {
    /// Its address as an MCP resource.
    pub fn uri(&self) -> String {
        format!("skill://{NAME}/{}", self.path)
    }
}

macro_rules! page {
    ($path:literal, $description:literal) => {
        Page {
            path: $path,
            description: $description,
            text: include_str!(concat!("gql-query-generator/", $path)),
        }
    };
}

/// `SKILL.md`, then the pages that it links to.
pub const PAGES: [Page; 6] = [
    page!(
        "SKILL.md",
        "How to write GQL for NebulaGraph v5. Read this first."
    ),
    page!(
        "references/patterns.md",
        "Labels, types, hops, path modes and shortest paths."
    ),
    page!(
        "references/clauses.md",
        "Chaining, grouping, paging, subqueries, sessions and the catalog."
    ),
    page!(
        "references/expressions.md",
        "Literals, functions, time, and vector and text search."
    ),
    page!("references/writes.md", "Inserting, updating and deleting."),
    page!("references/errors.md", "Error codes and their fixes."),
];

#[cfg(test)]
mod tests {
    use nebula_client::gql::{Effect, classify, split_statements};

    use super::*;

    #[test]
    fn the_skill_links_every_page() {
        assert!(
            PAGES[0]
                .text
                .starts_with(&format!("---\nname: {NAME}\ndescription: "))
        );
        assert!(
            PAGES[1..]
                .iter()
                .all(|page| PAGES[0].text.contains(&format!("]({})", page.path)))
        );
    }

    #[test]
    fn the_read_only_guard_passes_every_example_but_the_writes() {
        for page in PAGES
            .iter()
            .filter(|page| !page.path.ends_with("errors.md"))
        {
            let blocks = page
                .text
                .split("```gql")
                .skip(1)
                .map(|block| block.split("```").next().unwrap());
            let examples: Vec<_> = blocks.flat_map(split_statements).collect();
            assert!(!examples.is_empty(), "{}", page.path);
            for example in examples {
                let writes = matches!(classify(example, &[]), Effect::MayWrite { .. });
                assert_eq!(writes, page.path.ends_with("writes.md"), "{example}");
            }
        }
    }
}
