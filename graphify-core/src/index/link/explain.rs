//! Says how each call on one line was resolved, or where that stopped.
//!
//! Facts hold names as hashes, which keeps indexing fast. To show real names, the words of the
//! project's source are hashed again.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::edges::{self, End};
use super::infer::{Inference, Origin, Value};
use super::limits;
use super::lookup::Usage;
use super::table::Table;
use crate::graph::{Confidence, EdgeLabel, FileId};
use crate::index::facts::{DefId, DefKind, DefRef, Expr, ExprId, Part, Reference, Role};
use crate::index::symbol::Symbol;

/// Of a longer chain such as `a.b().c()`, only the end is spelled out.
const MAX_SPELLED_DEPTH: usize = 8;
/// The same for type arguments inside type arguments.
const MAX_TYPE_DEPTH: usize = 4;

/// How the calls on one line were resolved. [`explain`](crate::explain) makes one.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The file, from the project's root.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// Why the file was skipped or cut short, if it was.
    pub problem: Option<String>,
    /// In the order in which they run. A call is on the line where its callee's name is.
    pub calls: Vec<ExplainedCall>,
}

/// One call of an [`Explanation`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ExplainedCall {
    /// What is called, with each local variable replaced by what it was given.
    pub callee: String,
    /// Each part of the callee with what it turned out to be, the innermost first.
    pub steps: Vec<(String, String)>,
    /// What came of it.
    pub resolution: Resolution,
    /// The edges that it makes.
    pub targets: Vec<CallTarget>,
    /// The limits that cut a search short.
    pub limits: Vec<String>,
}

/// What came of an [`ExplainedCall`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Resolution {
    /// It leads to a definition in the project.
    Resolved,
    /// The callee is not known, and the call is counted on each definition of its name.
    Unresolved,
    /// The callee is not known, and no definition in the project has its name.
    Unknown,
    /// The callee is a library's, or something without a node such as a lambda.
    Outside,
}

/// The end of an edge that an [`ExplainedCall`] makes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CallTarget {
    /// The qualified name.
    pub name: String,
    /// The file that defines it.
    pub file: String,
    /// The line of its name.
    pub line: u32,
    /// How it was found.
    pub confidence: Confidence,
    /// Whether it is called through a variable that holds it.
    pub is_indirect: bool,
}

/// The text of each symbol.
pub struct Names(FxHashMap<Symbol, Box<str>>);

impl Names {
    pub fn new(sources: impl Iterator<Item = String>) -> Self {
        let builtins = [
            (Symbol::CONSTRUCTOR, "constructor"),
            (Symbol::SEQUENCE, "sequence"),
            (Symbol::OPTIONAL, "optional"),
            (Symbol::MAP, "map"),
            (Symbol::TUPLE, "tuple"),
        ];
        let mut names = Self(
            builtins
                .map(|(name, text)| (name, text.into()))
                .into_iter()
                .collect(),
        );
        for source in sources {
            let is_in_word = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
            let words = source.split(|letter| !is_in_word(letter));
            // Ruby's methods and Rust's macros may end in a sign.
            let marked = source.split(|letter| !is_in_word(letter) && !"!?".contains(letter));
            for word in words.chain(marked).filter(|word| !word.is_empty()) {
                names
                    .0
                    .entry(Symbol::of(word))
                    .or_insert_with(|| word.into());
            }
        }
        names
    }

    fn of(&self, symbol: Symbol) -> &str {
        self.0.get(&symbol).map_or("…", |text| text)
    }
}

pub fn explain(table: &Table<'_>, names: &Names, file: FileId, line: u32) -> Explanation {
    let facts = table.facts(file);
    let explainer = Explainer { table, names, file };
    let mut calls = Vec::new();
    for reference in &facts.references {
        if reference.line == line && matches!(reference.role, Role::Call | Role::IndirectCall) {
            calls.extend(explainer.call(reference));
        }
    }
    for dropped in facts.dropped_calls.iter().filter(|call| call.line == line) {
        let callee = names.of(dropped.name).to_owned();
        let meaning = "in syntax that is not read, such as a macro's body or a syntax error";
        calls.push(ExplainedCall {
            steps: vec![(callee.clone(), meaning.into())],
            callee,
            resolution: match table.by_name(dropped.name) {
                [] => Resolution::Unknown,
                _ => Resolution::Unresolved,
            },
            targets: Vec::new(),
            limits: Vec::new(),
        });
    }
    Explanation {
        file: table.path(file).into(),
        line,
        problem: facts.problem.as_ref().map(ToString::to_string),
        calls,
    }
}

struct Explainer<'t> {
    table: &'t Table<'t>,
    names: &'t Names,
    file: FileId,
}

