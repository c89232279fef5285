//! What an import names: a file of the project, or something in a library.

use std::path::Path;

use super::{Expr, File, Origin, Origins, Program, Stmt};
use crate::python::hooks::is_known_package;
use crate::python::index::DefKind;
use crate::python::syntax::{Alias, ExprKind, StmtKind};
use crate::workspace::Modules;

/// A dotted name outside the project, such as `torch.nn.functional.softmax`. Builtins are in `builtins`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LibraryName<'p>(pub &'p str);

impl<'p> LibraryName<'p> {
    // These run for nearly every call, and on so short a text a plain loop beats `split`.
    pub fn package(self) -> &'p str {
        self.0.bytes().position(|byte| byte == b'.').map_or(self.0, |dot| &self.0[..dot])
    }

    /// Libraries export one thing under several paths, so the package and this identify it.
    pub fn leaf(self) -> &'p str {
        self.0.bytes().rposition(|byte| byte == b'.').map_or(self.0, |dot| &self.0[dot + 1..])
    }

    pub fn is(self, package: &str, leaf: &str) -> bool {
        self.leaf() == leaf && self.package() == package
    }

    pub fn is_in(self, module: &str) -> bool {
        self.0.as_bytes().split(|&byte| byte == b'.').any(|part| part == module.as_bytes())
    }
}

impl<'p> Program<'p> {
    pub(super) fn library(&'p self, parent: &str, name: &str) -> Origin<'p> {
        let path = [parent, if parent.is_empty() { "" } else { "." }, name].concat();
        Origin::Library(LibraryName(self.intern(&path)))
    }

    /// The project module at `stem`, which is a path without `.py`.
    fn module_at(&'p self, stem: &Path) -> Option<Origin<'p>> {
        if self.reader.is_module(stem) { Some(Origin::Module(self.intern_path(stem))) } else { None }
    }

    fn module_file(&'p self, stem: &Path) -> Option<File<'p>> {
        self.file(&self.reader.module_file(stem)).ok()
    }

    /// `module.name`: something that the module binds, or a module under it.
    pub(super) fn module_member(&'p self, stem: &Path, name: &'p str) -> Vec<Origin<'p>> {
        let exported =
            self.module_file(stem).map(|file| file.exported(name)).filter(|found| !found.is_empty());
        exported.map_or_else(
            || vec![self.module_at(&stem.join(name)).unwrap_or(Origin::Unknown)],
            |found| found.to_vec(),
        )
    }
}

impl<'p> File<'p> {
    fn exported(self, name: &'p str) -> Origins<'p> {
        self.program().exports.get(&self.program().budget, (self, name), Origins::unknown, || {
            let defs = self.index().at_exit(None, name, None).defs;
            if defs.is_empty() {
                return self.star_imported(name).into();
            }
            defs.into_iter().flat_map(|def| self.def_origins(def, super::node::FrameId::NONE)).collect()
        })
    }

    /// A name that the file does not bind itself, looked for in its `from … import *`.
    pub(super) fn star_imported(self, name: &'p str) -> Vec<Origin<'p>> {
        let sources: Vec<_> =
            self.index().star_imports.iter().map(|&id| self.stmt(id).imported_module()).collect();
        let in_project = sources.iter().rev().find_map(|source| match source {
            Origin::Module(stem) => {
                Some(self.program().module_file(stem)?.exported(name)).filter(|found| !found.is_empty())
            }
            _ => None,
        });
        in_project.map_or_else(Vec::new, |found| found.to_vec())
    }

    /// The library that a name must come from, if the file has exactly one `import *` of a library.
    pub(super) fn star_library(self) -> Option<LibraryName<'p>> {
        let sources =
            self.index().star_imports.iter().map(|&id| self.stmt(id).imported_module().as_library());
        let [only] = sources.collect::<Option<Vec<_>>>()?[..] else { return None };
        Some(only)
    }

    /// Whether the file itself imports anything from `package`.
    pub fn imports(self, package: &str) -> bool {
        let is_in = |path: &str| path.split('.').next() == Some(package);
        self.import_stmts().any(|stmt| match stmt.kind() {
            StmtKind::Import(names) => names.iter().any(|alias| is_in(&alias.name.text)),
            StmtKind::ImportFrom { level: 0, module, .. } => is_in(&module.text),
            _ => false,
        })
    }

    /// An installed package is known by its name, and its source is not read.
    fn resolve_module(self, dotted: &str) -> Origin<'p> {
        let (program, first) = (self.program(), dotted.split('.').next().unwrap_or_default());
        let own = if is_known_package(first) { None } else { self.modules().own(dotted) };
        own.map_or_else(|| program.library("", dotted), |stem| Origin::Module(program.intern_path(&stem)))
    }

    fn modules(self) -> Modules<'p> {
        self.program().reader.modules(self.path(), &[])
    }
}

impl<'p> Expr<'p> {
    /// If this is something that the file imports from outside the known libraries, the name that it has
    /// there. Asking this loads no file, so it can rule a call out cheaply.
    pub fn imported_name(self) -> Option<&'p str> {
        let root = std::iter::successors(Some(self), |expr| Some(expr.as_attribute()?.0)).last()?;
        let ExprKind::Name(name) = root.kind() else { return None };
        let index = self.file.index();
        let def = index.def(*index.reaching_name(self.file.tree(), root.id, name).first()?);
        let DefKind::Import(position) = def.kind else { return None };
        let (source, alias) = match self.file.stmt(def.stmt).kind() {
            StmtKind::Import(names) => (names[position].name.text.as_str(), &names[position]),
            StmtKind::ImportFrom { level, module, names } => {
                (if *level == 0 { &module.text } else { "" }, &names[position])
            }
            _ => return None,
        };
        let own_name = self.as_attribute().map_or(alias.name.text.as_str(), |(_, last)| last);
        (!is_known_package(source.split('.').next()?)).then_some(own_name)
    }
}

