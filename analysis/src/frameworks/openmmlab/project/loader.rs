//! Whether the project reads its configs with a `Config` class of its own, whose bases may merge in another way.

use std::path::PathBuf;

use super::Project;
use crate::cache_key;
use crate::python::syntax::{StmtKind, Tree};
use crate::source::{Location, Source};

cache_key!(OwnLoaderUnder(PathBuf) -> Option<Location>);

impl Project<'_> {
    /// The import of that class, if every training script that loads a config has such an import.
    pub fn own_config_loader(&self) -> Option<Location> {
        self.reader.memo(OwnLoaderUnder(self.root.to_path_buf()), |reader| {
            let sources = reader.project_sources(&self.root);
            let scripts = sources.iter().filter(|source| trains_from_config(source));
            let imports = scripts.map(|script| import_of_own_class(&*reader.tree(script.path()).ok()?));
            imports.collect::<Option<Vec<_>>>()?.into_iter().next()
        })
    }
}

fn trains_from_config(source: &Source) -> bool {
    let name = source.path().file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("train") && source.text().contains("fromfile")
}

fn import_of_own_class(tree: &Tree) -> Option<Location> {
    let import = tree.stmts.iter().find(|stmt| {
        let StmtKind::ImportFrom { module, names, .. } = &stmt.kind else { return false };
        // OpenMMLab's packages, and copies such as `mmcv_custom`, hand on the usual class.
        !module.text.starts_with("mm") && names.iter().any(|alias| alias.name.text == "Config")
    })?;
    Some(tree.location(import.range))
}
