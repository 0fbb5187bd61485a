//! The step for one file: from expressions to definitions and strings.

use super::{Resolved, ResolvedClaim, ResolvedKey, RouterId};
use crate::graph::{EdgeLabel, FileId};
use crate::http::{HOLE, Methods};
use crate::index::facts::{
    Claim, DefId, DefKind, DefRef, Expr, ExprId, Facts, Key, Piece, Router, Stated, Step, Target,
    Text, WrittenClaim,
};
use crate::index::symbol::Symbol;

/// How many constants one string may be put together from.
const MAX_CONSTANTS: u32 = 16;

/// What the linker is asked.
pub trait Lookup<'a> {
    fn facts(&self, file: FileId) -> &'a Facts;
    /// The definition that an expression of `file` names.
    fn denoted(&mut self, file: FileId, expr: ExprId) -> Option<DefRef>;
    /// See [`Target::TypeOf`].
    fn type_of(&mut self, file: FileId, expr: ExprId) -> Option<DefRef>;
    /// See [`Target::Named`].
    fn named(&self, family: Symbol, owner: Option<Symbol>, name: Symbol) -> Option<DefRef>;
    /// See [`Target::Member`].
    fn member(&mut self, family: Symbol, class: Symbol, steps: &[Step]) -> Option<DefRef>;
    /// See [`Key::Supertypes`]. The nearest comes first.
    fn supertypes(&mut self, file: FileId, expr: ExprId) -> Vec<DefRef>;
    /// See [`Key::TypeArguments`].
    fn type_arguments(&mut self, file: FileId, expr: ExprId) -> Vec<DefRef>;
    /// The calls, in the file that is being linked, of methods whose own file has wrappers.
    fn wrapper_calls(&self) -> Vec<WrapperCall>;
}

/// A call of a method that may make a request on behalf of its receiver.
pub struct WrapperCall {
    pub from: DefId,
    pub line: u32,
    pub receiver: ExprId,
    pub callee: DefRef,
}

/// The claims of `file`, without those that name something outside the project.
pub fn resolve<'a>(file: FileId, lookup: &mut dyn Lookup<'a>) -> Resolved {
    let claims = &lookup.facts(file).claims;
    let mut resolving = Resolving {
        file,
        lookup,
        receiver: Vec::new(),
    };
    let stated = claims.stated.iter().filter_map(|stated| {
        Some(Stated {
            claim: resolving.claim(&stated.claim)?,
            line: stated.line,
            needs: stated.needs,
        })
    });
    let mut stated: Vec<_> = stated.collect();
    for call in resolving.lookup.wrapper_calls() {
        stated.extend(resolving.inherited_requests(&call));
    }
    Resolved {
        switches: claims.switches,
        stated,
    }
}

struct Resolving<'l, 'a> {
    file: FileId,
    lookup: &'l mut dyn Lookup<'a>,
    /// Where a [`Piece::Own`] is looked for: the variable that a method is called on, and then its types.
    receiver: Vec<DefRef>,
}