impl<'p> Stmt<'p> {
    /// Each name that this import statement binds to something in a library.
    pub fn imported_libraries(self) -> Vec<(&'p str, LibraryName<'p>)> {
        let (StmtKind::Import(names) | StmtKind::ImportFrom { names, .. }) = self.kind() else {
            return Vec::new();
        };
        let library = |(position, alias): (usize, &'p Alias)| {
            let bound = alias.alias.as_ref().unwrap_or(&alias.name).text.split('.').next()?;
            Some((bound, self.imported(position).first()?.as_library()?))
        };
        names.iter().enumerate().filter_map(library).collect()
    }

    /// What the name at `position` of this import statement binds.
    pub(super) fn imported(self, position: usize) -> Origins<'p> {
        let (program, key) = (self.file.program(), (self.file.stmt(self.id), position));
        program.imports.get(&program.budget, key, Origins::unknown, || self.find_imported(position).into())
    }

    fn find_imported(self, position: usize) -> Vec<Origin<'p>> {
        match self.kind() {
            StmtKind::Import(names) => {
                let (path, is_aliased) =
                    (names[position].name.text.as_str(), names[position].alias.is_some());
                vec![self.file.resolve_module(if is_aliased {
                    path
                } else {
                    path.split('.').next().unwrap_or(path)
                })]
            }
            StmtKind::ImportFrom { names, .. } => {
                match (self.imported_module(), &names[position].name.text) {
                    (Origin::Module(stem), name) => self.file.program().module_member(stem, name),
                    (Origin::Library(module), name) => vec![self.file.program().library(module.0, name)],
                    _ => vec![Origin::Unknown],
                }
            }
            _ => vec![Origin::Unknown],
        }
    }

    fn imported_module(self) -> Origin<'p> {
        let StmtKind::ImportFrom { level, module, .. } = self.kind() else { return Origin::Unknown };
        if *level == 0 {
            return self.file.resolve_module(&module.text);
        }
        let stem = self.file.modules().relative(*level, &module.text);
        stem.and_then(|stem| self.file.program().module_at(&stem)).unwrap_or(Origin::Unknown)
    }
}
