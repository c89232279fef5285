//! What a config rule is given.

use std::path::Path;

use trainlint_analysis::config::{Config, Loader, Mode};
use trainlint_analysis::frameworks::openmmlab::{Fact, Framework, Setup};
use trainlint_analysis::python::syntax::ExprKind;
use trainlint_analysis::source::{Location, Source};
use trainlint_analysis::workspace::Reader;

use super::Patch;
use crate::engine::settings::Settings;

pub(crate) struct Context<'c> {
    pub reader: &'c Reader<'c>,
    pub settings: &'c Settings,
    pub config: &'c Config,
    pub setup: Setup<'c>,
}

impl<'c> Context<'c> {
    pub(crate) fn new(reader: &'c Reader<'c>, config: &'c Config, settings: &'c Settings) -> Self {
        Self { reader, settings, config, setup: Setup::new(reader, config) }
    }

    pub fn config_loader(&self) -> Loader<'c> {
        Loader::new(self.reader, &self.settings.package_paths)
    }

    /// `path` from the project's root, which is the same for every config that names it.
    pub fn path_in_project(&self, path: &Path) -> String {
        let root = self.reader.project_root(self.config.path());
        let shown = relative_path(&root, path).unwrap_or_else(|| path.display().to_string());
        if shown.is_empty() { ".".to_owned() } else { shown }
    }

    /// Starts a fix.
    pub fn patch(&self) -> Patch<'c> {
        Patch::new(self.config, self.setup.is_new())
    }

    /// Changes a head's `num_classes`, and an `out_channels` that repeats it. A variable that gives the
    /// count is changed only if `at_origin`, since it may serve a head that is right.
    pub fn set_class_count(
        &self,
        mut patch: Patch<'c>,
        head: &Fact<'c, i64>,
        count: i64,
        at_origin: bool,
    ) -> Patch<'c> {
        let pixel_head =
            head.node.parent().filter(|it| self.setup.is(Framework::Seg) && !self.setup.classifies_masks(it));
        let channels = pixel_head.and_then(|it| it.int("out_channels")).filter(|it| it.value == head.value);
        for Fact { node, .. } in channels.iter().chain([head]) {
            patch = if at_origin { patch.replace_at_origin(node, count) } else { patch.replace(node, count) };
        }
        patch
    }

    /// The text of a base's entry, without its quotes and with adjacent strings joined.
    pub fn spelling_of<'a>(&'a self, entry: &'a Location) -> &'a str {
        let mut exprs = self.config.tree.iter().flat_map(|tree| &tree.exprs);
        match exprs.find(|expr| expr.range == entry.range).map(|expr| &expr.kind) {
            Some(ExprKind::Str(text)) => text,
            _ => entry.text().lines().next().unwrap_or_default(),
        }
    }

    /// Whether a base shows by itself that it is of the new generation.
    pub fn is_new_file(&self, base: &Config) -> bool {
        Setup::new(self.reader, base).is_new()
    }

    /// Whether the top-level `name` is read as a variable by this file, its bases or its descendants.
    pub fn is_variable(&self, name: &str) -> bool {
        let reads = |config: &&Config| config.reads.contains(name) || config.base_reads.contains(name);
        self.config.chain().iter().any(reads) || self.is_read_by_a_descendant(name)
    }

    /// This lists the project, so ask it last.
    pub fn is_read_by_a_descendant(&self, name: &str) -> bool {
        let spellings = [format!("_base_.{name}"), format!("_base_['{name}"), format!("_base_[\"{name}")];
        let may_read = |source: &Source| {
            let text = source.text();
            text.contains(name)
                && (text.contains("read_base") || spellings.iter().any(|it| text.contains(it)))
        };
        let sources = self.setup.project.sources();
        let others = sources.iter().filter(|source| source.path() != self.config.path() && may_read(source));
        others.filter_map(|source| self.config_loader().load(source.path()).ok()).any(|other| {
            (other.base_reads.contains(name) || other.mode == Mode::Lazy && other.reads.contains(name))
                && other.base_leading_to(self.config.path()).is_some()
        })
    }
}

/// The way from `folder` to `path`, with `/` between its parts. `None` if they are on different drives.
pub(crate) fn relative_path(folder: &Path, path: &Path) -> Option<String> {
    let mut ancestors = folder.ancestors().enumerate();
    let (ups, below) = ancestors.find_map(|(ups, shared)| Some((ups, path.strip_prefix(shared).ok()?)))?;
    let parts = std::iter::repeat_n("..".into(), ups).chain(below.iter().map(|part| part.to_string_lossy()));
    Some(parts.collect::<Vec<_>>().join("/"))
}
