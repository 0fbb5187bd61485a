//! Questions about a graph. Each gives an [`Answer`], which is then cut to a budget.

mod answer;
mod calls;
mod dependents;
mod edges;
mod impact;
mod intent;
mod lines;
mod matches;
mod names;
mod neighbours;
mod overview;
mod path;
mod phrasing;
mod report;
mod search;
mod subjects;
mod vocabulary;

pub use answer::{Answer, Budget, Row, Section, Symbol};
pub use impact::Impact;
pub use lines::ChangedLines;
pub use matches::{Traversal, Walk};
pub use overview::Stats;
pub use path::PathOptions;
