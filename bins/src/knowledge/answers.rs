//! The four questions that agents and the command line ask, answered as text and as JSON.

use std::collections::HashMap;

use knowledge_core::{Category, Edge, Entry, LocalGraph, Node, Result, Vault};
use serde_json::{Value, json};

/// The same facts in two forms.
#[derive(Debug)]
pub struct Answer {
    /// For a model or a person.
    pub text: String,
    /// For a program.
    pub facts: Value,
}

/// How many more characters an answer's text may have.
#[derive(Debug, Clone, Copy)]
pub struct Budget(usize);

impl Budget {
    /// DSH shortens a result of more than 8,192 characters when it compacts a conversation. The
    /// difference is kept for the line that says what was left out.
    pub const AGENT: Self = Self(7800);
    /// For the command line.
    pub const UNLIMITED: Self = Self(usize::MAX);

    /// The most lines of a list that could fit.
    fn lines(self) -> usize {
        const SHORTEST_LINE: usize = 12;
        self.0 / SHORTEST_LINE
    }

    /// Takes the room for `text` if there is enough.
    fn spend(&mut self, text: &str) -> bool {
        self.0
            .checked_sub(text.chars().count())
            .map(|left| self.0 = left)
            .is_some()
    }
}

fn excerpt(text: &str, chars: usize) -> String {
    text.char_indices()
        .nth(chars)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A stretch of the index, in the form of index.md.
pub fn index(
    vault: &Vault,
    category: Option<Category>,
    offset: usize,
    limit: usize,
    mut budget: Budget,
) -> Result<Answer> {
    let mut index = vault.index(category, offset, limit.min(budget.lines()))?;
    let mut text = format!(
        "# 知识索引\n\n> 共 {} 个页面\n> {}\n",
        index.counts.total(),
        index.counts
    );
    budget.spend(&text);
    let mut heading = None;
    let mut add = |entry: &&Entry| {
        let is_first = heading.replace(entry.category) != Some(entry.category);
        let above = if is_first {
            format!("\n## {}\n\n", entry.category)
        } else {
            String::new()
        };
        let summary = if entry.summary.is_empty() {
            "（无摘要）"
        } else {
            &entry.summary
        };
        let line = format!("{above}- {} — {summary}\n", entry.wikilink());
        budget.spend(&line).then(|| text.push_str(&line)).is_some()
    };
    let shown = index.entries.iter().take_while(&mut add).count();
    index.entries.truncate(shown);

    let (end, total) = (offset.saturating_add(shown), index.total);
    let next = (end < total).then_some(end);
    match next {
        Some(end) => text.push_str(&format!(
            "\n[Entries {} to {end} of {total}. For more, pass offset {end} or a category. To find a subject, search is quicker.]",
            offset + 1
        )),
        None if total == 0 => text.push_str("\n_暂无_"),
        None if shown == 0 => text.push_str(&format!("\n[There are only {total} entries; pass a smaller offset.]")),
        None => {}
    }
    let text = text.trim_end().to_owned();
    let facts = json!({
        "path": "index.md", "content": text, "counts": index.counts, "total": total,
        "offset": offset, "nextOffset": next, "entries": index.entries,
    });
    Ok(Answer { text, facts })
}

/// A file under a short header, from its character `offset` on.
pub fn read(vault: &Vault, name: &str, offset: usize, mut budget: Budget) -> Result<Answer> {
    let page = vault.read(name)?;
    let Entry {
        path,
        title,
        category,
        summary,
    } = &page.entry;
    let header = format!(
        "# {title}\n\n分类：{category}\n摘要：{}\n路径：{path}\n\n",
        excerpt(summary, 300)
    );
    budget.spend(&header);
    let byte_at = |text: &str, chars| {
        text.char_indices()
            .nth(chars)
            .map_or(text.len(), |(at, _)| at)
    };
    let rest = &page.content[byte_at(&page.content, offset)..];
    let mut content = &rest[..byte_at(rest, budget.0)];
    if let Some(last_break) = content
        .rfind('\n')
        .filter(|at| content.len() < rest.len() && at * 2 > content.len())
    {
        content = &content[..=last_break];
    }
    let total = page.content.chars().count();
    let next = (content.len() < rest.len()).then(|| offset + content.chars().count());
    let footer = match next {
        Some(end) => {
            format!(
                "\n[{} of {total} characters remain. To read on, pass offset {end}.]",
                total - end
            )
        }
        None if offset > total => {
            format!("[The file has only {total} characters; pass a smaller offset.]")
        }
        None => String::new(),
    };
    let facts = json!({
        "path": path, "title": title, "category": category, "summary": summary,
        "content": content, "nextOffset": next,
    });
    Ok(Answer {
        text: [&header, content, &footer].concat(),
        facts,
    })
}

/// The best matches, each with the passage that matched.
pub fn search(vault: &Vault, query: &str, limit: usize, mut budget: Budget) -> Result<Answer> {
    let mut hits = vault.search(query, limit)?;
    let items = hits.iter().map(|hit| {
        let Entry {
            path,
            title,
            summary,
            ..
        } = &hit.entry;
        let adds_nothing = summary.contains(hit.snippet.trim_matches('…'));
        let snippet = if adds_nothing {
            String::new()
        } else {
            format!("\n  > {}", hit.snippet)
        };
        format!("- {path} · {title} — {summary}{snippet}\n")
    });
    let items: Vec<String> = items.take_while(|item| budget.spend(item)).collect();
    let mut text = items.concat();
    match hits.len() - items.len() {
        _ if hits.is_empty() => text = format!("没有找到与「{}」相关的页面。", excerpt(query, 200)),
        0 => {}
        left_out => text.push_str(&format!(
            "[{left_out} weaker results did not fit. Add words to narrow the search.]"
        )),
    }
    hits.truncate(items.len());
    Ok(Answer {
        text: text.trim_end().to_owned(),
        facts: json!({"query": query, "results": hits}),
    })
}

/// The nodes around a page from number `offset` on, nearest first, each with its edges to the nodes before it.
pub fn graph(
    vault: &Vault,
    centre: Option<&str>,
    depth: usize,
    offset: usize,
    mut budget: Budget,
) -> Result<Answer> {
    let LocalGraph {
        centre,
        node_count,
        edge_count,
        listed,
    } = vault.local_graph(centre, depth, offset, budget.lines())?;
    let header = format!(
        "中心：{} · {depth} 层 · {node_count} 个节点 · {edge_count} 条边\n",
        centre.as_deref().unwrap_or("（空图）")
    );
    budget.spend(&header);

    let (mut nodes, mut edges): (Vec<&Node>, Vec<&Edge>) = Default::default();
    let (mut node_lines, mut edge_lines) = (String::new(), String::new());
    let places: HashMap<_, _> = listed.nodes.iter().map(|node| &node.id).zip(0..).collect();
    let mut remaining = listed.edges.as_slice();
    for (node, at) in listed.nodes.iter().zip(0_usize..) {
        let is_reached = |id| places.get(id).is_none_or(|&place| place <= at);
        let own = remaining
            .iter()
            .take_while(|edge| is_reached(&edge.source) && is_reached(&edge.target));
        let own = remaining.split_off(..own.count()).unwrap_or_default();
        let line = format!(
            "- {} · {}（{}，连接 {}）\n",
            node.id, node.title, node.category, node.degree
        );
        let lines: Vec<String> = own
            .iter()
            .map(|edge| format!("- {} — {}\n", edge.source, edge.target))
            .collect();
        // The first node goes in even if some of its edges cannot, so that paging always advances.
        if !nodes.is_empty() && !{ budget }.spend(&(lines.concat() + &line)) {
            break;
        }
        budget.spend(&line);
        node_lines.push_str(&line);
        nodes.push(node);
        for (edge, line) in own
            .iter()
            .zip(lines)
            .take_while(|(_, line)| budget.spend(line))
        {
            edge_lines.push_str(&line);
            edges.push(edge);
        }
    }

    let end = offset.saturating_add(nodes.len());
    let next = (end < node_count).then_some(end);
    let mut text = [
        header.as_str(),
        &node_lines,
        if edges.is_empty() { "" } else { "\n边：\n" },
        &edge_lines,
    ]
    .concat();
    if nodes.len() < node_count || edges.len() < edge_count {
        let more = next.map_or(String::new(), |end| {
            format!(" For more, pass offset {end}, or ask for a smaller depth.")
        });
        text.push_str(&format!(
            "\n[{} of {node_count} nodes and {} of {edge_count} edges.{more}]",
            nodes.len(),
            edges.len()
        ));
    }
    let facts = json!({"center": centre, "depth": depth, "nodes": nodes, "edges": edges, "nextOffset": next});
    Ok(Answer {
        text: text.trim_end().to_owned(),
        facts,
    })
}
