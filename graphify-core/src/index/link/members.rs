//! Finds a member of a value by its type, its supertypes and their extensions.

use std::rc::Rc;

use super::Resolver;
use super::table::{MAX_OVERLOADS, MAX_RIVALS, nearest, own_space};
use super::value::{DefRef, Named, Value, Want};
use crate::index::facts::{Form, Reach};
use crate::index::language::Effect;
use crate::index::symbol::Symbol;

/// How many of a type's supertypes, near and far, are searched.
const MAX_LINEAGE: usize = 256;

impl Resolver<'_> {
    /// `object.name` in `file`: the project's member if there is one, else what is known of a library's.
    pub fn member(&mut self, file: u32, object: &Value, name: Symbol, want: Want) -> Value {
        let alternatives = object.alternatives();
        let own = alternatives
            .iter()
            .find_map(|object| self.own_member(file, object, name, want));
        own.or_else(|| {
            alternatives
                .iter()
                .find_map(|object| self.outside_member(file, object, name))
        })
        .unwrap_or_default()
    }

    pub fn own_member(
        &mut self,
        file: u32,
        object: &Value,
        name: Symbol,
        want: Want,
    ) -> Option<Value> {
        match object {
            Value::Namespace(space) => self.in_space(*space, name, want),
            Value::Named(named) if self.def(named.defs[0]).form == Form::Module => {
                let module = named.defs[0];
                self.in_module(module, name, want, Reach::Inside)
                    .or_else(|| {
                        if name == Symbol::DEFAULT_EXPORT {
                            return Some(object.clone());
                        }
                        let exported = self.default_export(module)?;
                        let exported = self.settle(exported);
                        self.deeper(|resolver| resolver.member(file, &exported, name, want))
                            .known()
                    })
            }
            Value::Named(named) if self.table.has_members(named.defs[0]) => {
                self.in_instance(file, &Value::instance(named.defs[0]), name, want, false)
            }
            Value::Class(instance) => self.in_instance(file, instance, name, want, false),
            Value::Super(instance) => {
                let lineage = self.lineage_of(instance);
                self.in_lineage(file, lineage.get(1..)?, name, want, false)
            }
            Value::Foreign { name: ty, .. } => {
                let instance = self.table.library(file).instance(*ty, &[]);
                self.in_instance(file, &instance, name, want, false)
            }
            Value::Instance { .. } | Value::Builtin { .. } => {
                let own = self.in_instance(file, object, name, want, true);
                let own = own.or_else(|| {
                    let forwarded = self
                        .by_protocol(file, object, &self.table.library(file).forwards)?
                        .1;
                    let is_new = !forwarded.is_like(object);
                    self.deeper(|resolver| {
                        is_new
                            .then(|| resolver.member(file, &forwarded, name, want))?
                            .known()
                    })
                });
                own.or_else(|| {
                    (want == Want::Call).then(|| self.in_blankets(file, object, name))?
                })
            }
            _ => None,
        }
    }

    fn outside_member(&mut self, file: u32, object: &Value, name: Symbol) -> Option<Value> {
        let instance = match object {
            Value::Foreign { name: owner, .. } => {
                return Some(Value::Foreign {
                    name,
                    owner: *owner,
                });
            }
            Value::Namespace(space) => {
                return Some(Value::Foreign {
                    name,
                    owner: *space,
                });
            }
            // A module can export in ways that no reader follows.
            Value::Named(named) if self.def(named.defs[0]).form == Form::Module => {
                return self.in_module(named.defs[0], name, Want::Any, Reach::Outside);
            }
            Value::Class(instance) | Value::Super(instance) => instance,
            Value::Instance { .. } | Value::Builtin { .. } => object,
            _ => return None,
        };
        // Where all members are declared, one that is not found is a library's. Elsewhere a subclass may have it.
        let effect = self.table.library(file).method(name);
        let is_outside = effect.is_some_and(|effect| {
            self.table.rules(file).separate_members || effect == Effect::Lend
        }) || self
            .lineage_of(instance)
            .iter()
            .any(|ancestor| matches!(ancestor, Value::Builtin { .. }));
        is_outside.then(|| Value::Method {
            receiver: Rc::new(instance.clone()),
            name,
        })
    }

    pub fn in_instance(
        &mut self,
        file: u32,
        instance: &Value,
        name: Symbol,
        want: Want,
        is_inferred: bool,
    ) -> Option<Value> {
        let lineage = self.lineage_of(instance);
        self.in_lineage(file, &lineage, name, want, is_inferred)
    }

    fn in_lineage(
        &mut self,
        file: u32,
        lineage: &[Value],
        name: Symbol,
        want: Want,
        is_inferred: bool,
    ) -> Option<Value> {
        let (table, rules) = (self.table, self.table.rules(file));
        let admits = |def: &DefRef| match table.def(*def).form {
            Form::TypeParam => false,
            // A property is often named after its type.
            Form::Property => !(rules.overloads && matches!(want, Want::Type | Want::Call)),
            Form::Variable => !(rules.separate_members && want == Want::Call),
            Form::Function => !(rules.separate_members && matches!(want, Want::Value | Want::Type)),
            _ => true,
        };
        let mut all: Option<Named> = None;
        // A field that is only ever given unknown values may be declared further up.
        let mut untyped_field = None;
        for ancestor in lineage {
            let (own, shared) = match *ancestor {
                Value::Instance { def, .. } => (Some(own_space(def)), table.space(def)),
                Value::Builtin { name, .. } => (None, table.builtin_space(file, name)),
                _ => continue,
            };
            let private = own
                .filter(|&own| own != shared)
                .map_or(&[][..], |own| table.members_near(own, name, self.file));
            let defs = table
                .members_near(shared, name, self.file)
                .iter()
                .chain(private)
                .copied()
                .filter(admits);
            let is_foreign = rules.traits && own.is_none() && is_inferred;
            if is_foreign && !defs.clone().any(|def| self.is_offered(file, def)) {
                continue;
            }
            let mut found = match self.choose(defs, want) {
                Some(Value::Named(found)) => Rc::unwrap_or_clone(found),
                Some(aliased) if all.is_none() => return Some(aliased),
                _ => continue,
            };
            found.is_inferred = is_inferred;
            found.bindings = self.bindings_for(ancestor, &found.defs);
            let first = self.def(found.defs[0]);
            if first.form == Form::Variable
                && first.card.is_none()
                && !self.held_by(found.defs[0]).is_known()
            {
                untyped_field.get_or_insert(found);
                continue;
            }
            let is_overloaded = rules.overloads
                && !rules.traits
                && first.form == Form::Function
                && name != Symbol::CONSTRUCTOR;
            match &mut all {
                None => all = Some(found),
                Some(all) if is_overloaded => {
                    all.defs.extend(found.defs);
                    all.bindings.extend(found.bindings);
                }
                Some(_) => {}
            }
            if !is_overloaded {
                break;
            }
        }
        all.or(untyped_field)
            .map(|named| Value::Named(Rc::new(named)))
    }

    /// An instance as each of its types, most derived first.
    pub fn lineage_of(&mut self, instance: &Value) -> Rc<[Value]> {
        let Value::Instance { def, arguments } = instance else {
            return instance.alternatives().into();
        };
        let lineage = self.lineage(*def);
        if arguments.is_empty() {
            return lineage;
        }
        let bindings = self.bind(*def, arguments);
        lineage
            .iter()
            .map(|ancestor| self.substitute(ancestor, &bindings))
            .collect()
    }

    fn lineage(&mut self, this: DefRef) -> Rc<[Value]> {
        if let Some(known) = self.lineages.get(&this) {
            return known.clone();
        }
        let parameters = self
            .table
            .type_parameters(this)
            .iter()
            .copied()
            .map(Value::instance);
        let itself = Value::Instance {
            def: this,
            arguments: parameters.collect(),
        };
        self.lineages.insert(this, Rc::from([itself.clone()]));

        let mut lineage = vec![itself.clone()];
        let bases = self.deeper(|resolver| resolver.supertypes(this, &itself));
        for base in &bases {
            let is_first = lineage.len() == 1;
            for ancestor in self.deeper(|resolver| resolver.lineage_of(base)).iter() {
                if ancestor.is_known() && !ancestor.is_like(&itself) && lineage.len() < MAX_LINEAGE
                {
                    // In a diamond the common ancestor comes last, as in Python's resolution order.
                    if !is_first {
                        lineage.retain(|earlier| !earlier.is_like(ancestor));
                    }
                    lineage.push(ancestor.clone());
                }
            }
        }
        if self.table.rules(this.file).structural_interfaces {
            // Of embedded types, the shallower wins.
            lineage[1..].sort_by_key(|ancestor| !bases.iter().any(|base| base.is_like(ancestor)));
        }
        let lineage: Rc<[Value]> = lineage.into();
        self.lineages.insert(this, lineage.clone());
        lineage
    }

    fn supertypes(&mut self, this: DefRef, itself: &Value) -> Vec<Value> {
        let mut bases = match self.def(this).form {
            Form::Variable => vec![self.held_by(this)],
            Form::Variant => vec![Value::instance(self.table.parent(this))],
            Form::Type | Form::TypeParam => self.declared_bases(this),
            _ => Vec::new(),
        };
        // Reopenings tend to repeat one supertype, where each extension brings its own.
        let most = if self.table.rules(this.file).open_types {
            MAX_RIVALS
        } else {
            MAX_OVERLOADS
        };
        for &part in nearest(self.table.parts(self.table.space(this)), this.file, most) {
            if part != this {
                let bindings = self.bindings_of_extension(part, itself);
                bases.extend(
                    self.declared_bases(part)
                        .iter()
                        .map(|base| self.substitute(base, &bindings)),
                );
            }
        }
        bases
            .iter()
            .flat_map(Value::alternatives)
            .cloned()
            .collect()
    }

    /// What `all` may be once a test has shown that it is a `ty`, or that it is not.
    pub fn narrowed(&mut self, all: Value, ty: Value, is_one: bool) -> Value {
        let is_left = |one: &&Value| {
            let lineage = self.lineage_of(one);
            is_one
                == lineage
                    .iter()
                    .any(|ancestor| ty.alternatives().iter().any(|ty| ancestor.is_like(ty)))
        };
        let left = Value::union(all.alternatives().iter().filter(is_left).cloned());
        if is_one {
            left.known().or(ty.known()).unwrap_or(all)
        } else {
            left
        }
    }

    pub fn declared_bases(&mut self, owner: DefRef) -> Vec<Value> {
        self.def(owner)
            .operands
            .iter()
            .map(|&base| self.value(owner.file, base))
            .collect()
    }

    /// Calls the first of `methods` that `instance` has. Returns its position and its result.
    pub fn by_protocol(
        &mut self,
        file: u32,
        instance: &Value,
        methods: &[Symbol],
    ) -> Option<(usize, Value)> {
        methods.iter().enumerate().find_map(|(position, &name)| {
            let method = self.in_instance(file, instance, name, Want::Call, true)?;
            Some((position, self.result(file, method, &[])))
        })
    }
}
