//! The top-level keys that a runner reads. Every other name is a variable.

use super::Setup;
use crate::config::runner_keys;
use crate::frameworks::openmmlab::node::Node;

impl<'c> Setup<'c> {
    /// The keys of the config's generation, or of both if it shows none.
    pub fn runner_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        runner_keys(self.facts.generation)
    }

    pub fn is_key_of_any_generation(&self, name: &str) -> bool {
        runner_keys(None).any(|key| key == name)
    }

    /// Whether the runner reads the top-level `name`. A model's own `data_preprocessor` hides the top-level one.
    pub fn is_consumed(&self, name: &str) -> bool {
        let model_has_it = || self.top("model").is_some_and(|model| model.get(name).is_some());
        self.runner_keys().any(|key| key == name) && !(name == "data_preprocessor" && model_has_it())
    }

    pub fn consumed(&self) -> impl Iterator<Item = Node<'c>> {
        let names = self.config.values.entries().filter_map(|entry| entry.key.as_str());
        names.filter(|name| self.is_consumed(name)).filter_map(|name| self.top(name))
    }
}
