//! Follows a way through members that is written in no language, such as `order.lines[0].total` in a template.

use super::Inference;
use super::value::Value;
use crate::index::facts::{DefKind, DefRef, Part, Step};
use crate::index::link::lookup::Usage;

impl Inference<'_> {
    /// The member that `steps` end in. They start at an instance of a class, or at what a variable holds, and follow
    /// the rules of its language.
    pub fn member_at(&mut self, start: DefRef, steps: &[Step]) -> Option<DefRef> {
        let file = start.file;
        let mut value = match self.def(start).kind {
            DefKind::Type => self.own_instance(start),
            _ => Value::named(start),
        };
        for &step in steps {
            let held = self.type_of(value);
            value = match step {
                Step::Member(name) => {
                    let object = self.part(file, &held, Part::Unwrapped);
                    self.project_member(file, &object, name, Usage::Value)
                        .or_else(|| self.project_member(file, &object, name, Usage::Call))?
                }
                Step::Call if self.as_function(file, &held).is_some() => {
                    self.result(file, held, &[])
                }
                Step::Call => held,
                Step::Item => self.part(file, &held, Part::Item),
            };
        }
        value.best()
    }
}
