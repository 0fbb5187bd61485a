//! Markdown by its structure: headings, links to files, and symbols in code spans.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::facts::{Def, DefId, DefKind, Expr, ExprId, Facts, NodeInfo, Reference, Role};
use super::language::Rules;
use super::layout::{Layout, Target};
use super::paths::{folder_of, join};
use super::reader::{Doc, one_line};
use super::symbol::Symbol;
pub(crate) use crate::graph::is_document;
use crate::graph::{FileId, Kind, Lines};

pub static RULES: Rules = Rules {
    family: "markdown",
    find_module,
    ..Rules::PLAIN
};

const MAX_TITLE: usize = 120;
/// Enough of a section's text for its summary and keywords.
const MAX_PROSE: usize = 1500;

pub fn read(path: &str, source: &str) -> Facts {
    let ends: Vec<_> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let line_at = |offset: usize| ends.partition_point(|&end| end < offset) as u32 + 1;
    let last_line = line_at(source.trim_end().len());
    let mut outline = Outline {
        facts: Facts::of_file(path, last_line),
        open: Vec::new(),
        text: String::new(),
    };
    let mut is_verbatim = false;
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        let line = line_at(range.start);
        match event {
            Event::Start(Tag::Heading { level, .. }) => outline.close(level, line - 1),
            Event::End(TagEnd::Heading(level)) => outline.open(level, line),
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => is_verbatim = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => is_verbatim = false,
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains(':') => {
                let target = dest_url.split(['#', '?']).next().unwrap_or_default();
                outline.refer(
                    Expr::Module(
                        percent_encoding::percent_decode_str(target)
                            .decode_utf8_lossy()
                            .into(),
                    ),
                    line,
                );
            }
            Event::Code(code) => {
                outline.say(&code);
                let name = code
                    .split('(')
                    .next()
                    .unwrap_or_default()
                    .replace("::", ".")
                    .replace('#', ".");
                if name.len() > 2
                    && name
                        .chars()
                        .all(|letter| letter.is_alphanumeric() || "_.$".contains(letter))
                {
                    outline.refer(Expr::Mention(name.into()), line);
                }
                if code.contains('.') && !code.contains(' ') {
                    outline.refer(Expr::Module((*code).into()), line);
                }
            }
            Event::Text(text) if !is_verbatim => outline.say(&text),
            Event::SoftBreak | Event::HardBreak => outline.say(" "),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell) => outline.say("\n"),
            _ => {}
        }
    }
    outline.close(HeadingLevel::H1, last_line);
    outline.facts
}

struct Outline {
    facts: Facts,
    /// The sections around the current place, outermost first.
    open: Vec<(HeadingLevel, DefId)>,
    /// The text since the last heading began or ended.
    text: String,
}

impl Outline {
    fn current(&self) -> DefId {
        self.open
            .last()
            .map_or(DefId::FILE, |&(_, section)| section)
    }

    fn info(&mut self, section: DefId) -> impl Iterator<Item = &mut Box<NodeInfo>> {
        self.facts.defs[section.0 as usize].info.iter_mut()
    }

    fn say(&mut self, text: &str) {
        if self.text.len() < MAX_PROSE {
            self.text.push_str(text);
        }
    }

    fn refer(&mut self, expr: Expr, line: u32) {
        let id = ExprId(self.facts.exprs.len() as u32);
        self.facts.exprs.push(expr);
        self.facts.references.push(Reference {
            expr: id,
            from: self.current(),
            line,
            role: Role::Link,
        });
    }

    /// Ends the sections that a heading of `level` ends.
    fn close(&mut self, level: HeadingLevel, last_line: u32) {
        let doc = Doc::new([&*std::mem::take(&mut self.text)]);
        self.info(self.current()).for_each(|info| doc.fill(info));
        while let Some((_, section)) = self.open.pop_if(|(open, _)| *open >= level) {
            self.info(section)
                .for_each(|info| info.lines.last = last_line);
        }
    }

    fn open(&mut self, level: HeadingLevel, line: u32) {
        let title = one_line(
            &super::secrets::scrub(&std::mem::take(&mut self.text)),
            MAX_TITLE,
        );
        if title.is_empty() {
            return;
        }
        let mut section = Def::new(Symbol::ANONYMOUS, DefKind::Variable, self.current());
        section.info = Some(NodeInfo::new(
            Kind::Section,
            "",
            &title,
            Lines {
                first: line,
                name: line,
                last: line,
            },
        ));
        let id = DefId(self.facts.defs.len() as u32);
        self.facts.defs.push(section);
        self.open.push((level, id));
        // What the heading itself names belongs to its section.
        let in_heading = self
            .facts
            .references
            .iter_mut()
            .rev()
            .take_while(|reference| reference.line == line);
        in_heading.for_each(|reference| reference.from = id);
    }
}

fn find_module(layout: &Layout, document: FileId, link: &str) -> Option<Target> {
    let beside = (!link.starts_with('/')).then(|| folder_of(layout.path(document)));
    let paths = beside
        .into_iter()
        .chain([""])
        .filter_map(|folder| join(folder, link));
    paths
        .filter(|_| !link.is_empty())
        .find_map(|path| layout.first_file(&path, &["", ".md", "/README.md", "/index.md"]))
}
