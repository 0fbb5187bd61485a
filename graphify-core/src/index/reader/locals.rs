//! Local variables: what each holds at the point that the reader has reached.

use rustc_hash::FxHashMap;

use super::{Context, Reader};
use crate::index::facts::ExprId;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

#[derive(Default)]
pub struct Locals {
    /// In order of declaration, innermost last.
    stack: Vec<Local>,
    innermost: FxHashMap<Symbol, usize>,
    /// Numbers the stretch of straight-line code being read.
    branch: u32,
    branches: u32,
    /// Each variable that an open branch has assigned, with its value and its branch before that.
    overwritten: Vec<(usize, ExprId, u32)>,
}

struct Local {
    name: Symbol,
    /// `None` where a nested definition or an import hides an outer variable.
    value: Option<ExprId>,
    /// A declared type outlives assignments.
    declared: Option<ExprId>,
    branch: u32,
    hides: Option<usize>,
}

impl Locals {
    pub fn get(&self, name: Symbol) -> Option<ExprId> {
        self.stack[*self.innermost.get(&name)?].value
    }

    /// Lets a definition of this name win over an outer variable.
    pub fn unbind(&mut self, name: Symbol) {
        if self.innermost.contains_key(&name) {
            self.push(name, None, false);
        }
    }

    pub fn push(&mut self, name: Symbol, value: Option<ExprId>, is_typed: bool) {
        let hides = self.innermost.insert(name, self.stack.len());
        self.stack.push(Local {
            name,
            value,
            declared: if is_typed { value } else { None },
            branch: self.branch,
            hides,
        });
    }

    /// Changes what a variable holds until the current branch ends.
    pub fn set(&mut self, name: Symbol, value: ExprId) {
        if let Some(&index) = self.innermost.get(&name) {
            self.set_at(index, value);
        }
    }

    fn set_at(&mut self, index: usize, value: ExprId) {
        let local = &mut self.stack[index];
        let Some(old) = local.value else { return };
        if local.branch != self.branch {
            self.overwritten.push((index, old, local.branch));
        }
        local.value = Some(value);
        local.branch = self.branch;
    }

    fn truncate(&mut self, length: usize) {
        for local in self.stack.drain(length..).rev() {
            match local.hides {
                Some(hidden) => self.innermost.insert(local.name, hidden),
                None => self.innermost.remove(&local.name),
            };
        }
    }
}

impl Reader<'_> {
    /// Declares a local variable. Its type wins over its value; either may be unknown.
    pub fn local(&mut self, name: &str, ty: ExprId, value: ExprId) {
        let is_typed = ty != ExprId::UNKNOWN;
        self.locals.push(
            Symbol::of(name),
            Some(if is_typed { ty } else { value }),
            is_typed,
        );
    }

    /// What the local variable `name` holds.
    pub fn lookup_local(&self, name: &str) -> ExprId {
        self.locals.get(Symbol::of(name)).unwrap_or(ExprId::UNKNOWN)
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.locals.get(Symbol::of(name)).is_some()
    }

    /// Gives a local variable a new value, and says whether there was one of that name.
    pub fn assign(&mut self, name: &str, value: ExprId) -> bool {
        let Some(&index) = self.locals.innermost.get(&Symbol::of(name)) else {
            return false;
        };
        let Local {
            value: Some(_),
            declared,
            ..
        } = self.locals.stack[index]
        else {
            return false;
        };
        self.locals.set_at(index, declared.unwrap_or(value));
        true
    }

    /// Records that a test has shown the variable `subject` may be a `ty`.
    pub fn narrow(&mut self, subject: Node<'_>, ty: ExprId) {
        if let Some(old) = self.locals.get(Symbol::of(subject.text())) {
            let value = self.either(old, ty);
            self.local(subject.text(), ExprId::UNKNOWN, value);
        }
    }

    /// Records that the variable `subject`, be it local or not, is a `ty` in the rest of the block.
    pub fn smart_cast(&mut self, subject: Node<'_>, ty: ExprId) {
        if subject.kind() != "identifier" {
            return;
        }
        let old = match self.locals.get(Symbol::of(subject.text())) {
            Some(old) => old,
            None => self.lookup(subject.text()),
        };
        let value = self.either(ty, old);
        self.local(subject.text(), ExprId::UNKNOWN, value);
    }

    /// Reads code that may not run, but whose variables outlive it.
    pub fn branch<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.branch_keeping(usize::MAX, read)
    }

    /// Reads a branch, after which only the first `length` variables are left.
    fn branch_keeping<T>(&mut self, length: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        self.locals.branches += 1;
        let outer = std::mem::replace(&mut self.locals.branch, self.locals.branches);
        let start = self.locals.overwritten.len();
        let result = read(self);
        self.locals.truncate(length.min(self.locals.stack.len()));
        self.locals.branch = outer;
        for (index, old, branch) in self.locals.overwritten.split_off(start) {
            let Some(local) = self.locals.stack.get_mut(index) else {
                continue;
            };
            let new = local.value.replace(old).unwrap_or(old);
            local.branch = branch;
            let merged = self.either(new, old);
            self.locals.set_at(index, merged);
        }
        result
    }

    /// Reads code whose variables end with it.
    pub fn block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(
            Context {
                is_local: true,
                ..self.context
            },
            read,
        )
    }

    pub(super) fn scoped<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.locals.stack.len();
        self.at(context, |reader| reader.branch_keeping(length, read))
    }
}
