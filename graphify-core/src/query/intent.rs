//! Decides which query a question in words asks for.
//!
//! A question is structural only if it has a cue word, such as "calls" or "subclasses", and its subject is plainly
//! a symbol. That is so if the subject is written as code, or if it has the exact spelling of a definition and
//! stands where the cue's grammar wants it. Anything else is searched for:
//!
//! ```text
//! who calls checkout                      callers of `checkout`
//! base classes of DiskStore               supertypes of `DiskStore`
//! where are the base classes resolved     a search, even if there is a `Resolved` or a `resolved`
//! Use Store in the importer               a search: this is an order, and no question
//! ```

use super::hit::Walk;
use super::names::resolve;
use super::path_in_words::is_name;
use super::phrasing::{CUES, Cue, Word, has, words_of};
use crate::graph::{Graph, Kind, NodeId};

/// A longer question describes something, whatever cue words it has.
const MAX_BYTES: usize = 400;
const MAX_WORDS: usize = 16;
/// Names that one question may ask to have described.
const MAX_NAMES: usize = 4;

const QUESTION_WORDS: &[&str] = &[
    "who", "what", "which", "where", "how", "does", "is", "are", "list", "show", "find", "谁",
];
const VERBS_OF_ORDERS: &[&str] = &[
    "use",
    "call",
    "invoke",
    "import",
    "implement",
    "extend",
    "inherit",
    "derive",
    "override",
    "subclass",
    "raise",
    "throw",
    "break",
    "cover",
    "base",
    "change",
    "modify",
    "rename",
    "remove",
    "make",
];

/// What a question asks for.
pub enum Intent {
    Callers(Vec<NodeId>),
    /// As `Callers`, with those that read a field or a table before those that write it.
    Readers(Vec<NodeId>),
    Callees(Vec<NodeId>),
    Impact(Vec<NodeId>),
    Subtypes(Vec<NodeId>),
    Supertypes(Vec<NodeId>),
    Importers(Vec<NodeId>),
    /// What these import themselves.
    Imports(Vec<NodeId>),
    Members(Vec<NodeId>),
    Neighbours(Vec<NodeId>),
    Path {
        sources: Vec<NodeId>,
        targets: Vec<NodeId>,
        undirected: bool,
    },
    /// A path of which at least one end is described in words.
    PathInWords {
        from: String,
        to: String,
    },
    /// The question is only these names.
    Definitions(Vec<Vec<NodeId>>),
    /// A structural question about a name that nothing has.
    Unknown(String),
    Overview,
    Cycles,
    Unused,
    Search,
}

pub fn intent(graph: &Graph, question: &str, walk: &Walk) -> Intent {
    let question = question.trim();
    if question.len() > MAX_BYTES || question.contains('\n') {
        return Intent::Search;
    }
    let words = words_of(question);
    if words.is_empty()
        || words.len() > MAX_WORDS
        || words.len() > 1
            && words[0].is_among(VERBS_OF_ORDERS)
            && !has(&words, &["of", "site", "sites", "chain", "cycle", "cycles"])
    {
        return Intent::Search;
    }
    if let Some(intent) = in_passive_voice(graph, &words).or_else(|| by_plural_verb(graph, &words))
    {
        return intent;
    }
    let reading = Reading {
        graph,
        topics: (0..words.len()).filter(|&at| words[at].is_topic).collect(),
        words: &words,
    };
    let structural = CUES.iter().find_map(|&(cue, _)| reading.structural(cue));
    structural
        .or_else(|| path_in_words(graph, question))
        .or_else(|| reading.definitions(walk))
        .unwrap_or(Intent::Search)
}

/// "Where is User.name set", "when does Job.clean run". These verbs are too common to be cues elsewhere.
fn in_passive_voice(graph: &Graph, words: &[Word]) -> Option<Intent> {
    let [asking, _, subject, verb] = words else {
        return None;
    };
    if !asking.is_among(&["where", "when"]) || !subject.is_code {
        return None;
    }
    let nodes = resolve(graph, &subject.text);
    let kind = graph[*nodes.first()?].kind;
    // A name without its class may be a key of the configuration too.
    let is_field = kind == Kind::Field && subject.text.contains(['.', '#', ':']);
    match verb.text.as_str() {
        "set" | "written" | "assigned" | "updated" if is_field => Some(Intent::Callers(nodes)),
        "read" if is_field => Some(Intent::Readers(nodes)),
        "run" | "executed" if kind.is_callable() => Some(Intent::Callers(nodes)),
        "rendered" | "included" => Some(Intent::Callers(nodes)),
        _ => None,
    }
}

