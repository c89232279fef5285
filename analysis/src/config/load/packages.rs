//! Finds the packages that `mmseg::` bases and lazy imports name.

use std::path::{Path, PathBuf};

use super::Loader;
use crate::config::PACKAGES;
use crate::python::syntax::{ArgKind, Expr, ExprKind};
use crate::workspace::normalize;

impl Loader<'_> {
    /// The file that `scope::path` names in `file`: `None` if the package is not to be found, or the
    /// exception that mmengine would raise.
    pub(super) fn package_config(
        &self,
        file: &Path,
        scope: &str,
        path: &str,
    ) -> Result<Option<PathBuf>, (&'static str, String)> {
        if !PACKAGES.contains(&scope) && !self.adds_scope(file, scope) {
            return Err((
                "AssertionError",
                format!("mmengine cannot inherit from a package named `{scope}`"),
            ));
        }
        let is_name = |folder: &str| folder.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if !path.split_once('/').is_some_and(|(folder, _)| is_name(folder)) {
            return Err((
                "ValueError",
                format!("the path after `{scope}::` must start with a folder of its configs"),
            ));
        }
        let folder = self.modules(file).packages(scope).find_map(|package| {
            // A checkout keeps its configs beside the package until it is installed.
            let (installed, beside) = (package.join(".mim/configs"), package.with_file_name("configs"));
            if self.reader.is_folder(&installed) {
                return Some(installed);
            }
            if self.reader.is_folder(&beside.join("_base_")) { Some(beside) } else { None }
        });
        Ok(folder.map(|folder| normalize(&folder.join(path))))
    }

    /// The file that `from module import` names under `read_base()`, with `level` dots before the module.
    pub(super) fn module_path(&self, file: &Path, level: u32, module: &str) -> Option<PathBuf> {
        let modules = self.modules(file);
        let stem = if level == 0 { modules.absolute(module) } else { modules.relative(level, module) };
        Some(stem?.with_extension("py"))
    }

    /// Whether the project adds `scope` to the table of prefixes that mmengine accepts.
    fn adds_scope(&self, file: &Path, scope: &str) -> bool {
        let names_scope = |expr: &Expr| match &expr.kind {
            ExprKind::Str(text) => text == scope,
            ExprKind::Call { args, .. } => {
                args.iter().any(|arg| matches!(&arg.kind, ArgKind::Keyword(name) if name == scope))
            }
            _ => false,
        };
        let sources = self.reader.project_sources(&self.reader.project_root(file));
        let editing = sources.iter().filter(|source| source.text().contains("MODULE2PACKAGE"));
        editing
            .filter_map(|source| self.reader.tree(source.path()).ok())
            .any(|tree| tree.exprs.iter().any(names_scope))
    }
}
