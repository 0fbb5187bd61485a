//! Deleting a wiki page.

use serde::Serialize;

use crate::history::{self, Action, Operation};
use crate::job;
use crate::organizer::authored_file;
use crate::plan::Plan;
use crate::{Error, PageId, Result, Vault, relink};

/// A page that is gone.
#[derive(Debug, Clone, Serialize)]
pub struct Deleted {
    /// Its id.
    pub path: PageId,
    /// Its title.
    pub title: String,
    /// The wiki pages whose links to it were removed.
    pub cleaned: Vec<PageId>,
}

impl Vault {
    /// Removes a wiki page, the links to it in other wiki pages, and any job that would write it again.
    ///
    /// Raw notes stay, and [`Vault::undo`] brings it all back.
    pub fn delete(&self, name: &str) -> Result<Deleted> {
        let catalog = self.catalog()?;
        let note = &catalog[self.find_one(&catalog, name)?];
        if !note.category.is_page() {
            return Err(Error::Protected(note.file.clone()));
        }
        self.write(|plan, _| plan_delete(plan, &note.file))
    }
}

pub(crate) fn plan_delete(plan: &mut Plan<'_>, file: &str) -> Result<Deleted> {
    let catalog = plan.catalog();
    let slot = catalog.slot(file).ok_or_else(|| Error::NotFound {
        name: file.to_owned(),
        similar: Vec::new(),
    })?;
    let (path, title) = (catalog[slot].page_id(), catalog[slot].title.clone());
    plan.put(file, None)?;
    plan.put(&authored_file(file), None)?;
    let cleaned = relink::unlink(plan, &catalog, slot)?;
    for job in job::all(plan.root)? {
        if job.page(&catalog).is_some_and(|page| page.file == file) {
            job.remove(plan)?;
        }
    }
    history::record(
        plan,
        Operation {
            action: Action::Delete,
            id: path.to_string(),
            title: title.clone(),
            pages: Vec::new(),
        },
        None,
    )?;
    plan.log(&format!("删除页面「{title}」：{path}（原始资料保留）"));
    Ok(Deleted {
        path,
        title,
        cleaned,
    })
}
