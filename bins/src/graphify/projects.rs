//! The projects that a process has open, and getting a graph to answer from.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use graphify_core::{Control, Current, Engine, Error, FirstBuild, Location, Project};

use super::settings::Settings;

/// How many projects keep their graphs in memory.
const MAX_OPEN: usize = 8;

pub struct Projects {
    pub settings: Settings,
    /// The most recently used first.
    open: Mutex<VecDeque<Arc<Project>>>,
}

impl Projects {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            open: Mutex::default(),
        }
    }

    /// The project of a workspace, or the one at a path that a model gave, which may be empty.
    pub fn find(
        &self,
        workspace: &Path,
        project_path: Option<&str>,
    ) -> Result<Arc<Project>, Error> {
        let locator = self.settings.locator();
        Ok(self.at(match project_path {
            Some(path) => locator.locate_from(
                workspace,
                path.as_ref(),
                self.settings.allow_external_projects,
            )?,
            None => locator.locate(workspace)?,
        }))
    }

    pub fn at(&self, location: Location) -> Arc<Project> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let known = open
            .iter()
            .position(|project| *project.location() == location)
            .and_then(|at| open.remove(at));
        let project = known.unwrap_or_else(|| {
            let first_build = match self.settings.engine {
                Engine::Embedded => FirstBuild::InWorkTree,
                Engine::Graphify => FirstBuild::Never,
            };
            let project = Project::new(location, self.settings.graphify())
                .with_sources(self.settings.sources());
            Arc::new(project.with_first_build(first_build))
        });
        open.push_front(project.clone());
        open.truncate(MAX_OPEN);
        project
    }

    /// The graph to answer from: built if there is none, and checked and updated as the settings say.
    pub fn current(&self, project: &Project, control: &Control<'_>) -> Result<Current, Error> {
        let control =
            control.with_deadline(control.deadline.or_else(|| self.settings.update_deadline()));
        project.current(self.settings.freshness.mode, &control)
    }
}
