//! The types that a project registers itself.
//!
//! The project is listed once, and only when a config needs a name from it. A file is parsed only if it
//! has both a register call and that name.

mod datasets;
mod definition;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::is_identifier;
use crate::source::Source;
use crate::workspace::Reader;

pub use self::definition::{Definition, Lineage};
use super::Framework;

/// The OpenMMLab packages that we have no facts for.
const OTHER_PACKAGES: [&str; 17] = [
    "mmaction",
    "mmagic",
    "mmcls",
    "mmdeploy",
    "mmdet3d",
    "mmedit",
    "mmfewshot",
    "mmflow",
    "mmgen",
    "mmhuman3d",
    "mmocr",
    "mmpose",
    "mmrazor",
    "mmrotate",
    "mmselfsup",
    "mmtrack",
    "mmyolo",
];

/// The project around one config.
pub struct Project<'a> {
    reader: &'a Reader<'a>,
    config: &'a Path,
    root: Arc<Path>,
    packages: OnceCell<Arc<[&'static str]>>,
}

#[derive(Clone)]
struct Definitions(Arc<[Definition]>);

#[derive(Clone)]
struct Packages(Arc<[&'static str]>);

impl<'a> Project<'a> {
    pub fn around(reader: &'a Reader<'a>, config: &'a Path) -> Self {
        Self { reader, config, root: reader.project_root(config), packages: OnceCell::new() }
    }

    /// Where the project registers `name`. Of several places, those in another framework's package are
    /// passed over, and the one nearest to the config is taken.
    pub fn definition(&self, name: &str, framework: Option<Framework>) -> Option<Definition> {
        let nearness = |definition: &&Definition| {
            definition.path().components().zip(self.config.components()).take_while(|(a, b)| a == b).count()
        };
        let is_elsewhere = |definition: &&Definition| {
            let parts = definition.path().strip_prefix(&self.root).into_iter().flatten();
            let owner = parts.filter_map(|part| Framework::named(part.to_str()?)).next_back();
            owner.is_some() && framework.is_some() && owner != framework
        };
        self.definitions(name).iter().filter(|it| !is_elsewhere(it)).max_by_key(nearness).cloned()
    }

    /// The names of the classes in files that register something. They are read from the text, and so
    /// are only good for suggestions.
    pub fn class_names(&self) -> Vec<String> {
        let registering = registering_sources(self.reader, &self.root);
        let lines = registering.iter().flat_map(|source| source.text().lines());
        let names = lines.filter_map(|line| line.strip_prefix("class ")?.split(['(', ':']).next());
        names.map(|name| name.trim().to_owned()).collect()
    }

    /// Every Python file of the project.
    pub fn sources(&self) -> Arc<[Arc<Source>]> {
        self.reader.project_sources(&self.root)
    }

    /// The dotted name under which a file of the project is imported from its root.
    pub fn module_of(&self, file: &Path) -> Option<String> {
        let path = file.strip_prefix(&self.root).ok()?.with_extension("");
        let parts = path.iter().map(|part| part.to_str().filter(|part| is_identifier(part)));
        Some(parts.collect::<Option<Vec<_>>>()?.join("."))
    }

    /// Whether the dotted name is a module or a package somewhere in the project.
    pub fn has_module(&self, name: &str) -> bool {
        let path: PathBuf = name.split('.').collect();
        let (module, package) = (path.with_extension("py"), path.join("__init__.py"));
        self.sources()
            .iter()
            .any(|source| source.path().ends_with(&module) || source.path().ends_with(&package))
    }

    /// Whether the file of `definition` may run without a config naming it: it is a script, or some
    /// code mentions it in an import, or imports modules by names that it computes.
    pub fn may_import(&self, definition: &Definition) -> bool {
        let file = definition.path();
        let stem = file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        // The `imports` of another config's `custom_imports` is a word of its own, and does not count.
        let is_import = |line: &str| {
            let mut words = line.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.clone().any(|word| word == stem)
                && words.any(|word| matches!(word, "import" | "import_module"))
        };
        let imports = |source: &Arc<Source>| {
            let (path, text) = (source.path(), source.text());
            if path == file {
                ["__main__", "Runner", "Config"].iter().any(|sign| text.contains(sign))
            } else if path.ends_with("__init__.py") && path.parent().is_some_and(|it| file.starts_with(it)) {
                text.contains(stem) || text.contains("import_module")
            } else {
                text.contains(stem) && text.lines().any(is_import)
            }
        };
        stem == "__init__" || self.sources().iter().any(imports)
    }

    /// Whether the project holds its own copy of the framework, which may differ from any release.
    pub fn has_copy_of(&self, framework: Framework) -> bool {
        self.packages().contains(&framework.package())
    }

    /// Whether the config lies in a copy of an OpenMMLab package that we have no facts for.
    pub fn is_other_package(&self) -> bool {
        self.packages().iter().any(|package| OTHER_PACKAGES.contains(package))
    }

    /// The OpenMMLab packages in the nearest folder above the config that has any.
    fn packages(&self) -> &[&'static str] {
        self.packages.get_or_init(|| self.find_packages())
    }

    fn find_packages(&self) -> Arc<[&'static str]> {
        let folders = self.config.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
        let mut found = folders.map(|folder| {
            self.reader.cached(folder, |reader| {
                let names = Framework::ALL.map(Framework::package).into_iter().chain(OTHER_PACKAGES);
                Packages(
                    names.filter(|name| reader.is_file(&folder.join(name).join("__init__.py"))).collect(),
                )
            })
        });
        found.find(|packages| !packages.0.is_empty()).map(|packages| packages.0).unwrap_or_default()
    }

    fn definitions(&self, name: &str) -> Arc<[Definition]> {
        // The name is made part of the key in a form that no path operation can confuse with another.
        let key = self.root.join(format!("{:x?}", name.as_bytes()));
        let found = self.reader.cached(&key, |reader| {
            let registering = registering_sources(reader, &self.root);
            let mentions = registering.iter().filter(|source| definition::may_define(source, name));
            let trees = mentions.filter_map(|source| reader.tree(source.path()).ok());
            Definitions(trees.filter_map(|tree| Definition::registered(&tree, name)).collect())
        });
        found.0
    }
}

#[derive(Clone)]
struct Registering(Arc<[Arc<Source>]>);

/// The project's files whose text has a register call.
fn registering_sources(reader: &Reader, root: &Path) -> Arc<[Arc<Source>]> {
    let search = |reader: &Reader| {
        let (sources, register) =
            (reader.project_sources(root), memchr::memmem::Finder::new(definition::REGISTER));
        Registering(
            sources
                .iter()
                .filter(|source| register.find(source.text().as_bytes()).is_some())
                .cloned()
                .collect(),
        )
    };
    reader.cached(root, search).0
}

#[cfg(test)]
mod tests {
    use crate::workspace::{Overlay, Workspace};

    use super::*;

    const CLASS: &str = "@MODELS.register_module()\nclass Net: pass";

    /// The file and the text at which `/p/seg/configs/a.py` finds `name`.
    fn find(files: &[(&str, &str)], name: &str) -> Option<(PathBuf, String)> {
        let files: Overlay = files.iter().copied().chain([("/p/setup.py", "")]).collect();
        let workspace = Workspace::new(Arc::new(files));
        let reader = workspace.reader();
        let project = Project::around(&reader, Path::new("/p/seg/configs/a.py"));
        let location = project.definition(name, Some(Framework::Seg))?.location();
        Some((location.path().to_owned(), location.text().to_owned()))
    }

    #[test]
    fn every_way_to_register_leads_to_the_class() {
        for (text, name) in [
            (CLASS, "Net"),
            ("@MODELS.register_module\nclass Net: pass", "Net"),
            ("@MODELS.register_module(name=['Big', 'Small'])\nclass Net: pass", "Small"),
            ("class Net: pass\nMODELS.register_module('Tiny', module=Net)", "Tiny"),
            ("class Net: pass\nMODELS.register_module(module=Net, force=True)", "Net"),
            ("class Net: pass\nMODELS.register_module()(Net)", "Net"),
            ("@MODELS.register_module()\n@other\n@another\ndef Net(): pass", "Net"),
        ] {
            assert_eq!(
                find(&[("/p/net.py", text)], name),
                Some(("/p/net.py".into(), "Net".into())),
                "{text}"
            );
        }
        assert_eq!(find(&[("/p/net.py", "@MODELS.register_module('Big')\nclass Net: pass")], "Net"), None);
    }

    #[test]
    fn the_nearest_definition_of_the_same_framework_wins() {
        let files = [("/p/det/net.py", CLASS), ("/p/seg/net.py", CLASS), ("/p/seg/mmdet/net.py", CLASS)];
        assert_eq!(find(&files, "Net").unwrap().0, Path::new("/p/seg/net.py"));
    }

    #[test]
    fn data_and_environments_are_not_searched() {
        let files = [("/p/data/x/net.py", CLASS), ("/p/env/pyvenv.cfg", ""), ("/p/env/net.py", CLASS)];
        assert_eq!(find(&files, "Net"), None);
    }
}