impl<'a> Resolving<'_, 'a> {
    fn claim(&mut self, claim: &WrittenClaim) -> Option<ResolvedClaim> {
        Some(match claim {
            Claim::Provides { space, key, def } => Claim::Provides {
                space: *space,
                key: self.key(key)?,
                def: self.node(def)?,
            },
            Claim::Uses {
                space,
                key,
                from,
                label,
            } => Claim::Uses {
                space: *space,
                key: self.key(key)?,
                from: *from,
                label: *label,
            },
            Claim::Means { space, key, other } => Claim::Means {
                space: *space,
                key: self.key(key)?,
                other: self.key(other)?,
            },
            Claim::Links { from, to, label } => {
                let to = self.node(to)?;
                let kind = self.lookup.facts(to.file).def(to.id).kind;
                Claim::Links {
                    from: self.node(from)?,
                    to,
                    label: match (*label, kind) {
                        (EdgeLabel::TEMPLATE_NAME, DefKind::Variable | DefKind::Variant) => {
                            EdgeLabel::TEMPLATE_VALUE
                        }
                        (label, _) => label,
                    },
                }
            }
            Claim::ForeignKey { from, to } => Claim::ForeignKey {
                from: from.clone(),
                to: to.clone(),
            },
            Claim::Table {
                def,
                name,
                evidence,
            } => Claim::Table {
                def: *def,
                name: self.whole_text(name)?,
                evidence: *evidence,
            },
            Claim::Route {
                def,
                methods,
                router,
                path,
                handlers,
                needs_handler,
                tokens,
            } => {
                let handlers: Vec<_> = handlers.iter().filter_map(|one| self.node(one)).collect();
                let path = self.text(self.file, path);
                let is_unknown = !path.is_empty() && path.chars().all(|c| c == HOLE);
                if is_unknown || *needs_handler && handlers.is_empty() {
                    return None;
                }
                Claim::Route {
                    def: *def,
                    methods: *methods,
                    router: self.router(router).unwrap_or_default(),
                    path,
                    handlers,
                    needs_handler: *needs_handler,
                    tokens: tokens.clone(),
                }
            }
            Claim::Prefix { router, prefix } => Claim::Prefix {
                router: self.router(router)?,
                prefix: self.text(self.file, prefix),
            },
            Claim::Mounts {
                child,
                parent,
                prefix,
                replaces,
            } => Claim::Mounts {
                child: self.router(child)?,
                parent: self.router(parent).unwrap_or_default(),
                prefix: self.text(self.file, prefix),
                replaces: *replaces,
            },
            Claim::Requests {
                from,
                methods,
                url,
                base,
                through,
                is_certain,
            } => {
                let wrapper = through.as_ref().and_then(|through| self.wrapper(through));
                if wrapper.is_none() && !is_certain {
                    return None;
                }
                let (usual_methods, wrapper_base, end) = wrapper.unwrap_or_default();
                Claim::Requests {
                    from: *from,
                    methods: match *methods {
                        Methods::ANY => usual_methods,
                        given => given,
                    },
                    url: self.text(self.file, url) + &end,
                    base: wrapper_base + &self.text(self.file, base),
                    through: None,
                    is_certain: true,
                }
            }
        })
    }

    fn target(&mut self, target: &Target) -> Option<DefRef> {
        let file = self.file;
        match *target {
            Target::Def(id) => Some(DefRef { file, id }),
            Target::Value(expr) => self.lookup.denoted(file, expr),
            Target::Callable(expr) => {
                let def = self.lookup.denoted(file, expr)?;
                let kind = self.lookup.facts(def.file).def(def.id).kind;
                matches!(kind, DefKind::Function | DefKind::Type).then_some(def)
            }
            Target::TypeOf(expr) => self.lookup.type_of(file, expr),
            Target::Named {
                family,
                owner,
                name,
            } => self.lookup.named(family, owner, name),
            Target::Member {
                family,
                class,
                ref steps,
            } => self.lookup.member(family, class, steps),
        }
    }

    /// A target that can be the end of an edge.
    fn node(&mut self, target: &Target) -> Option<DefRef> {
        let def = self.target(target)?;
        let is_shown = self.lookup.facts(def.file).def(def.id).info.is_some();
        (is_shown || matches!(target, Target::Def(_))).then_some(def)
    }

    fn key(&mut self, key: &Key) -> Option<ResolvedKey> {
        let text = match key {
            Key::Definition(target) => return self.target(target).map(ResolvedKey::Definition),
            Key::Supertypes(expr) => return several_of(self.lookup.supertypes(self.file, *expr)),
            Key::TypeArguments(expr) => {
                return several_of(self.lookup.type_arguments(self.file, *expr));
            }
            Key::IfInherited {
                receiver,
                method,
                key,
            } => {
                let class = self.lookup.type_of(self.file, *receiver)?;
                let method = self.lookup.denoted(self.file, *method);
                let owner = method.and_then(|method| self.outward(method).nth(1));
                return self.key(key).filter(|_| owner != Some(class));
            }
            Key::Several(keys) => {
                let known = keys.iter().filter_map(|key| self.key(key));
                return several(known.flat_map(|key| key.each().to_vec()).collect());
            }
            Key::Text(text) => text,
        };
        match (self.whole_text(text), text.0.as_slice()) {
            (Some(text), _) => Some(ResolvedKey::Text(text)),
            // Both sides may name one constant whose value is no plain string.
            (None, &[Piece::Value(expr) | Piece::Own { usual: expr, .. }]) => {
                let def = self.lookup.denoted(self.file, expr)?;
                Some(ResolvedKey::Definition(def))
            }
            (None, _) => None,
        }
    }

    fn router(&mut self, router: &Router) -> Option<Vec<RouterId>> {
        let (innermost, around) = match *router {
            Router::Root => return Some(Vec::new()),
            Router::Application(name) => return Some(vec![RouterId::Application(name)]),
            Router::FirstMounted(ref routers) => {
                let known = routers.iter().filter_map(|one| self.router(one));
                return Some(known.filter_map(|ids| ids.first().copied()).collect());
            }
            Router::Local { within, offset } => (
                Some(RouterId::Local(self.file, offset)),
                DefRef::file(self.file).sibling(within),
            ),
            Router::Definition(ref target) => (None, self.target(target)?),
            Router::Parameter {
                ref function,
                index,
            } => {
                let function = self.target(function)?;
                (Some(RouterId::Parameter(function, index)), function)
            }
        };
        let outward = self.outward(around).map(RouterId::Definition);
        Some(innermost.into_iter().chain(outward).collect())
    }

    /// `def` and each definition around it.
    fn outward(&self, def: DefRef) -> impl Iterator<Item = DefRef> + use<'a> {
        let facts = self.lookup.facts(def.file);
        std::iter::successors(Some(def), |inner| {
            (inner.id != DefId::FILE).then(|| inner.sibling(facts.def(inner.id).parent))
        })
    }

    /// The methods of a wrapper, and what it puts before and after the path that it is given.
    fn wrapper(&mut self, through: &Target) -> Option<(Methods, String, String)> {
        let def = self.target(through)?;
        let wrappers = &self.lookup.facts(def.file).claims.wrappers;
        let mut own = wrappers.iter().filter(|wrapper| wrapper.def == def.id);
        let wrapper = own.find(|wrapper| wrapper.around_path().is_some())?;
        let (base, end) = wrapper.around_path()?;
        let [base, end] = [base, end].map(|part| self.pieces(def.file, part));
        Some((wrapper.methods, base, end))
    }

    /// What a method requests for this receiver, where that is not what it requests for any.
    fn inherited_requests(&mut self, call: &WrapperCall) -> Vec<Stated<ResolvedClaim>> {
        let file = call.callee.file;
        let mut requests = Vec::new();
        for wrapper in &self.lookup.facts(file).claims.wrappers {
            if wrapper.def != call.callee.id || wrapper.around_path().is_some() {
                continue;
            }
            let usual = self.text(file, &wrapper.url);
            self.receiver = Vec::from_iter(self.lookup.denoted(self.file, call.receiver));
            let types = self.lookup.supertypes(self.file, call.receiver);
            self.receiver.extend(types);
            let url = self.text(file, &wrapper.url);
            self.receiver.clear();
            if url != usual {
                let claim = Claim::Requests {
                    from: call.from,
                    methods: wrapper.methods,
                    url,
                    base: String::new(),
                    through: None,
                    is_certain: true,
                };
                requests.push(Stated {
                    claim,
                    line: call.line,
                    needs: 0,
                });
            }
        }
        requests
    }

    fn whole_text(&mut self, text: &Text) -> Option<String> {
        let text = self.text(self.file, text);
        (!text.is_empty() && !text.contains(HOLE)).then_some(text)
    }

    /// A text of `file`, with a [`HOLE`] for each part that stays unknown.
    fn text(&mut self, file: FileId, text: &Text) -> String {
        self.pieces(file, &text.0)
    }

    fn pieces(&mut self, file: FileId, pieces: &[Piece]) -> String {
        let mut written = String::new();
        let mut constants_left = MAX_CONSTANTS;
        self.write(file, pieces, &mut written, &mut constants_left);
        written
    }

    fn write(
        &mut self,
        file: FileId,
        pieces: &[Piece],
        written: &mut String,
        constants_left: &mut u32,
    ) {
        for piece in pieces {
            match *piece {
                Piece::Literal(ref literal) => written.push_str(literal),
                _ if *constants_left > 0
                    && let Some((file, text)) = self.meaning(file, piece) =>
                {
                    *constants_left -= 1;
                    self.write(file, &text.0, written, constants_left);
                }
                _ => written.push(HOLE),
            }
        }
    }

    /// The string that a piece stands for, and the file that says so.
    fn meaning(&mut self, file: FileId, piece: &Piece) -> Option<(FileId, &'a Text)> {
        match *piece {
            Piece::Value(expr) => self.constant(file, expr),
            Piece::Own { name, usual } => self
                .own_constant(name)
                .or_else(|| self.constant(file, usual)),
            _ => None,
        }
    }

    fn own_constant(&self, name: Symbol) -> Option<(FileId, &'a Text)> {
        self.receiver.iter().find_map(|owner| {
            let facts = self.lookup.facts(owner.file);
            let mut constants = facts.claims.constants.iter();
            let constant = constants.find(|constant| {
                constant.name == name
                    && (constant.within == owner.id
                        || facts.def(constant.within).parent == owner.id)
            })?;
            Some((owner.file, &constant.text))
        })
    }

    /// The string that an expression stands for, and the file that says so.
    fn constant(&mut self, file: FileId, expr: ExprId) -> Option<(FileId, &'a Text)> {
        let (around, name) = match (
            self.lookup.denoted(file, expr),
            self.lookup.facts(file).expr(expr),
        ) {
            (Some(def), _) => (def, self.lookup.facts(def.file).def(def.id).name),
            // The entries of an object literal are no definitions.
            (None, &Expr::Member { object, name }) => (self.lookup.denoted(file, object)?, name),
            (None, _) => return None,
        };
        let constants = &self.lookup.facts(around.file).claims.constants;
        let constant = self.outward(around).take(2).find_map(|within| {
            constants
                .iter()
                .find(|constant| constant.name == name && constant.within == within.id)
        })?;
        Some((around.file, &constant.text))
    }
}

fn several(keys: Vec<ResolvedKey>) -> Option<ResolvedKey> {
    (!keys.is_empty()).then_some(ResolvedKey::Several(keys))
}

fn several_of(defs: Vec<DefRef>) -> Option<ResolvedKey> {
    several(defs.into_iter().map(ResolvedKey::Definition).collect())
}