/// "Which templates include row.html", "who sends messages to Mailer.receive".
fn by_plural_verb(graph: &Graph, words: &[Word]) -> Option<Intent> {
    let (asking, verb, subject) = match words {
        [asking, verb, subject] | [asking, _, verb, subject] | [asking, verb, _, _, subject] => {
            (asking, verb, subject)
        }
        _ => return None,
    };
    let verbs = [
        "include", "render", "run", "runs", "trigger", "triggers", "sends",
    ];
    if !asking.is_among(&["who", "what", "which"]) || !verb.is_among(&verbs) || !subject.is_code {
        return None;
    }
    let nodes = resolve(graph, &subject.text);
    (!nodes.is_empty()).then_some(Intent::Callers(nodes))
}

/// "How does X get to Y".
fn path_in_words(graph: &Graph, question: &str) -> Option<Intent> {
    const STARTS: [&str; 5] = [
        "how does ",
        "how do ",
        "how can ",
        "path from ",
        "chain from ",
    ];
    const LINKS: [&str; 9] = [
        " get to ",
        " get into ",
        " reach ",
        " lead to ",
        " end up in ",
        " end up at ",
        " flow to ",
        " arrive at ",
        " to ",
    ];
    let lowered = question.to_ascii_lowercase();
    let start = STARTS.iter().find(|start| lowered.starts_with(**start))?;
    // A bare "to" joins two ends only after "from".
    let links = if start.ends_with("from ") {
        &LINKS[..]
    } else {
        &LINKS[..LINKS.len() - 1]
    };
    let (at, link) = links
        .iter()
        .find_map(|link| Some((lowered.find(link)?, link)))?;
    let from = question.get(start.len()..at)?.trim();
    let to = question[at + link.len()..]
        .trim_end_matches(['?', '.'])
        .trim();
    let [sources, targets] = [from, to].map(|end| resolve(graph, end));
    // A plain word may be the name of something and still describe much else, as "login" does.
    let is_function = |end: &str, nodes: &[NodeId]| {
        let first = nodes.first().map(|&node| &graph[node]);
        first.is_some_and(|node| match is_name(end) {
            true => !node.kind.is_type(),
            false => node.kind.is_callable() && node.name() == end,
        })
    };
    if !is_function(from, &sources) || !is_function(to, &targets) {
        return Some(Intent::PathInWords {
            from: from.into(),
            to: to.into(),
        });
    }
    Some(Intent::Path {
        sources,
        targets,
        undirected: false,
    })
}

struct Reading<'a> {
    graph: &'a Graph,
    words: &'a [Word],
    /// The positions of the words that are topics.
    topics: Vec<usize>,
}

/// What a structural question is about.
struct Subject {
    position: usize,
    /// Empty if the word is plainly a name, but nothing has it.
    nodes: Vec<NodeId>,
}

