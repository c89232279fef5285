//! What the published releases register. `scripts/generate_facts.py` writes the data beside this file.
//! Each file is parsed when it is first needed.

mod trials;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

pub use self::trials::{Features, HeadTrial, LossTrial, SingleImageTrial};
use crate::config::Generation;

macro_rules! embedded {
    ($($name:ident = $file:literal,)*) => {$(
        static $name: LazyLock<Package> = LazyLock::new(|| {
            serde_json::from_str(include_str!($file)).expect("a test parses every file")
        });
    )*};
}

embedded! {
    MMCV_1 = "mmcv1.json",
    MMENGINE = "mmengine.json",
    MMSEG_0 = "mmseg0.json",
    MMSEG_1 = "mmseg1.json",
    MMDET_2 = "mmdet2.json",
    MMDET_3 = "mmdet3.json",
    MMPRETRAIN_1 = "mmpretrain1.json",
}

/// The packages that we have facts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Seg,
    Det,
    Pretrain,
}

impl Framework {
    pub const ALL: [Self; 3] = [Self::Seg, Self::Det, Self::Pretrain];

    /// The name under which it is imported, which is also its registry scope.
    pub fn package(self) -> &'static str {
        match self {
            Self::Seg => "mmseg",
            Self::Det => "mmdet",
            Self::Pretrain => "mmpretrain",
        }
    }

    pub fn named(package: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|framework| framework.package() == package)
    }
}

/// The facts that hold for a config. Without a framework they are those of mmengine and mmcv alone,
/// and without a generation, those of both.
#[derive(Clone, Copy, Debug)]
pub struct ReleaseFacts {
    pub framework: Option<Framework>,
    pub generation: Option<Generation>,
}

impl ReleaseFacts {
    pub fn has_type(self, name: &str) -> bool {
        self.packages().any(|package| package.types.contains_key(name))
    }

    pub fn type_names(self) -> impl Iterator<Item = &'static str> {
        self.packages().flat_map(|package| package.types.keys().copied())
    }

    /// The keywords that the constructor of `name` accepts. `None` if it may accept any.
    pub fn keywords(self, name: &str) -> Option<Vec<&'static str>> {
        let mut keywords = Vec::new();
        for list in self.packages().filter_map(|package| package.types.get(name)) {
            keywords.extend(list.as_ref()?.split_whitespace());
        }
        if self.has_type(name) { Some(keywords) } else { None }
    }

    /// The keywords that the constructor of `name` has no default for.
    pub fn required(self, name: &str) -> impl Iterator<Item = &'static str> + use<> {
        let owner = self.packages().find(|package| package.types.contains_key(name));
        let required = owner.and_then(|package| package.required.get(name).copied());
        required.unwrap_or_default().split_whitespace()
    }

    /// Whether some built-in dataset has so many classes.
    pub fn has_dataset_of(self, class_count: usize) -> bool {
        let mut datasets = self.packages().flat_map(|package| package.datasets.values());
        datasets.any(|dataset| dataset.class_count == Some(class_count))
    }

    pub fn dataset(self, name: &str) -> Option<&'static DatasetFacts> {
        self.packages().find_map(|package| package.datasets.get(name))
    }

    /// A framework comes before the libraries whose names it overrides.
    fn packages(self) -> impl Iterator<Item = &'static Package> {
        let generations = [Generation::New, Generation::Old].into_iter();
        let generations = generations.filter(move |&it| self.generation.is_none_or(|wanted| wanted == it));
        let packages = generations.flat_map(move |generation| match (self.framework, generation) {
            (Some(Framework::Seg), Generation::Old) => [Some(&MMSEG_0), Some(&MMCV_1)],
            (Some(Framework::Seg), Generation::New) => [Some(&MMSEG_1), Some(&MMENGINE)],
            (Some(Framework::Det), Generation::Old) => [Some(&MMDET_2), Some(&MMCV_1)],
            (Some(Framework::Det), Generation::New) => [Some(&MMDET_3), Some(&MMENGINE)],
            (Some(Framework::Pretrain), Generation::New) => [Some(&MMPRETRAIN_1), Some(&MMENGINE)],
            (_, Generation::Old) => [None, Some(&MMCV_1)],
            (None, Generation::New) => [None, Some(&MMENGINE)],
        });
        packages.flatten().map(|package| &**package)
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Package {
    /// Each name with its constructor's keywords, separated by spaces.
    types: FxHashMap<&'static str, Option<&'static str>>,
    /// Those of the keywords that have no default.
    required: FxHashMap<&'static str, &'static str>,
    datasets: FxHashMap<&'static str, DatasetFacts>,
}

/// What a dataset class does when the config does not say. `None` is unknown.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DatasetFacts {
    /// Whether it only wraps the datasets under `dataset` or `datasets`.
    pub wrapper: bool,
    pub class_count: Option<usize>,
    /// The classes of a panoptic dataset that have boxes.
    pub thing_count: Option<usize>,
    /// This and the fields below are known for segmentation datasets only.
    pub class_names: Option<Vec<String>>,
    pub img_suffix: Option<String>,
    pub seg_map_suffix: Option<String>,
    pub reduce_zero_label: Option<bool>,
    pub ignore_index: Option<i64>,
    /// Those of the four arguments above that the constructor hard-codes, so that a config cannot pass them.
    pub fixed: Vec<String>,
    /// Whether it finds its files in a way of its own.
    pub own_listing: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(framework: Framework, generation: Generation) -> ReleaseFacts {
        ReleaseFacts { framework: Some(framework), generation: Some(generation) }
    }

    #[test]
    fn one_name_has_the_meaning_of_its_release() {
        let count = |facts: ReleaseFacts, name| facts.dataset(name).unwrap().class_count;
        for generation in [Generation::Old, Generation::New] {
            assert_eq!(count(facts(Framework::Seg, generation), "CityscapesDataset"), Some(19));
            assert_eq!(count(facts(Framework::Det, generation), "CityscapesDataset"), Some(8));
        }
        assert_eq!(count(facts(Framework::Pretrain, Generation::New), "ImageNet"), Some(1000));
        assert!(facts(Framework::Seg, Generation::Old).has_type("DefaultFormatBundle"));
        assert!(!facts(Framework::Seg, Generation::New).has_type("DefaultFormatBundle"));
    }

    #[test]
    fn keywords_follow_kwargs_to_the_base_class() {
        let seg = facts(Framework::Seg, Generation::New);
        let head = seg.keywords("PSPHead").unwrap();
        assert!(head.contains(&"pool_scales") && head.contains(&"num_classes"));
        assert!(!seg.keywords("AdamW").unwrap().contains(&"momentum"));
        assert_eq!(seg.keywords("RandomResize"), None);
        assert_eq!(seg.required("PSPHead").collect::<Vec<_>>(), ["channels", "in_channels", "num_classes"]);
    }
}
