//! Joins code that a framework connects by a key: a route, an event, a job, a template, a statement, a table.
//!
//! Nothing here knows a framework. The conventions have written each file's [`Claims`](super::facts::Claims), and
//! two steps follow.
//!
//! 1. [`resolve`] runs for each file while it is linked. It turns the expressions in its claims into definitions, and
//!    puts the constants of other files into its strings.
//! 2. [`join`] sees the resolved claims of all files and nothing else. It gives each route its whole path, picks the
//!    node of each table, and links each use of a key to what provides it.
//!
//! For example, one file says `router = APIRouter(prefix="/kites")` and `@router.get("/{id}")`, a second says
//! `app.include_router(kites.router, prefix=API)`, and a test says `client.get(f"/api/kites/{n}")`. The first step finds
//! that `kites.router` is that variable and that `API` is `/api`. The second makes the node `GET /api/kites/{id}`, with
//! an edge from the test and one to the handler.

mod join;
mod resolve;
mod routes;

use serde::{Deserialize, Serialize};

pub use join::join;
pub use resolve::{Lookup, WrapperCall, resolve};

use super::facts::{Claim, DefId, DefRef, NodeInfo, Stated, Switches};
use super::order::FileOrder;
use super::symbol::Symbol;
use crate::graph::{Confidence, EdgeLabel, FileId, Kind, Lines};

/// A file's claims, in terms that are the same in every file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    switches: Switches,
    stated: Vec<Stated<ResolvedClaim>>,
}

/// A router is given with those that it is inside of, innermost first. The root is none.
type ResolvedClaim = Claim<DefRef, String, ResolvedKey, Vec<RouterId>>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum ResolvedKey {
    Text(String),
    Definition(DefRef),
    /// None of these is several itself.
    Several(Vec<ResolvedKey>),
}

impl ResolvedKey {
    fn each(&self) -> &[Self] {
        match self {
            Self::Several(keys) => keys,
            single => std::slice::from_ref(single),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum RouterId {
    Local(FileId, u32),
    Definition(DefRef),
    Parameter(DefRef, u16),
    Application(Symbol),
}

/// A file, as [`join`] sees it.
pub struct Claimant<'a> {
    pub path: &'a str,
    pub is_test: bool,
    pub claims: &'a Resolved,
}

/// What the joined keys add to one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wiring {
    pub nodes: Vec<WiredNode>,
    /// The edges whose site is in the file.
    pub links: Vec<WiredLink>,
}

/// A hidden definition that becomes a node.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WiredNode {
    pub def: DefId,
    pub kind: Kind,
    pub name: String,
    pub signature: String,
    /// 0 for a table that no file declares.
    pub line: u32,
}

impl WiredNode {
    pub fn info(&self) -> Box<NodeInfo> {
        let lines = Lines {
            first: self.line,
            name: self.line,
            last: self.line,
        };
        let mut info = NodeInfo::new(self.kind, "", &self.name, lines);
        info.signature = self.signature.as_str().into();
        info
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WiredLink {
    pub from: DefRef,
    pub to: DefRef,
    pub label: EdgeLabel,
    pub confidence: Confidence,
    pub line: u32,
}

/// A claim that counts, and where it is made.
#[derive(Clone, Copy)]
struct Placed<'a> {
    claim: &'a ResolvedClaim,
    file: FileId,
    line: u32,
}

impl Placed<'_> {
    fn def(&self, id: DefId) -> DefRef {
        DefRef {
            file: self.file,
            id,
        }
    }
}

/// The files that are being joined, and what has been added to each so far.
struct Project<'a> {
    files: &'a [Claimant<'a>],
    order: &'a FileOrder,
    wirings: Vec<Wiring>,
}

/// With more equally good providers than this, a key says nothing.
const MAX_RIVALS: usize = 3;

impl Project<'_> {
    fn file(&self, file: FileId) -> &Claimant<'_> {
        &self.files[self.order.position(file)]
    }

    fn closeness(&self, a: FileId, b: FileId) -> usize {
        if a == b {
            return usize::MAX;
        }
        super::paths::closeness(self.file(a).path, self.file(b).path)
    }

    /// What a test provides is only there for the tests around it.
    fn can_see(&self, user: FileId, provider: FileId) -> bool {
        let user = self.file(user);
        let provider = self.file(provider);
        let mut folders = [user.path, provider.path].map(super::paths::folder_of);
        folders.sort_by_key(|folder| folder.len());
        let is_around = super::paths::ancestors(folders[1])
            .take(3)
            .any(|outer| outer == folders[0]);
        !provider.is_test || user.is_test && is_around
    }

    fn add_node(&mut self, file: FileId, node: WiredNode) {
        let def = DefRef { file, id: node.def };
        self.wirings[self.order.position(file)]
            .links
            .push(WiredLink {
                from: DefRef::file(file),
                to: def,
                label: EdgeLabel::CONTAINS,
                confidence: Confidence::Extracted,
                line: node.line,
            });
        self.wirings[self.order.position(file)].nodes.push(node);
    }

    fn add_link(
        &mut self,
        site: Placed<'_>,
        (from, to): (DefRef, DefRef),
        label: EdgeLabel,
        confidence: Confidence,
    ) {
        if from != to {
            self.wirings[self.order.position(site.file)]
                .links
                .push(WiredLink {
                    from,
                    to,
                    label,
                    confidence,
                    line: site.line,
                });
        }
    }

    /// Links `from` to the nearest of `rivals`. If several files are equally near, each edge is a guess.
    fn link_nearest(
        &mut self,
        site: Placed<'_>,
        from: DefId,
        mut rivals: Vec<DefRef>,
        label: EdgeLabel,
        mut confidence: Confidence,
    ) {
        let nearest = rivals
            .iter()
            .map(|rival| self.closeness(site.file, rival.file))
            .max();
        rivals.retain(|rival| Some(self.closeness(site.file, rival.file)) == nearest);
        rivals.sort();
        rivals.dedup();
        if rivals.len() > MAX_RIVALS {
            return;
        }
        if rivals.iter().any(|rival| rival.file != rivals[0].file) {
            confidence = Confidence::Ambiguous;
        }
        for rival in rivals {
            self.add_link(site, (site.def(from), rival), label, confidence);
        }
    }
}
