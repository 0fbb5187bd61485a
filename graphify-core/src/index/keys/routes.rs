//! Gives each route its whole path, and links each request to the route that fits it best.
//!
//! A router that nothing mounts is mounted where the function, class or file around it is. So a function that returns
//! a router, a module that exports one and a list of URL patterns need no rule of their own.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Placed, Project, RouterId, WiredNode};
use crate::graph::{Confidence, EdgeLabel, FileId, Kind};
use crate::http::{self, Fit, HOLE, Methods, Pattern};
use crate::index::facts::{Claim, DefId, DefRef};
use crate::index::secrets;

/// A route that is mounted in more places keeps this many of its paths.
const MAX_PATHS: usize = 8;
/// How many mounts are followed for one route.
const MAX_MOUNTS: u32 = 64;

/// Adds the routes and the requests' edges, and returns the routes.
pub fn join(project: &mut Project<'_>, claims: &[Placed<'_>]) -> FxHashSet<DefRef> {
    let routers = Routers::new(project, claims);
    let mut routes = Routes::default();
    let mut defs = FxHashSet::default();
    for &placed in claims {
        let Claim::Route {
            def,
            methods,
            ref router,
            ref path,
            ref handlers,
            ref tokens,
            ..
        } = *placed.claim
        else {
            continue;
        };
        let mut paths = routers.paths(project, placed.file, router, path);
        for path in &mut paths {
            for (token, text) in tokens {
                *path = path.replace(token, text);
            }
        }
        let names: Vec<_> = paths
            .iter()
            .map(|path| format!("{methods} {path}"))
            .collect();
        let node = WiredNode {
            def,
            kind: Kind::Route,
            name: names[0].clone(),
            signature: names.join(", "),
            line: placed.line,
        };
        project.add_node(placed.file, node);
        let def = placed.def(def);
        defs.insert(def);
        for &handler in handlers {
            project.add_link(
                placed,
                (def, handler),
                EdgeLabel::ROUTES_TO,
                Confidence::Extracted,
            );
        }
        for path in paths {
            routes.add(def, methods, Pattern::parse(&path));
        }
    }
    for &placed in claims {
        if let Claim::Requests {
            from,
            methods,
            ref url,
            ref base,
            ..
        } = *placed.claim
        {
            routes.link(project, placed, from, methods, (base, url));
        }
    }
    defs
}

struct Mount<'a> {
    file: FileId,
    parent: &'a [RouterId],
    prefix: &'a str,
    replaces: bool,
}

#[derive(Default)]
struct Routers<'a> {
    prefixes: FxHashMap<RouterId, &'a str>,
    mounts: FxHashMap<RouterId, Vec<Mount<'a>>>,
}

impl<'a> Routers<'a> {
    fn new(project: &Project<'_>, claims: &[Placed<'a>]) -> Self {
        let mut routers = Self::default();
        for placed in claims {
            match placed.claim {
                Claim::Prefix { router, prefix } if !router.is_empty() => {
                    routers.prefixes.entry(router[0]).or_insert(prefix);
                }
                Claim::Mounts {
                    child,
                    parent,
                    prefix,
                    replaces,
                } if !child.is_empty() && child.first() != parent.first() => {
                    routers.mounts.entry(child[0]).or_default().push(Mount {
                        file: placed.file,
                        parent,
                        prefix,
                        replaces: *replaces,
                    });
                }
                _ => {}
            }
        }
        // A route is named after where the product mounts it, not a test.
        for mounts in routers.mounts.values_mut() {
            mounts.sort_by_key(|mount| project.file(mount.file).is_test);
        }
        routers
    }

    /// The whole paths of a route of `file`. There is at least one.
    fn paths(
        &self,
        project: &Project<'_>,
        file: FileId,
        router: &[RouterId],
        path: &str,
    ) -> Vec<String> {
        let mut walk = Walk {
            routers: self,
            project,
            file,
            entered: Vec::new(),
            mounts_left: MAX_MOUNTS,
            paths: Vec::new(),
        };
        walk.outward(router, &[path]);
        walk.paths
    }
}

