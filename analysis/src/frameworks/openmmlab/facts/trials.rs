//! How mmsegmentation's parts behave in a training step. `scripts/record_mmseg.py` runs them and writes the data.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

static TRIALS: LazyLock<Trials> = LazyLock::new(|| {
    serde_json::from_str(include_str!("mmseg-trials.json")).expect("a test parses the file")
});

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Trials {
    single_image: FxHashMap<&'static str, SingleImageTrial>,
    heads: FxHashMap<&'static str, HeadTrial>,
    losses: FxHashMap<&'static str, LossTrial>,
}

/// A backbone or head that pools an image to one pixel and applies its norm to that, so that batch norm
/// raises at a batch size of 1.
#[derive(Deserialize)]
pub struct SingleImageTrial {
    /// Whether it raises when `norm_cfg` is omitted.
    pub by_default: bool,
    /// Whether it raises even with group norm, because that layer does not take `norm_cfg`.
    pub with_any_norm: bool,
    /// Whether it raises only if `pool_scales` has a 1.
    pub needs_scale_one: bool,
}

impl SingleImageTrial {
    /// `None` if the class has no such failure.
    pub fn of(class: &str) -> Option<&'static Self> {
        TRIALS.single_image.get(class)
    }
}

#[derive(Deserialize)]
pub struct HeadTrial {
    /// What it trains on when given only the arguments that all heads share. `None` if those are not enough.
    pub features: Option<Features>,
    /// Whether `BaseDecodeHead` calls its losses, passing `weight` and `ignore_index`.
    pub usual_loss: bool,
}

/// How many of the backbone's outputs a head takes, which makes `in_channels` a number or a list.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Features {
    One,
    Many,
}

impl HeadTrial {
    pub(in crate::frameworks::openmmlab) fn all() -> impl Iterator<Item = (&'static str, &'static Self)> {
        TRIALS.heads.iter().map(|(&class, trial)| (class, trial))
    }

    pub fn of(class: &str) -> Option<&'static Self> {
        TRIALS.heads.get(class)
    }
}

#[derive(Deserialize)]
pub struct LossTrial {
    /// Whether it takes the arguments that `BaseDecodeHead` passes.
    pub fits_usual_head: bool,
    /// Whether it trains with a `class_weight` that is longer than the number of classes.
    pub takes_spare_weights: bool,
}

impl LossTrial {
    pub fn of(class: &str) -> Option<&'static Self> {
        TRIALS.losses.get(class)
    }
}
