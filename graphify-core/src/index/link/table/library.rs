//! What a language's rules say of its standard library, by name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::rules::{Effect, GenericBase, Meaning, Returns, Rules};
use crate::index::symbol::Symbol;

pub struct Library {
    pub rules: &'static Rules,
    types: FxHashMap<Symbol, Meaning>,
    methods: FxHashMap<Symbol, Effect>,
    functions: FxHashMap<Symbol, Effect>,
    everyday: FxHashSet<Symbol>,
    /// The types of numbers, narrowest first.
    numbers: Vec<Symbol>,
    base_members: FxHashMap<Symbol, Vec<(&'static GenericBase, Returns)>>,
    /// The project's methods by which an iterator yields its next item.
    pub advances: Vec<Symbol>,
    /// Those that give an iterator.
    pub iterates: Vec<Symbol>,
    /// Those by which a type is indexed.
    pub indexes: Vec<Symbol>,
    /// Those to whose result unknown members are forwarded.
    pub forwards: Vec<Symbol>,
}

impl Library {
    pub fn new(rules: &'static Rules) -> Self {
        let mut library = Self {
            rules,
            types: FxHashMap::default(),
            methods: FxHashMap::default(),
            functions: FxHashMap::default(),
            everyday: FxHashSet::default(),
            numbers: Vec::new(),
            base_members: FxHashMap::default(),
            advances: Vec::new(),
            iterates: Vec::new(),
            indexes: Vec::new(),
            forwards: Vec::new(),
        };
        for &(meaning, names) in rules.library {
            let names = names.split_whitespace().map(Symbol::of);
            if meaning == Meaning::Number {
                library.numbers.extend(names.clone());
            }
            match meaning {
                Meaning::Method(effect) => library.methods.extend(names.map(|name| (name, effect))),
                Meaning::Function(effect) => {
                    library.functions.extend(names.map(|name| (name, effect)));
                }
                Meaning::Advances => library.advances.extend(names),
                Meaning::Iterates => library.iterates.extend(names),
                Meaning::Indexes => library.indexes.extend(names),
                Meaning::Forwards => library.forwards.extend(names),
                Meaning::Everyday => library.everyday.extend(names),
                _ => library.types.extend(names.map(|name| (name, meaning))),
            }
        }
        for base in rules.generic_bases {
            for &(returns, names) in base.members {
                for name in names.split_whitespace().map(Symbol::of) {
                    let listed = library.base_members.entry(name).or_default();
                    listed.push((base, returns));
                }
            }
        }
        library
    }

    /// The generic bases that have a member of this name, and what it gives in each.
    pub fn base_members(&self, name: Symbol) -> &[(&'static GenericBase, Returns)] {
        self.base_members.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn type_meaning(&self, name: Symbol) -> Option<Meaning> {
        self.types.get(&name).copied()
    }

    /// A type's position among the numbers, if it is one.
    pub fn number_width(&self, name: Symbol) -> Option<usize> {
        self.numbers.iter().position(|&number| number == name)
    }

    pub fn method(&self, name: Symbol) -> Option<Effect> {
        self.methods.get(&name).copied()
    }

    pub fn function(&self, name: Symbol) -> Option<Effect> {
        self.functions.get(&name).copied()
    }

    /// Whether so many library types have a method of this name that the name alone says nothing.
    pub fn is_everyday(&self, name: Symbol) -> bool {
        self.everyday.contains(&name)
    }
}
