//! Works out which package a config is written for.

use super::Setup;
use crate::frameworks::openmmlab::facts::{Framework, ReleaseFacts};
use crate::frameworks::openmmlab::node::Node;

impl Setup<'_> {
    pub(super) fn identify_framework(&mut self) {
        let scope = self.config.values.get("default_scope").and_then(|scope| scope.as_str());
        if let Some(scope) = scope.filter(|&scope| scope != "mmengine") {
            self.facts.framework = Framework::named(scope);
            self.is_foreign = self.facts.framework.is_none();
            return;
        }
        // mmdetection 1.x counted classes and named keys in other ways.
        let is_ancient = self.top("data").is_some_and(|data| data.get("imgs_per_gpu").is_some());
        self.is_foreign = is_ancient || self.project.is_other_package();
        if !self.is_foreign {
            let model = self.top("model");
            self.facts.framework = match &model {
                Some(model) if model.type_name().is_some() => self.framework_of_model(model),
                _ => model.as_ref().and_then(framework_by_heads).or_else(|| self.framework_by_names()),
            };
            self.is_foreign =
                self.facts.framework.is_none() && model.is_some_and(|it| it.type_name().is_some());
        }
    }

    fn framework_of_model(&self, model: &Node) -> Option<Framework> {
        let name = model.type_name()?;
        let by_heads = framework_by_heads(model);
        let mut likeliest_first = by_heads.into_iter().chain(Framework::ALL);
        if let Some(framework) = likeliest_first.find(|&it| self.facts_of(it).has_type(name)) {
            return Some(framework);
        }
        // A model of the project's own, or a misspelled one, is built from its framework's parts.
        if self.framework_by_names() == by_heads { by_heads } else { None }
    }

    /// The framework that knows more of the config's types than any other.
    fn framework_by_names(&self) -> Option<Framework> {
        let names: Vec<_> = self.dicts().iter().filter_map(Node::type_name).collect();
        let names: Vec<_> = names.into_iter().filter(|name| !self.facts.has_type(name)).collect();
        let has_key = |keys: &[&str]| {
            self.dicts().iter().any(|dict| keys.iter().any(|key| dict.value.get(key).is_some()))
        };
        let mut votes = Framework::ALL.map(|framework| {
            let known = names.iter().filter(|name| self.facts_of(framework).has_type(name)).count();
            let is_shaped = match framework {
                Framework::Seg => has_key(&["ann_dir", "seg_map_path", "decode_head"]),
                Framework::Det => has_key(&["img_prefix", "bbox_head", "roi_head"]),
                Framework::Pretrain => false,
            };
            (known + usize::from(is_shaped), framework)
        });
        votes.sort_by_key(|&(count, _)| count);
        let [_, (second, _), (most, framework)] = votes;
        if most > second { Some(framework) } else { None }
    }

    fn facts_of(&self, framework: Framework) -> ReleaseFacts {
        ReleaseFacts { framework: Some(framework), ..self.facts }
    }
}

fn framework_by_heads(model: &Node) -> Option<Framework> {
    if model.get("decode_head").is_some() {
        Some(Framework::Seg)
    } else if ["bbox_head", "roi_head", "mask_head"].iter().any(|key| model.get(key).is_some()) {
        Some(Framework::Det)
    } else {
        None
    }
}
