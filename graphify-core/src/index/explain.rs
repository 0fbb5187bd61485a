//! Explains one line of a project: reads its files, and asks the resolver.

use std::io;
use std::path::Path;

use super::link::{self, Explanation, Names};
use super::options::SourceOptions;
use super::{Parses, Sources, in_pool, pack_files, read_files};
use crate::freshness::Tree;
use crate::{Control, Error};

/// Says, for each call on one line of `file`, how it was resolved or where that stopped.
///
/// `file` is a path from `root`. The project is parsed afresh, and nothing is written.
///
/// ```
/// # #[cfg(feature = "lang-python")] {
/// use graphify_core::Resolution;
///
/// # let folder = tempfile::tempdir()?;
/// # let root = folder.path();
/// std::fs::write(root.join("app.py"), "class Store:\n    def save(self): ...\nStore().save()\n")?;
/// let explanation = graphify_core::explain(root, "app.py", 3)?;
/// let save = &explanation.calls[1];
/// assert_eq!(save.resolution, Resolution::Resolved);
/// assert_eq!(save.targets[0].name, "Store.save");
/// println!("{explanation}");
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn explain(root: &Path, file: &str, line: u32) -> Result<Explanation, Error> {
    explain_with(root, &SourceOptions::default(), file, line)
}

/// As [`explain`], for a project whose files are read with `options`.
pub fn explain_with(
    root: &Path,
    options: &SourceOptions,
    file: &str,
    line: u32,
) -> Result<Explanation, Error> {
    let file = file.trim_start_matches("./");
    let sources = Sources {
        is_code_only: false,
        options: options.clone(),
    };
    let snapshot = Tree::new(root, sources).scan()?;
    let Some(position) = snapshot.iter().position(|(path, _)| path == file) else {
        let cause = "it is missing, ignored, or in a language that is not indexed";
        let source = io::Error::new(io::ErrorKind::NotFound, cause);
        return Err(Error::reading(Path::new(file))(source));
    };
    let wanted = snapshot.iter().collect();
    let files = read_files(root, options, wanted, &[], |file| file, &Control::default())?.files;
    let parsed = files.iter().filter(|file| !file.facts.defs.is_empty());
    let texts = parsed.filter_map(|file| {
        let bytes = std::fs::read(root.join(&*file.path)).ok()?;
        Some(options.decode(file.usual_path(), &bytes).0.into_owned())
    });
    let names = Names::new(texts);
    let revision = Parses::default().with(pack_files(files)?, &[], None);
    let revision = revision.expect("memory can be written");
    in_pool(|| link::explain(revision, &names, position, line))
}
