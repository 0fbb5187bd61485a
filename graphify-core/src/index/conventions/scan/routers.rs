//! Follows a router back to where it is made, and declares routes and mounts.

use super::syntax::{Call, is_function, is_lambda};
use super::{Bound, Scan};
use crate::graph::EdgeLabel;
use crate::http::Methods;
use crate::index::facts::{Claim, DefId, DefKind, Router, Space, Target, Text};
use crate::index::syntax::Node;

/// How many calls and variables a router is followed through.
const MAX_STEPS: u32 = 300;

/// How a framework's routers are made and derived from each other.
pub struct Vocabulary {
    /// Whether a call makes a new router.
    pub makes: fn(Call<'_>) -> bool,
    /// The methods that give a router for the paths below their first argument.
    pub groups: &'static [&'static str],
    /// Whether a method gives its own router back.
    pub chains: fn(&str) -> bool,
    /// Whether a parameter that is declared like this is a router.
    pub is_declared: fn(&str) -> bool,
}

/// A place below a router.
#[derive(Clone)]
pub struct Mounted {
    pub router: Router,
    pub prefix: Text,
    /// Whether the file shows that it is a router.
    pub is_certain: bool,
}

impl Mounted {
    pub fn at(router: Router) -> Self {
        Self {
            router,
            prefix: Text::default(),
            is_certain: true,
        }
    }

    pub fn below(mut self, path: impl Into<Text>) -> Self {
        let path = path.into();
        if !self.prefix.0.is_empty() && !path.0.is_empty() {
            self.prefix = self.prefix.then("/");
        }
        self.prefix = self.prefix.then(path);
        self
    }
}

pub struct Route {
    pub methods: Methods,
    pub place: Mounted,
    pub handlers: Vec<Target>,
    /// Whether it only exists if one of its handlers does.
    pub needs_handler: bool,
    /// What code calls it to make its URL.
    pub names: Vec<String>,
    /// Tokens in its path or its prefixes, and what each stands for.
    pub tokens: Vec<(String, String)>,
}

impl Route {
    pub fn new(methods: Methods, place: Mounted, handlers: Vec<Target>) -> Self {
        Self {
            methods,
            place,
            handlers,
            needs_handler: false,
            names: Vec::new(),
            tokens: Vec::new(),
        }
    }
}

impl<'t> Scan<'_, '_, 't> {
    /// The router that `node` stands for.
    pub fn router(&self, node: Node<'t>, vocabulary: &Vocabulary) -> Mounted {
        self.router_within(node, vocabulary, MAX_STEPS)
    }

    fn router_within(&self, node: Node<'t>, vocabulary: &Vocabulary, steps: u32) -> Mounted {
        let node = self.follow(node);
        let uncertain = |value| Mounted {
            is_certain: false,
            ..Mounted::at(Router::Definition(Target::Value(value)))
        };
        if is_function(node) && !is_lambda(node) {
            return Mounted {
                is_certain: false,
                ..Mounted::at(Router::Definition(self.definition(node)))
            };
        }
        let inner = |receiver| self.router_within(receiver, vocabulary, steps - 1);
        if let Some(call) = Call::of(node).filter(|_| steps > 0) {
            return match call.name {
                _ if (vocabulary.makes)(call) => Mounted::at(self.made_at(node)),
                "require" => uncertain(self.value(node)),
                _ if !call.receiver.exists() => uncertain(self.callee(call)),
                name if vocabulary.groups.contains(&name) => {
                    inner(call.receiver).below(self.text(call.argument(0)))
                }
                name if (vocabulary.chains)(name) => inner(call.receiver),
                _ => uncertain(self.callee(call)),
            };
        }
        let Some(Bound::Parameter {
            function,
            index,
            declaration,
        }) = self.bound(node)
        else {
            return uncertain(self.value(node));
        };
        // In `r.Route("/x", func(r Router) { .. })` the function is given the group.
        if let Some(call) =
            Call::given(function).filter(|call| vocabulary.groups.contains(&call.name) && steps > 0)
        {
            let outer = inner(call.receiver);
            let has_path = !is_lambda(call.argument(0));
            return if has_path {
                outer.below(self.text(call.argument(0)))
            } else {
                outer
            };
        }
        Mounted {
            is_certain: (vocabulary.is_declared)(declaration.text()),
            ..Mounted::at(Router::Parameter {
                function: self.definition(function),
                index,
            })
        }
    }

    /// The router that is made at `node`. Other files know it by its variable, if it has one that they can name.
    pub fn made_at(&self, node: Node<'t>) -> Router {
        let within = self.enclosing(node);
        if self.reader.kind_of(within) == DefKind::Variable {
            return Router::Definition(Target::Def(within));
        }
        Router::Local {
            within,
            offset: node.start(),
        }
    }

    pub fn route(&mut self, line: u32, route: Route) -> DefId {
        let def = self.reader.placeholder();
        for name in route.names {
            self.claims
                .provides(line, Target::Def(def), Space::RouteName, name);
        }
        let claim = Claim::Route {
            def,
            methods: route.methods,
            router: route.place.router,
            path: route.place.prefix,
            handlers: route.handlers,
            needs_handler: route.needs_handler,
            tokens: route.tokens,
        };
        self.claims.add(line, claim);
        def
    }

    /// Declares the route of a call that is given the functions to run: `handler`, and `middleware` before it.
    pub fn route_to(
        &mut self,
        call: Call<'t>,
        methods: Methods,
        place: Mounted,
        handler: Node<'t>,
        middleware: &[Node<'t>],
    ) {
        // A test that serves its own route needs no edge to reach it.
        if self.is_test && is_lambda(handler) {
            return;
        }
        let path = place.prefix.literals().collect::<Vec<_>>().concat();
        let handlers = self.handlers(handler, &format!("handler of {methods} {path}"));
        let needs_handler = !place.is_certain;
        let route = Route {
            needs_handler,
            ..Route::new(methods, place, handlers)
        };
        let def = self.route(call.line(), route);
        for &step in middleware.iter().filter(|_| !needs_handler) {
            let function = Call::of(step).map_or(self.value(step), |call| self.callee(call));
            self.claims.links(
                call.line(),
                def,
                EdgeLabel::MIDDLEWARE,
                Target::Value(function),
            );
        }
    }

    pub fn prefix(&mut self, line: u32, router: Router, prefix: Text) {
        self.claims.add(line, Claim::Prefix { router, prefix });
    }

    pub fn mount(&mut self, line: u32, child: Router, place: Mounted) {
        let claim = Claim::Mounts {
            child,
            parent: place.router,
            prefix: place.prefix,
            replaces: false,
        };
        self.claims.add(line, claim);
    }

    /// Mounts the parameters of a callee where the routers are that `call` gives for them.
    pub fn pass_routers(&mut self, call: Call<'t>, vocabulary: &Vocabulary) {
        for (argument, index) in call.arguments().zip(0..u16::MAX) {
            let place = self.router(argument, vocabulary);
            if place.is_certain || !place.prefix.0.is_empty() {
                let function = Target::Callable(self.callee(call));
                self.mount(call.line(), Router::Parameter { function, index }, place);
            }
        }
    }
}
