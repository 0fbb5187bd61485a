//! The projects that a process has open, and getting a graph to answer from.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use graphify_core::{Control, Current, Engine, Error, Location, Project};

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
        let project =
            known.unwrap_or_else(|| Arc::new(Project::new(location, self.settings.graphify())));
        open.push_front(project.clone());
        open.truncate(MAX_OPEN);
        project
    }

    /// Whether a question is enough to have a first graph built.
    pub fn builds_unasked(&self, project: &Project) -> bool {
        self.settings.engine == Engine::Embedded
            && self
                .settings
                .locator()
                .may_build_unasked(project.location())
    }

    /// The graph to answer from: built if there is none, and checked and updated as the settings say.
    ///
    /// `preview` may be given it early, as in [`Project::current_with_preview`].
    pub fn current(
        &self,
        project: &Project,
        control: &Control<'_>,
        preview: &mut dyn FnMut(Current),
    ) -> Result<Current, Error> {
        let control = Control {
            deadline: control.deadline.or_else(|| self.settings.update_deadline()),
            ..*control
        };
        let mut current =
            || project.current_with_preview(self.settings.freshness.mode, &control, preview);
        match current() {
            Err(Error::NoGraph { .. }) if self.builds_unasked(project) => {
                project.build_if_missing(&control).and_then(|()| current())
            }
            current => current,
        }
    }
}