impl Explainer<'_> {
    fn call(&self, reference: &Reference) -> Option<ExplainedCall> {
        let Expr::Call { callee, arguments } = self.table.expr(self.file, reference.expr) else {
            return None;
        };
        let (linked, reached) =
            limits::record(|| edges::link_reference(self.table, self.file, reference));
        let mut targets = Vec::new();
        for link in &linked.links {
            if let End::Def(def) = link.to
                && let Some(info) = &self.table.def(def).info
            {
                targets.push(CallTarget {
                    name: info.qualified_name.to_string(),
                    file: self.table.path(def.file).into(),
                    line: info.lines.name,
                    confidence: link.confidence,
                    is_indirect: link.label == EdgeLabel::INDIRECT_CALL,
                });
            }
        }

        let mut inference = Inference::new(self.table, self.file);
        let called = inference.callee(self.file, *callee, arguments);
        let mut steps = vec![(self.spell(*callee, 0), self.describe(&called))];
        let mut outer = *callee;
        while let Some((inner, usage)) = self.operand(outer)
            && steps.len() < MAX_SPELLED_DEPTH
        {
            let denoted = inference.evaluate(self.file, inner, usage);
            let held = inference.type_of(denoted.clone());
            let meaning = match denoted.best().map(|def| self.table.def(def).kind) {
                Some(DefKind::Variable | DefKind::Property) => {
                    format!(
                        "{}, which holds {}",
                        self.describe(&denoted),
                        self.describe(&held)
                    )
                }
                _ => self.describe(&denoted),
            };
            steps.push((self.spell(inner, 0), meaning));
            outer = inner;
        }
        steps.reverse();

        let resolution = if !linked.unresolved.is_empty() {
            Resolution::Unresolved
        } else if !targets.is_empty() {
            Resolution::Resolved
        } else if called.is_known() {
            Resolution::Outside
        } else {
            Resolution::Unknown
        };
        Some(ExplainedCall {
            callee: self.spell(*callee, 0),
            steps,
            resolution,
            targets,
            limits: reached.iter().map(ToString::to_string).collect(),
        })
    }

    /// The expression that `expr` is worked out from, and how it is used there.
    fn operand(&self, expr: ExprId) -> Option<(ExprId, Usage)> {
        match *self.table.expr(self.file, expr) {
            Expr::Member { object, .. } | Expr::Part { of: object, .. } => {
                Some((object, Usage::Value))
            }
            Expr::Path { object, .. } if *self.table.expr(self.file, object) != Expr::Root => {
                Some((object, Usage::Type))
            }
            Expr::Specialized { function, .. } => self.operand(function),
            Expr::Call { callee, .. } => Some((callee, Usage::Call)),
            _ => None,
        }
    }

    /// An expression as text. What source has no way to write is in angle brackets.
    fn spell(&self, expr: ExprId, depth: usize) -> String {
        if depth == MAX_SPELLED_DEPTH {
            return "…".into();
        }
        let inner = |expr| self.spell(expr, depth + 1);
        match *self.table.expr(self.file, expr) {
            Expr::Name { name, .. } | Expr::Passed { name, .. } | Expr::Builtin { name, .. } => {
                self.names.of(name).into()
            }
            Expr::Member { object, name } => format!("{}.{}", inner(object), self.names.of(name)),
            Expr::Path { object, name } => match self.table.expr(self.file, object) {
                Expr::Root => self.names.of(name).into(),
                _ => format!("{}::{}", inner(object), self.names.of(name)),
            },
            Expr::Def(id) => self.name_of(DefRef::file(self.file).sibling(id)).into(),
            Expr::Module(ref name) | Expr::Mention(ref name) => format!("<module {name}>"),
            Expr::Call { callee, .. } => format!("{}()", inner(callee)),
            Expr::Instance(ty) | Expr::Generic { base: ty, .. } => format!("<a {}>", inner(ty)),
            Expr::Part { of, part } => match part {
                Part::Item | Part::Key => format!("<an item of {}>", inner(of)),
                Part::Stored => format!("{}[…]", inner(of)),
                Part::Nth(position) => format!("{}.{position}", inner(of)),
                Part::Unwrapped | Part::Tested => inner(of),
            },
            Expr::Either(first, second) => format!("<{} or {}>", inner(first), inner(second)),
            Expr::Else(first, _) | Expr::MethodOrFunction { method: first, .. } => inner(first),
            Expr::Specialized { function, .. } => inner(function),
            Expr::Receiver(_) => "this".into(),
            Expr::Narrowed { of, .. }
            | Expr::Keyword { value: of, .. }
            | Expr::ByReference(of)
            | Expr::Constant(of) => inner(of),
            Expr::ClassOf(of) => format!("<the class of {}>", inner(of)),
            Expr::Super(_) | Expr::Outer(_) => "super".into(),
            Expr::Argument { .. } | Expr::Parameter { .. } => "<a lambda's parameter>".into(),
            _ => "<an untyped value>".into(),
        }
    }

    fn describe(&self, value: &Value) -> String {
        match value {
            Value::Unknown | Value::Callback(_) => "something unknown".into(),
            Value::Named(named) => match named.all().len() {
                1 => self.locate(named.best()),
                count => format!(
                    "{} and {} more of that name",
                    self.locate(named.best()),
                    count - 1
                ),
            },
            Value::Namespace(_) => "a namespace of the project".into(),
            Value::External { origin, .. } => match origin {
                Origin::Dependency => "from a dependency or the standard library".into(),
                Origin::Missing => {
                    "from an import that is neither in the project nor declared".into()
                }
                Origin::Global => "defined in no scope, so a builtin or a global".into(),
            },
            Value::Class(instance) => format!("the type {}", self.type_name(instance, 0)),
            Value::Super(instance) => format!("the supertypes of {}", self.type_name(instance, 0)),
            Value::Instance { def, .. } => {
                format!(
                    "an instance of {} ({})",
                    self.type_name(value, 0),
                    self.place(*def)
                )
            }
            Value::Builtin { .. } => format!("a library's {}", self.type_name(value, 0)),
            Value::Method { .. } => "no member in the project fits, so a library's".into(),
            Value::Union(alternatives) => {
                let each: Vec<_> = alternatives.iter().map(|one| self.describe(one)).collect();
                each.join(", or ")
            }
        }
    }

    fn type_name(&self, instance: &Value, depth: usize) -> String {
        let name = match *instance {
            Value::Instance { def, .. } => self.name_of(def),
            Value::Builtin { name, .. } if name != Symbol::ANONYMOUS => self.names.of(name),
            Value::Builtin { .. } => "value",
            _ => "?",
        };
        if instance.arguments().is_empty() || depth == MAX_TYPE_DEPTH {
            return name.into();
        }
        let arguments = instance.arguments().iter();
        let arguments: Vec<_> = arguments
            .map(|one| self.type_name(one, depth + 1))
            .collect();
        format!("{name}<{}>", arguments.join(", "))
    }

    fn name_of(&self, this: DefRef) -> &str {
        let def = self.table.def(this);
        match &def.info {
            Some(info) => &info.qualified_name,
            None if def.name == Symbol::ANONYMOUS => "<anonymous>",
            None => self.names.of(def.name),
        }
    }

    fn locate(&self, def: DefRef) -> String {
        match &self.table.def(def).info {
            _ if def.id == DefId::FILE => format!("the file {}", self.table.path(def.file)),
            Some(info) => format!(
                "the {} {} ({})",
                info.kind,
                info.qualified_name,
                self.place(def)
            ),
            None => format!("{} ({})", self.name_of(def), self.place(def)),
        }
    }

    fn place(&self, def: DefRef) -> String {
        let path = self.table.path(def.file);
        match &self.table.def(def).info {
            Some(info) => format!("{path}:{}", info.lines.name),
            None => path.into(),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} has ", self.file, self.line)?;
        match self.calls.len() {
            0 => write!(
                f,
                "no call. A call is on the line where its callee's name is."
            )?,
            1 => write!(f, "1 call.")?,
            count => write!(f, "{count} calls.")?,
        }
        if let Some(problem) = &self.problem {
            write!(f, "\nThe file was not read whole: {problem}.")?;
        }
        for call in &self.calls {
            write!(f, "\n\n{call}")?;
        }
        Ok(())
    }
}

impl fmt::Display for ExplainedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let resolution = match self.resolution {
            Resolution::Resolved => "is resolved",
            Resolution::Unresolved => "is unresolved, and counted on each definition of its name",
            Resolution::Unknown => "is unknown, and nothing in the project has its name",
            Resolution::Outside => "leads to no node of the project",
        };
        write!(f, "{}() {resolution}:", self.callee)?;
        for (expression, meaning) in &self.steps {
            write!(f, "\n  {expression}: {meaning}")?;
        }
        for limit in &self.limits {
            write!(f, "\n  limit reached: {limit}")?;
        }
        for target in &self.targets {
            let relation = if target.is_indirect {
                "indirect_call"
            } else {
                "calls"
            };
            write!(
                f,
                "\n  --{relation}--> {} {}:{} ({})",
                target.name, target.file, target.line, target.confidence
            )?;
        }
        Ok(())
    }
}