/// A walk from a route out to the roots.
struct Walk<'w> {
    routers: &'w Routers<'w>,
    project: &'w Project<'w>,
    file: FileId,
    /// The routers on the way, so that one that is mounted in itself ends there.
    entered: Vec<RouterId>,
    mounts_left: u32,
    paths: Vec<String>,
}

impl Walk<'_> {
    /// `parts` are those of the path below `router`, innermost first.
    fn outward(&mut self, router: &[RouterId], parts: &[&str]) {
        let routers = self.routers;
        let own = router.first().and_then(|id| routers.prefixes.get(id));
        let own = own.copied().unwrap_or_default();
        let mounted = router
            .iter()
            .filter(|id| !self.entered.contains(id))
            .find_map(|&id| Some((id, routers.mounts.get(&id)?)));
        let Some((id, mounts)) = mounted.filter(|_| self.mounts_left > 0) else {
            let path = whole_path(&[parts, &[own]].concat());
            if self.paths.len() < MAX_PATHS && !self.paths.contains(&path) {
                self.paths.push(path);
            }
            return;
        };
        let mut mounts: Vec<_> = mounts.iter().take(MAX_PATHS).collect();
        // A repository may hold several applications of one framework.
        if matches!(id, RouterId::Application(_)) {
            mounts.sort_by_key(|mount| {
                std::cmp::Reverse(self.project.closeness(self.file, mount.file))
            });
            mounts.truncate(1);
        }
        self.entered.push(id);
        for mount in mounts {
            self.mounts_left = self.mounts_left.saturating_sub(1);
            let own = if mount.replaces { "" } else { own };
            self.outward(mount.parent, &[parts, &[own, mount.prefix]].concat());
        }
        self.entered.pop();
    }
}

/// Joins a route's own path and its prefixes, which follow it innermost first.
fn whole_path(parts: &[&str]) -> String {
    let mut path = String::new();
    for (position, part) in parts.iter().enumerate().rev() {
        // A prefix that comes from the configuration is left out, as a base URL is.
        let part = match position {
            0 if !path.is_empty() => part,
            _ => part.trim_start_matches(HOLE),
        };
        if !part.is_empty() {
            path.extend(["/", &http::with_braces(part.trim_end_matches("{$}"))]);
        }
    }
    let segments: Vec<_> = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    let ends_in_slash = parts[0].len() > 1 && parts[0].trim_end_matches('$').ends_with('/');
    let slash = if ends_in_slash && !segments.is_empty() {
        "/"
    } else {
        ""
    };
    secrets::without_keys(&format!("/{}{slash}", segments.join("/")))
}

#[derive(Default)]
struct Routes {
    /// Routes by the first literal segment of their paths.
    by_word: FxHashMap<String, Vec<(DefRef, Methods, Pattern)>>,
    /// The first literal segments that come before each second one.
    prefixes: FxHashMap<String, BTreeSet<String>>,
}

impl Routes {
    fn add(&mut self, def: DefRef, methods: Methods, pattern: Pattern) {
        let first = pattern.words().next().unwrap_or_default().to_owned();
        if let Some(second) = pattern.words().nth(1) {
            let prefixes = self.prefixes.entry(second.to_owned()).or_default();
            prefixes.insert(first.clone());
        }
        let routes = self.by_word.entry(first).or_default();
        routes.push((def, methods, pattern));
    }

