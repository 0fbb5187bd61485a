//! Reads a question about a table: which one it names, and whether it asks for readers or for writers.

use crate::graph::{EdgeLabel, Graph, Kind, NodeId};

const WRITING: &str = "writ insert updat delet modif creat sav stor 写 修改 更新 插入 删除";
const READING: &str = "read select quer 读 查";

/// What a question about a table asks for.
pub enum Question {
    /// Who uses these tables, or who does so in this way.
    Users(Vec<NodeId>, Option<EdgeLabel>),
    /// The question says that this is a table, but the graph has none of that name.
    Unknown(String),
}

/// The names and the English words of a question. A path or a qualified name stays whole.
fn words(question: &str) -> Vec<&str> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_/.:#".contains(c);
    let words = question.split(|c| !is_part(c));
    let words = words.map(|word| word.trim_end_matches(['.', ':']));
    words.filter(|word| !word.is_empty()).collect()
}

/// Whether a question's verb is one of writing or of reading.
pub fn access(question: &str) -> Option<EdgeLabel> {
    let lowered = question.to_lowercase();
    let words = words(&lowered);
    let is_form = |word: &str, stem: &str| {
        let ending = word.strip_prefix(stem);
        ending.is_some_and(|ending| ending.len() <= 3 && !ending.contains('_'))
    };
    let has = |stems: &str| {
        stems.split(' ').any(|stem| match stem.is_ascii() {
            true => words.iter().any(|word| is_form(word, stem)),
            false => lowered.contains(stem),
        })
    };
    if has(WRITING) {
        return Some(EdgeLabel::WRITES_TABLE);
    }
    has(READING).then_some(EdgeLabel::READS_TABLE)
}

fn is_beside_table(words: &[&str], position: usize) -> bool {
    let beside = [position.wrapping_sub(1), position + 1].map(|other| words.get(other));
    let mut beside = beside.into_iter().flatten();
    beside.any(|word| word.eq_ignore_ascii_case("table"))
}

/// The tables that a question plainly names, and the word that does.
pub fn named(graph: &Graph, question: &str) -> Option<(Vec<NodeId>, String)> {
    let words = words(question);
    words.iter().enumerate().rev().find_map(|(position, word)| {
        let says_table = is_beside_table(&words, position) || question.contains('表');
        // A schema may stand before the name.
        let name = word.rsplit('.').next().filter(|_| says_table);
        let mut nodes: Vec<_> = graph.named(&name.unwrap_or(word).to_lowercase()).collect();
        // Without the word "table", the name may be a field's.
        let is_meant = says_table || word.contains('_') && nodes.len() == 1;
        nodes.retain(|&node| graph[node].kind == Kind::Table);
        (is_meant && !nodes.is_empty()).then(|| (nodes, (*word).to_owned()))
    })
}

/// "who writes to table orders", "what reads sys_user", "谁写入 sys_user 表".
pub fn asked(graph: &Graph, question: &str) -> Option<Question> {
    let lowered = question.to_lowercase();
    let words = words(&lowered);
    let access = access(question);
    let says_table = lowered.contains('表') || words.iter().any(|word| word.starts_with("table"));
    let asks_who = matches!(words.first(), Some(&("who" | "what" | "which" | "where")))
        || lowered.contains(['谁', '哪']);
    let asks_for_users = asks_who && access.is_some();
    if !says_table && !asks_for_users {
        return None;
    }
    if let Some((tables, _)) = named(graph, question) {
        return Some(Question::Users(tables, access));
    }
    // Any other definition of that name would be mistaken for the table.
    match words[..] {
        [
            ..,
            "to" | "from" | "reads" | "writes" | "into",
            "table",
            name,
        ]
        | [.., "to" | "from" | "into", "the", name, "table"]
            if asks_for_users =>
        {
            Some(Question::Unknown(name.into()))
        }
        _ => None,
    }
}
