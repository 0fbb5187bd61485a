//! The step for the whole project: each use of a key is linked to what provides it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claimant, MAX_RIVALS, Placed, Project, ResolvedKey, WiredNode, Wiring, routes};
use crate::graph::{Confidence, EdgeLabel, FileId, Kind};
use crate::index::facts::{Claim, DefId, DefRef, Evidence, Space};
use crate::index::order::FileOrder;

/// A key that all of its providers answer to is linked to this many.
const MAX_LISTENERS: usize = 32;
/// How many times a key may stand for another.
const MAX_MEANINGS: usize = 4;

/// What the keys add to each of `files`, which are in the order of their ids.
pub fn join(files: &[Claimant<'_>], order: &FileOrder) -> Vec<Wiring> {
    let switches = files.iter().fold(0, |all, file| all | file.claims.switches);
    let mut claims = Vec::new();
    for (file, &id) in files.iter().zip(order.ids()) {
        let counted = file.claims.stated.iter();
        let counted = counted.filter(|stated| stated.needs & !switches == 0);
        claims.extend(counted.map(|stated| Placed {
            claim: &stated.claim,
            file: id,
            line: stated.line,
        }));
    }
    let mut project = Project {
        files,
        order,
        wirings: vec![Wiring::default(); files.len()],
    };
    let routes = routes::join(&mut project, &claims);
    let mut keys = Keys::default();
    keys.add_tables(&mut project, &claims);
    for placed in &claims {
        match placed.claim {
            Claim::Provides {
                space: Space::RouteName,
                def,
                ..
            } if !routes.contains(def) => {}
            Claim::Provides { space, key, def } => {
                if let (Space::Event, &ResolvedKey::Definition(event)) = (space, key) {
                    let label = EdgeLabel::LISTENS_TO;
                    project.add_link(*placed, (*def, event), label, Confidence::Inferred);
                }
                keys.add(*space, key.clone(), *def);
            }
            Claim::Means { space, key, other } => keys.add_meaning(*space, key, other),
            _ => {}
        }
    }
    for &placed in &claims {
        match *placed.claim {
            Claim::Links { from, to, label } => {
                project.add_link(placed, (from, to), label, Confidence::Inferred);
            }
            Claim::ForeignKey { ref from, ref to } => {
                if let Some(tables) = keys.table(from).zip(keys.table(to)) {
                    project.add_link(placed, tables, EdgeLabel::FIELD_TYPE, Confidence::Inferred);
                }
            }
            Claim::Uses {
                space,
                ref key,
                from,
                label,
            } => keys.link(&mut project, placed, (space, key), from, label),
            _ => {}
        }
    }
    for wiring in &mut project.wirings {
        let mut seen = FxHashSet::default();
        wiring.links.retain(|link| seen.insert(*link));
    }
    project.wirings
}

#[derive(Default)]
struct Keys<'a> {
    providers: FxHashMap<(Space, ResolvedKey), Vec<DefRef>>,
    meanings: FxHashMap<(Space, &'a ResolvedKey), Vec<&'a ResolvedKey>>,
}

impl<'a> Keys<'a> {
    fn add(&mut self, space: Space, key: ResolvedKey, def: DefRef) {
        let key = normalized(space, key);
        self.providers.entry((space, key)).or_default().push(def);
    }

    fn add_meaning(&mut self, space: Space, key: &'a ResolvedKey, other: &'a ResolvedKey) {
        let meanings = self.meanings.entry((space, key)).or_default();
        if meanings.len() <= MAX_RIVALS && !meanings.contains(&other) {
            meanings.push(other);
        }
    }

    /// What provides the first of `key` that `user` can see a provider of.
    fn providers(
        &self,
        project: &Project<'_>,
        user: FileId,
        (space, key): (Space, &'a ResolvedKey),
        meanings_left: usize,
    ) -> Vec<DefRef> {
        for key in key.each() {
            for spelling in spellings(space, key) {
                let providers = self.providers.get(&(space, spelling));
                let mut providers = providers.cloned().unwrap_or_default();
                providers.retain(|provider| project.can_see(user, provider.file));
                if !providers.is_empty() {
                    return providers;
                }
            }
            let meanings = self.meanings.get(&(space, key));
            let Some(meanings) = meanings.filter(|_| meanings_left > 0) else {
                continue;
            };
            let mut meant = meanings
                .iter()
                .map(|other| self.providers(project, user, (space, other), meanings_left - 1));
            let first = meant.next().unwrap_or_default();
            // A name that stands for several things says nothing, and nor do the keys after it.
            if meanings.len() > MAX_RIVALS || meant.any(|other| other != first) {
                return Vec::new();
            }
            if !first.is_empty() {
                return first;
            }
        }
        Vec::new()
    }

    fn table(&self, name: &str) -> Option<DefRef> {
        let key = ResolvedKey::Text(name.to_lowercase());
        self.providers.get(&(Space::Table, key))?.first().copied()
    }

    /// A table is one node however many files declare it, so that all of its users meet there.
    fn add_tables(&mut self, project: &mut Project<'_>, claims: &[Placed<'_>]) {
        let mut candidates = Vec::new();
        for placed in claims {
            if let Claim::Table {
                def,
                ref name,
                evidence,
            } = *placed.claim
            {
                candidates.push((evidence, placed, def, name));
            }
        }
        candidates.sort_by_key(|&(evidence, ..)| evidence);
        let mut named = FxHashSet::default();
        for placed in claims {
            // A view is a node already.
            if let Claim::Provides {
                space: Space::Table,
                key: ResolvedKey::Text(name),
                ..
            } = placed.claim
            {
                named.insert(name.to_lowercase());
            }
        }
        for (evidence, placed, def, name) in candidates {
            if !named.insert(name.to_lowercase()) {
                continue;
            }
            let node = WiredNode {
                def,
                kind: Kind::Table,
                name: name.clone(),
                signature: format!("table {name}"),
                line: match evidence {
                    Evidence::Statement => 0,
                    _ => placed.line,
                },
            };
            project.add_node(placed.file, node);
            self.add(
                Space::Table,
                ResolvedKey::Text(name.clone()),
                placed.def(def),
            );
        }
    }

    fn link(
        &self,
        project: &mut Project<'_>,
        site: Placed<'_>,
        (space, key): (Space, &'a ResolvedKey),
        from: DefId,
        label: EdgeLabel,
    ) {
        let find = |key| self.providers(project, site.file, (space, key), MAX_MEANINGS);
        let mut providers = match space {
            Space::Event => key.each().iter().flat_map(find).collect(),
            _ => find(key),
        };
        match space {
            // Of the migrations that define a view or a routine, the last of the nearest holds.
            Space::Table | Space::Routine => {
                let nearest = providers.iter().copied();
                let last = nearest.max_by_key(|def| project.closeness(site.file, def.file));
                providers = last.into_iter().collect();
            }
            // Services keep copies of a shared `.proto` file, whose original is nearest to the root.
            Space::Rpc | Space::Message => {
                let depth = |def: &DefRef| project.file(def.file).path.matches('/').count();
                let least = providers.iter().map(depth).min();
                providers.retain(|provider| Some(depth(provider)) == least);
            }
            _ => {}
        }
        if !matches!(space, Space::Event | Space::Setting) {
            return project.link_nearest(site, from, providers, label, Confidence::Inferred);
        }
        for provider in providers.into_iter().take(MAX_LISTENERS) {
            project.add_link(
                site,
                (site.def(from), provider),
                label,
                Confidence::Inferred,
            );
        }
    }
}

fn normalized(space: Space, key: ResolvedKey) -> ResolvedKey {
    match (space, key) {
        (Space::Table, ResolvedKey::Text(name)) => ResolvedKey::Text(name.to_lowercase()),
        (_, key) => key,
    }
}

/// The keys to try for a use, in order. A route's name may be provided without the namespaces that it is mounted in.
fn spellings(space: Space, key: &ResolvedKey) -> Vec<ResolvedKey> {
    let mut spellings = vec![normalized(space, key.clone())];
    if let (Space::RouteName, ResolvedKey::Text(name)) = (space, key) {
        let shorter = name.match_indices(':').map(|(colon, _)| &name[colon + 1..]);
        spellings.extend(shorter.map(|name| ResolvedKey::Text(name.into())));
    }
    spellings
}