    fn link(
        &self,
        project: &mut Project<'_>,
        site: Placed<'_>,
        from: DefId,
        methods: Methods,
        (base, url): (&str, &str),
    ) {
        let whole = format!("{base}/{url}");
        let has_base = !base.is_empty() && !url.contains("://");
        let urls = [whole.as_str(), url]
            .into_iter()
            .skip(usize::from(!has_base));
        let is_relative = !has_base && url.starts_with(char::is_alphabetic);
        let is_base_open =
            (base.ends_with(HOLE) || is_relative) && is_front_end(project.file(site.file).path);
        let mut prefixed = match is_base_open {
            true => self.below_any_prefix(project, site.file, methods, url),
            false => Vec::new(),
        };
        for url in urls {
            let Some(path) = own_path(url) else { return };
            let Some((mut fit, mut routes)) = self.best(project, site.file, methods, path) else {
                continue;
            };
            // Of `/api/v2/notes` and `/api/private/notes`, only the base says which `notes` means.
            prefixed.retain(|route| !routes.contains(route));
            if is_relative && !prefixed.is_empty() {
                routes.extend(prefixed);
                fit = fit.doubted();
            }
            // A server that calls a host from its configuration may be calling someone else's API.
            let file = project.file(site.file);
            let may_be_foreign =
                url.starts_with([HOLE, '%']) && !file.is_test && !is_front_end(file.path);
            let confidence = if fit.is_sure && !may_be_foreign {
                Confidence::Inferred
            } else {
                Confidence::Ambiguous
            };
            return project.link_nearest(site, from, routes, EdgeLabel::REQUESTS, confidence);
        }
        let confidence = match prefixed.len() {
            0 => return,
            1 => Confidence::Inferred,
            _ => Confidence::Ambiguous,
        };
        project.link_nearest(site, from, prefixed, EdgeLabel::REQUESTS, confidence);
    }

    /// The routes that `url` fits if its client's base, which comes from the configuration, ends in
    /// their first segment, as `/admin` or `/mobile`.
    fn below_any_prefix(
        &self,
        project: &Project<'_>,
        file: FileId,
        methods: Methods,
        url: &str,
    ) -> Vec<DefRef> {
        // The prefix and two of the request's own, since one alone fits too many routes by chance. A relative path
        // surely follows a base.
        let least_words = if url.starts_with('/') { 3 } else { 2 };
        let path = own_path(url).unwrap_or_default();
        let request = Pattern::parse(&http::with_braces(path));
        let prefixes = request
            .words()
            .next()
            .and_then(|word| self.prefixes.get(word));
        let mut found = Vec::new();
        for prefix in prefixes.into_iter().flatten() {
            if let Some((fit, routes)) =
                self.best(project, file, methods, &format!("{prefix}/{path}"))
                && fit.is_sure
                && fit.words() >= least_words
            {
                found.extend(routes);
            }
        }
        found
    }

    fn best(
        &self,
        project: &Project<'_>,
        file: FileId,
        methods: Methods,
        path: &str,
    ) -> Option<(Fit, Vec<DefRef>)> {
        let request = Pattern::parse(&http::with_braces(path));
        let candidates = request
            .words()
            .chain([""])
            .filter_map(|word| self.by_word.get(word));
        let mut fitting = Vec::new();
        for (def, allowed, pattern) in candidates.flatten() {
            if let Some(fit) = pattern.fit(&request)
                && project.can_see(file, def.file)
            {
                fitting.push((fit, *allowed, *def));
            }
        }
        // A literal path that lacks the method is still not the parameter of another route.
        let best_words = fitting.iter().map(|(fit, ..)| fit.words()).max()?;
        fitting.retain(|(fit, allowed, _)| fit.words() == best_words && allowed.admits(methods));
        let best = fitting.iter().map(|&(fit, ..)| fit).max()?;
        fitting.retain(|&(fit, ..)| fit == best);
        // Routes of one file that fit equally differ in what the request does not say: its method, or a parameter's type.
        let first = fitting[0].2;
        let is_open = fitting
            .iter()
            .any(|&(.., other)| other.file == first.file && other != first);
        let fit = if is_open { best.doubted() } else { best };
        Some((fit, fitting.into_iter().map(|(.., def)| def).collect()))
    }
}

fn is_front_end(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    !matches!(extension, "py" | "go" | "java" | "rb" | "php" | "cs" | "rs")
}

/// The path of a URL, unless that is on someone else's host or says nothing.
fn own_path(url: &str) -> Option<&str> {
    let url = url.split(['?', '#']).next()?;
    let Some((_, address)) = url.split_once("://") else {
        let path = url
            .strip_prefix("%s")
            .unwrap_or(url)
            .trim_start_matches([HOLE, '/', '.']);
        return (!path.is_empty() || url == "/").then_some(path);
    };
    let (host, path) = address.split_once('/')?;
    let name = host.split(':').next()?;
    let is_own = !name.contains('.') || matches!(name, "127.0.0.1" | "0.0.0.0");
    is_own.then_some(path)
}
