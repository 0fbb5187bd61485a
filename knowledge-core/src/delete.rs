//! Deleting a wiki page.

use serde::Serialize;

use crate::authorship::Authored;
use crate::error::{Error, Result};
use crate::history::{self, Action, Operation};
use crate::id::PageId;
use crate::plan::Plan;
use crate::vault::Vault;
use crate::{job, markdown, relink};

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
        let note = self.find_page(&catalog, name)?;
        self.write(|plan, _| plan_delete(plan, &note.file))
    }
}

pub(crate) fn plan_delete(plan: &mut Plan<'_>, file: &str) -> Result<Deleted> {
    let catalog = plan.catalog();
    let slot = catalog.slot(file).ok_or_else(|| Error::NotFound {
        name: file.to_owned(),
        similar: Vec::new(),
    })?;
    let path = catalog[slot].page_id();
    let title = catalog[slot].title.clone();
    plan.put(file, None)?;
    plan.discard(&Authored::file(file))?;
    let cleaned = relink::unlink(plan, &catalog, slot, &[])?;
    for job in job::all(plan.root)? {
        if job.page(&catalog).is_some_and(|page| page.file == file) {
            job.remove(plan)?;
        }
    }
    history::record(
        plan,
        Operation::new(Action::Delete, &path, &title),
        None,
        None,
    )?;
    let name = markdown::inert(&title);
    plan.log(&plan.language.pick(
        format!("删除页面「{name}」：{path}（原始资料保留）"),
        format!("Deleted “{name}”: {path} (its raw notes stay)"),
    ));
    Ok(Deleted {
        path,
        title,
        cleaned,
    })
}