impl Reading<'_> {
    fn has(&self, among: &[&str]) -> bool {
        has(self.words, among)
    }

    fn has_no_topic_but(&self, allowed: &[&str]) -> bool {
        self.topics
            .iter()
            .all(|&at| self.words[at].is_among(allowed))
    }

    fn structural(&self, cue: Cue) -> Option<Intent> {
        let verb = self.words.iter().position(|word| word.cue == Some(cue))?;
        let is_general =
            self.has_no_topic_but(&["main", "overall", "key", "definitions", "symbols"]);
        let joins_two_names = matches!(self.topics[..], [from, to]
            if (from..to).contains(&verb) && self.words[from].is_code && self.words[to].is_code);
        match cue {
            Cue::Framing => return None,
            Cue::Overview => return is_general.then_some(Intent::Overview),
            Cue::Unused => return is_general.then_some(Intent::Unused),
            Cue::Cycles => {
                return self
                    .has_no_topic_but(&["dependency", "modules"])
                    .then_some(Intent::Cycles);
            }
            Cue::Path => return self.path(),
            Cue::Calls if joins_two_names => return self.path(),
            _ => {}
        }
        let subject = self.subject(verb)?;
        if subject.nodes.is_empty() {
            let needs_definition = matches!(
                cue,
                Cue::Makes | Cue::Members | Cue::Supertypes | Cue::Accesses
            );
            let name = self.words[subject.position].text.clone();
            return (!needs_definition).then_some(Intent::Unknown(name));
        }
        self.about(subject, cue, verb)
    }

    fn about(&self, subject: Subject, cue: Cue, verb: usize) -> Option<Intent> {
        let Subject { position, nodes } = subject;
        let kind = self.graph[nodes[0]].kind;
        let verb_text = &*self.words[verb].text;
        // "X calls" and "called by X" have X as the actor. "Calls X" and "X is called" do not.
        let is_passive = verb_text.ends_with("ed") || self.has(&["被"]);
        let is_actor = if is_passive {
            position > verb && self.has(&["by", "from", "in", "被"])
        } else {
            position < verb
        };
        let is_noun =
            verb_text.ends_with("sses") || verb_text.ends_with("ions") || verb_text == "子类";
        let intent = match cue {
            Cue::Impact => Intent::Impact,
            Cue::Members if kind == Kind::File => Intent::Members,
            Cue::Makes | Cue::Members | Cue::Supertypes if !kind.is_type() => return None,
            Cue::Accesses if is_actor => return None,
            Cue::Accesses if verb_text == "reads" => Intent::Readers,
            Cue::Makes | Cue::Accesses => Intent::Callers,
            Cue::Members => Intent::Members,
            Cue::Subtypes if verb_text == "实现" && !kind.is_type() => return None,
            Cue::Subtypes if is_actor && !is_noun && !is_passive => Intent::Supertypes,
            Cue::Supertypes => Intent::Supertypes,
            Cue::Subtypes => Intent::Subtypes,
            Cue::Imports
                if is_actor || verb == 0 && verb_text == "imports" && self.has(&["in"]) =>
            {
                Intent::Imports
            }
            Cue::Imports => Intent::Importers,
            Cue::Callees if !kind.is_code() => Intent::Imports,
            _ if !kind.is_code() && is_actor => Intent::Neighbours,
            Cue::Callees => Intent::Callees,
            // "the calls that X makes", but not "who makes calls to X"
            Cue::Calls if self.has(&["make", "makes", "made"]) && !self.has(&["to"]) => {
                Intent::Callees
            }
            Cue::Calls if is_actor && !self.has(&["site", "sites"]) => Intent::Callees,
            _ => Intent::Callers,
        };
        Some(intent(nodes))
    }

    fn path(&self) -> Option<Intent> {
        let [from, to] = self.topics[..] else {
            return None;
        };
        if self.is_common_noun(from) || self.is_common_noun(to) {
            return None;
        }
        let sources = self.plainly_named(&self.words[from])?;
        let targets = self.plainly_named(&self.words[to])?;
        let undirected = self.has(&["between", "connected", "connects"]);
        Some(Intent::Path {
            sources,
            targets,
            undirected,
        })
    }

    /// What a word names, if it is written as code or is spelled exactly as its definitions are.
    fn plainly_named(&self, word: &Word) -> Option<Vec<NodeId>> {
        let nodes = resolve(self.graph, &word.text);
        let first = &self.graph[*nodes.first()?];
        (word.is_code || first.name() == word.text && first.kind != Kind::Section).then_some(nodes)
    }

    fn subject(&self, verb: usize) -> Option<Subject> {
        let mut subject = match self.topics[..] {
            // The name is itself a common word, as in "who calls get".
            [] if self.words.len() > verb + 1 => self
                .subject_at(self.words.len() - 1, verb)
                .filter(|subject| !subject.nodes.is_empty()),
            [only] => self.subject_at(only, verb),
            [a, b] => self
                .qualified(a, b)
                .or_else(|| self.subject_among_topics(verb)),
            [_, _, _] => self.subject_among_topics(verb),
            _ => None,
        }?;
        for (hint, kind) in [
            ("function", Kind::Function),
            ("method", Kind::Method),
            ("class", Kind::Class),
        ] {
            let is_of_kind = |&node: &NodeId| self.graph[node].kind == kind;
            if self.has(&[hint]) && subject.nodes.iter().any(is_of_kind) {
                subject.nodes.retain(is_of_kind);
            }
        }
        Some(subject)
    }

    /// "save in Model", "Model's save", "save in models.py"
    fn qualified(&self, a: usize, b: usize) -> Option<Subject> {
        [(a, b), (b, a)].into_iter().find_map(|(owner, position)| {
            let owner = &self.words[owner];
            let name = &self.words[position].text;
            let nodes = resolve(self.graph, &format!("{}::{name}", owner.text));
            let is_owner = owner.is_code || owner.text.starts_with(char::is_uppercase);
            let is_exact = nodes
                .first()
                .is_some_and(|&node| self.graph[node].name() == name);
            (is_owner && is_exact).then_some(Subject { position, nodes })
        })
    }

    /// "which handlers use checkout()": the one name among a few other topics.
    fn subject_among_topics(&self, verb: usize) -> Option<Subject> {
        let is_name = |&&at: &&usize| {
            self.words[at].is_code || at > 0 && self.words[at].text.starts_with(char::is_uppercase)
        };
        let names: Vec<_> = self.topics.iter().filter(is_name).collect();
        match names[..] {
            [&only] if self.words[0].is_among(QUESTION_WORDS) => self.subject_at(only, verb),
            _ => None,
        }
    }

    fn subject_at(&self, position: usize, verb: usize) -> Option<Subject> {
        let word = &self.words[position];
        let is_written_as_name =
            word.is_code || position > 0 && word.text.starts_with(char::is_uppercase);
        if !is_written_as_name && !self.is_in_place(position, verb) {
            return None;
        }
        // After "who", a word can only be a name, however it is spelled.
        let is_after_who = self.has(&["who", "谁"]) && self.topics.len() == 1;
        let nodes = match self.plainly_named(word) {
            Some(nodes) => nodes,
            None if word.is_code || is_after_who => resolve(self.graph, &word.text),
            None => return None,
        };
        Some(Subject { position, nodes })
    }

    /// Whether an ordinary word stands where the cue at `verb` takes its subject.
    fn is_in_place(&self, position: usize, verb: usize) -> bool {
        let between = &self.words[position.min(verb) + 1..position.max(verb)];
        let cue = &self.words[verb];
        let is_noun = matches!(cue.cue, Some(Cue::Supertypes | Cue::Members | Cue::Callees))
            || cue.is_among(&[
                "callers",
                "caller",
                "users",
                "usage",
                "usages",
                "subclasses",
                "subtypes",
                "importers",
            ]);
        if is_noun && position > verb && cue.text.is_ascii() && self.words.len() > 2 {
            return between
                .last()
                .is_some_and(|word| word.is_among(&["of", "for"]));
        }
        !self.is_common_noun(position)
    }

    /// An article makes a word an ordinary noun, as in "who uses the cache", unless "function" or the like follows.
    fn is_common_noun(&self, position: usize) -> bool {
        let word = &self.words[position];
        let is_typed = self
            .words
            .get(position + 1)
            .is_some_and(|next| next.cue == Some(Cue::Framing));
        let has_article = position > 0 && self.words[position - 1].is_among(&["a", "an", "the"]);
        has_article && !is_typed && !word.is_code && !word.text.starts_with(char::is_uppercase)
    }

    /// A question that is nothing but names.
    fn definitions(&self, walk: &Walk) -> Option<Intent> {
        let is_single = self.words.len() == 1;
        let names: Vec<_> = self
            .words
            .iter()
            .filter(|word| word.is_topic || is_single)
            .collect();
        let has_cue = self
            .words
            .iter()
            .any(|word| word.cue.is_some_and(|cue| cue != Cue::Framing));
        let asks_for_walk = walk.depth.is_some() || !walk.contexts.is_empty();
        if asks_for_walk || has_cue && !is_single || !(1..=MAX_NAMES).contains(&names.len()) {
            return None;
        }
        let mut subjects = Vec::new();
        for word in &names {
            let nodes = self.plainly_named(word)?;
            let first = &self.graph[nodes[0]];
            let may_be_prose = !word.text.starts_with(char::is_uppercase)
                && (names.len() > 1 || self.has(&["a", "the"]));
            if !word.is_code && (may_be_prose || !first.kind.is_code() || first.is_test) {
                return None;
            }
            subjects.push(nodes);
        }
        Some(Intent::Definitions(subjects))
    }
}
