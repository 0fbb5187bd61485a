//! Finds a member of a value by its type, its supertypes and their extensions.

use std::rc::Rc;

use super::Resolver;
use super::table::{MAX_CANDIDATES, MAX_OVERLOADS, nearest, own_space};
use super::value::{DefRef, Named, Usage, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, Visibility};
use crate::index::rules::{Effect, MemberNames, Overloading, Subtyping, TypeBodies};
use crate::index::symbol::Symbol;

/// How many of a type's supertypes, near and far, are searched.
const MAX_LINEAGE: usize = 256;

impl Resolver<'_> {
    /// `object.name` in `file`: the project's member if there is one, else what is known of a library's.
    pub fn member(&mut self, file: FileId, object: &Value, name: Symbol, usage: Usage) -> Value {
        let alternatives = object.alternatives();
        let own = alternatives
            .iter()
            .find_map(|object| self.own_member(file, object, name, usage));
        own.or_else(|| {
            alternatives
                .iter()
                .find_map(|object| self.outside_member(file, object, name))
        })
        .unwrap_or_default()
    }

    pub fn own_member(
        &mut self,
        file: FileId,
        object: &Value,
        name: Symbol,
        usage: Usage,
    ) -> Option<Value> {
        match object {
            Value::Namespace(space) => self.in_space(*space, name, usage),
            Value::Named(named) if self.def(named.defs[0]).kind == DefKind::Module => {
                let module = named.defs[0];
                self.in_module(module, name, usage, Visibility::Internal)
                    .or_else(|| {
                        if name == Symbol::DEFAULT_EXPORT {
                            return Some(object.clone());
                        }
                        let exported = self.default_export(module)?;
                        let exported = self.type_of(exported);
                        self.deeper(|resolver| resolver.member(file, &exported, name, usage))
                            .known()
                    })
            }
            Value::Named(named) if self.table.has_members(named.defs[0]) => {
                self.in_instance(file, &Value::instance(named.defs[0]), name, usage, false)
            }
            Value::Class(instance) => self.in_instance(file, instance, name, usage, false),
            Value::Super(instance) => {
                let lineage = self.lineage_of(instance);
                self.in_lineage(file, lineage.get(1..)?, name, usage, false)
            }
            Value::External { name: ty, .. } => {
                let instance = self.table.library(file).instance(*ty, &[]);
                self.in_instance(file, &instance, name, usage, false)
            }
            Value::Instance { .. } | Value::Builtin { .. } => {
                let own = self.in_instance(file, object, name, usage, true);
                let own = own.or_else(|| {
                    let forwarded = self
                        .by_protocol(file, object, &self.table.library(file).forwards)?
                        .1;
                    let is_new = !forwarded.is_like(object);
                    self.deeper(|resolver| {
                        is_new
                            .then(|| resolver.member(file, &forwarded, name, usage))?
                            .known()
                    })
                });
                own.or_else(|| {
                    (usage == Usage::Call).then(|| self.in_blankets(file, object, name))?
                })
            }
            _ => None,
        }
    }

    fn outside_member(&mut self, file: FileId, object: &Value, name: Symbol) -> Option<Value> {
        let instance = match object {
            Value::External { name: owner, .. } => {
                return Some(Value::External {
                    name,
                    owner: *owner,
                });
            }
            Value::Namespace(space) => {
                return Some(Value::External {
                    name,
                    owner: *space,
                });
            }
            // A module can export in ways that no reader follows.
            Value::Named(named) if self.def(named.defs[0]).kind == DefKind::Module => {
                return self.in_module(named.defs[0], name, Usage::Any, Visibility::ExportOnly);
            }
            Value::Class(instance) | Value::Super(instance) => instance,
            Value::Instance { .. } | Value::Builtin { .. } => object,
            _ => return None,
        };
        // Where all members are declared, one that is not found is a library's. Elsewhere a subclass may have it.
        let effect = self.table.library(file).method(name);
        let is_outside = effect.is_some_and(|effect| {
            self.table.rules(file).member_names == MemberNames::Separate || effect == Effect::Lend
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
        file: FileId,
        instance: &Value,
        name: Symbol,
        usage: Usage,
        is_inferred: bool,
    ) -> Option<Value> {
        let lineage = self.lineage_of(instance);
        self.in_lineage(file, &lineage, name, usage, is_inferred)
    }

    fn in_lineage(
        &mut self,
        file: FileId,
        lineage: &[Value],
        name: Symbol,
        usage: Usage,
        is_inferred: bool,
    ) -> Option<Value> {
        let table = self.table;
        let rules = self.table.rules(file);
        let admits = |def: &DefRef| match table.def(*def).kind {
            DefKind::TypeParam => false,
            // A property is often named after its type.
            DefKind::Property => {
                !(rules.overloading != Overloading::None
                    && matches!(usage, Usage::Type | Usage::Call))
            }
            DefKind::Variable => {
                !(rules.member_names == MemberNames::Separate && usage == Usage::Call)
            }
            DefKind::Function => {
                !(rules.member_names == MemberNames::Separate
                    && matches!(usage, Usage::Value | Usage::Type))
            }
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
            let is_foreign = rules.subtyping == Subtyping::Traits && own.is_none() && is_inferred;
            if is_foreign && !defs.clone().any(|def| self.is_offered(file, def)) {
                continue;
            }
            let mut found = match self.choose(defs, usage) {
                Some(Value::Named(found)) => Rc::unwrap_or_clone(found),
                Some(aliased) if all.is_none() => return Some(aliased),
                _ => continue,
            };
            found.is_inferred = is_inferred;
            found.bindings = self.bindings_for(ancestor, &found.defs);
            let first = self.def(found.defs[0]);
            if first.kind == DefKind::Variable
                && first.info.is_none()
                && !self.type_of_def(found.defs[0]).is_known()
            {
                untyped_field.get_or_insert(found);
                continue;
            }
            let is_overloaded = rules.overloading != Overloading::None
                && rules.subtyping != Subtyping::Traits
                && first.kind == DefKind::Function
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
        if self.table.rules(this.file).subtyping == Subtyping::Structural {
            // Of embedded types, the shallower wins.
            lineage[1..].sort_by_key(|ancestor| !bases.iter().any(|base| base.is_like(ancestor)));
        }
        let lineage: Rc<[Value]> = lineage.into();
        self.lineages.insert(this, lineage.clone());
        lineage
    }

    fn supertypes(&mut self, this: DefRef, itself: &Value) -> Vec<Value> {
        let mut bases = match self.def(this).kind {
            DefKind::Variable => vec![self.type_of_def(this)],
            DefKind::Variant => vec![Value::instance(self.table.parent(this))],
            DefKind::Type | DefKind::TypeParam => self.declared_bases(this),
            _ => Vec::new(),
        };
        // Reopenings tend to repeat one supertype, where each extension brings its own.
        let most = if self.table.rules(this.file).type_bodies == TypeBodies::Open {
            MAX_CANDIDATES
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
        file: FileId,
        instance: &Value,
        methods: &[Symbol],
    ) -> Option<(usize, Value)> {
        methods.iter().enumerate().find_map(|(position, &name)| {
            let method = self.in_instance(file, instance, name, Usage::Call, true)?;
            Some((position, self.result(file, method, &[])))
        })
    }
}
