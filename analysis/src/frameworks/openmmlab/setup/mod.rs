//! What a resolved config sets up: its framework, loaders, datasets and heads.

mod data;
mod framework;
mod heads;
mod keys;

use std::cell::OnceCell;

use crate::config::{Config, Generation, SCOPE_KEY};
use crate::workspace::Reader;

pub use self::data::{ClassCount, DataLoader, Dataset, Split};
use super::facts::{Framework, ReleaseFacts};
use super::node::Node;
use super::project::{Definition, OwnClass, Project};

pub struct Setup<'c> {
    pub config: &'c Config,
    pub project: Project<'c>,
    /// The framework and the generation, as far as the config shows them.
    pub facts: ReleaseFacts,
    /// Whether it belongs to a package that we have no facts for.
    pub is_foreign: bool,
    dicts: OnceCell<Vec<Node<'c>>>,
    datasets: [OnceCell<Vec<Dataset<'c>>>; 3],
    class_count: OnceCell<Option<ClassCount<'c>>>,
}

impl<'c> Setup<'c> {
    pub fn new(reader: &'c Reader<'c>, config: &'c Config) -> Self {
        let mut setup = Self {
            config,
            project: Project::around(reader, config),
            facts: ReleaseFacts { framework: None, generation: framework::generation(config) },
            is_foreign: false,
            dicts: OnceCell::new(),
            datasets: Default::default(),
            class_count: OnceCell::new(),
        };
        setup.identify_framework();
        setup
    }

    pub fn is(&self, framework: Framework) -> bool {
        self.facts.framework == Some(framework)
    }

    pub fn is_new(&self) -> bool {
        self.facts.generation == Some(Generation::New)
    }

    pub fn is_old(&self) -> bool {
        self.facts.generation == Some(Generation::Old)
    }

    /// Whether it could be trained as it is, rather than being a part for others to build on.
    pub fn is_complete(&self) -> bool {
        self.config.values.is_exact()
            && self.top("model").is_some_and(|model| model.type_name().is_some())
            && !self.datasets(Split::Train).is_empty()
    }

    /// Whether the project holds its own copy of the config's framework.
    pub fn has_own_copy(&self) -> bool {
        self.facts.framework.is_some_and(|framework| self.project.has_copy_of(framework))
    }

    pub fn top(&self, name: &str) -> Option<Node<'c>> {
        Node::top(&self.config.values, name)
    }

    /// Every dict under the keys that the runner reads.
    pub fn dicts(&self) -> &[Node<'c>] {
        self.dicts.get_or_init(|| {
            let mut dicts = Vec::new();
            self.consumed().for_each(|node| node.collect_dicts(&mut dicts));
            dicts
        })
    }

    /// The package that `mmdet.Name`, or a `_scope_` around the dict, has its type looked up in.
    pub fn scope_of(&self, dict: &Node<'c>) -> Option<&'c str> {
        let prefix = dict.value.get("type").and_then(|name| name.as_str()?.split_once('.'));
        let around = || dict.ancestors().find_map(|node| node.value.get(SCOPE_KEY)?.as_str());
        prefix.map(|(scope, _)| scope).or_else(around)
    }

    /// Where the project registers `name`. A built-in name is looked for only if the project could have
    /// replaced it, since looking means listing the project.
    pub fn own_type(&self, name: &str) -> Option<Definition> {
        let could_replace = || self.top("custom_imports").is_some() || self.has_own_copy();
        let look = !self.facts.has_type(name) || could_replace();
        look.then(|| self.project.definition(name, self.facts.framework))?
    }

    /// The keywords that the constructor of `name` accepts. `None` if it may accept any.
    pub fn keywords(&self, name: &str) -> Option<Vec<String>> {
        match self.own_class(name) {
            Some(class) => class.keywords(self.facts),
            None => Some(self.facts.keywords(name)?.into_iter().map(str::to_owned).collect()),
        }
    }

    fn own_class(&self, name: &str) -> Option<OwnClass<'c>> {
        Some(self.project.class(&self.own_type(name)?))
    }
}
