//! A type's supertypes, near and far, in the order in which members are looked for.

use std::rc::Rc;

use super::Inference;
use super::generics::substitute;
use super::value::Value;
use crate::index::facts::{DefKind, DefRef};
use crate::index::link::limits::Limit;
use crate::index::link::table::nearest;
use crate::index::rules::{Subtyping, TypeBodies, Typing};

impl Inference<'_> {
    /// An instance as each of its types, its own first.
    pub fn ancestors_of(&mut self, instance: &Value) -> Rc<[Value]> {
        let Value::Instance { def, arguments } = instance else {
            return instance.alternatives().into();
        };
        let ancestors = self.linearize(*def);
        if arguments.is_empty() {
            return ancestors;
        }
        let bindings = self.bind(*def, arguments);
        ancestors
            .iter()
            .map(|ancestor| substitute(ancestor, &bindings))
            .collect()
    }

    pub(super) fn is_subtype(&mut self, instance: &Value, supertype: &Value) -> bool {
        let ancestors = self.ancestors_of(instance);
        ancestors.iter().any(|ancestor| ancestor.is_like(supertype))
    }

    /// The supertypes or bounds that are written at a definition.
    pub fn declared_bases(&mut self, owner: DefRef) -> Vec<Value> {
        let bases = self.def(owner).operands.iter();
        bases.map(|&base| self.value(owner.file, base)).collect()
    }

    /// The ancestors of a type, in terms of its own type parameters.
    fn linearize(&mut self, this: DefRef) -> Rc<[Value]> {
        if let Some(known) = self.ancestors.get(&this) {
            return known.clone();
        }
        let parameters = self.table.type_parameters(this).iter().copied();
        let itself = Value::Instance {
            def: this,
            arguments: parameters.map(Value::instance).collect(),
        };
        // A type that inherits from itself finds this entry, and ends there.
        self.ancestors.insert(this, Rc::from([itself.clone()]));

        let mut ancestors = vec![itself.clone()];
        let bases = self.deeper(|inference| inference.direct_supertypes(this, &itself));
        for base in &bases {
            let is_first = ancestors.len() == 1;
            for ancestor in self.deeper(|inference| inference.ancestors_of(base)).iter() {
                if !ancestor.is_known()
                    || ancestor.is_like(&itself)
                    || !Limit::Ancestors.allows(ancestors.len() + 1)
                {
                    continue;
                }
                // In a diamond the common ancestor comes last, as in Python's resolution order.
                if !is_first {
                    ancestors.retain(|earlier| !earlier.is_like(ancestor));
                }
                ancestors.push(ancestor.clone());
            }
        }
        if self.table.rules(this.file).subtyping == Subtyping::Structural {
            // Of embedded types, the shallower wins.
            ancestors[1..].sort_by_key(|ancestor| !bases.iter().any(|base| base.is_like(ancestor)));
        }
        let ancestors: Rc<[Value]> = ancestors.into();
        self.ancestors.insert(this, ancestors.clone());
        ancestors
    }

    /// The later interfaces of a type's name in its scope, or all of them for a class.
    fn merged_interfaces(&self, this: DefRef, itself: &Value) -> Vec<Value> {
        let own = self.def(this);
        let namesakes = self.table.nested(self.table.parent(this), own.name).iter();
        let is_merged = |&&other: &&DefRef| {
            let def = self.def(other);
            def.kind == DefKind::Type && def.is_abstract && (other > this || !own.is_abstract)
        };
        let instance = |&def: &DefRef| Value::Instance {
            def,
            arguments: itself.arguments().into(),
        };
        match own.kind {
            DefKind::Type => namesakes.filter(is_merged).map(instance).collect(),
            _ => Vec::new(),
        }
    }

    fn direct_supertypes(&mut self, this: DefRef, itself: &Value) -> Vec<Value> {
        let table = self.table;
        let mut bases = match self.def(this).kind {
            DefKind::Variable => vec![self.type_of_def(this)],
            DefKind::Variant => vec![Value::instance(table.parent(this))],
            DefKind::Type | DefKind::TypeParam => self.declared_bases(this),
            _ => Vec::new(),
        };
        if table.rules(this.file).typing == Typing::Unions {
            bases.extend(self.merged_interfaces(this, itself));
        }
        // Partial bodies tend to repeat one supertype, where each extension brings its own.
        let limit = match table.rules(this.file).type_bodies {
            TypeBodies::Open => Limit::Candidates,
            TypeBodies::Closed => Limit::Overloads,
        };
        for &reopening in nearest(table.reopenings(table.space(this)), this.file, limit) {
            if reopening == this {
                continue;
            }
            let bindings = self.bindings_of_extension(reopening, itself);
            for base in self.declared_bases(reopening) {
                bases.push(substitute(&base, &bindings));
            }
        }
        let alternatives = bases.iter().flat_map(Value::alternatives);
        alternatives.cloned().collect()
    }
}
