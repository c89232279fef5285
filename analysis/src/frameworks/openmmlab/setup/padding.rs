//! Whether training pads its masks.

use super::{Dataset, Setup, Split};
use crate::frameworks::openmmlab::node::Node;

/// They shrink or turn some images, which leaves a border to fill.
const BORDER_MAKERS: &[&str] = &[
    "RandomResize",
    "RandomChoiceResize",
    "ResizeShortestEdge",
    "RandomRotate",
    "RandomRotFlip",
    "RandomMosaic",
    "RandomCutOut",
];

impl<'c> Setup<'c> {
    /// False only if the whole of every training pipeline is in sight, and nothing in it makes an image
    /// smaller than the size that it is padded to.
    pub fn may_pad_masks(&self) -> bool {
        let datasets = self.datasets(Split::Train);
        datasets.is_empty() || datasets.iter().any(|dataset| self.may_pad(dataset))
    }

    fn may_pad(&self, dataset: &Dataset<'c>) -> bool {
        let pipeline = &dataset.pipeline;
        let is_built_in = |step: &Node| step.type_name().is_some_and(|name| self.facts.has_type(name));
        let loads_images = |step: &Node| step.type_name().is_some_and(|name| name.starts_with("LoadImage"));
        if !pipeline.iter().any(loads_images) || !pipeline.iter().all(is_built_in) {
            return true;
        }
        let padders = pipeline.iter().filter(|step| step.is_type(&["Pad"])).cloned();
        let padders = padders.chain(self.at("model.data_preprocessor"));
        let padded_side = padders.flat_map(|padder| sides(&padder, "size")).max().unwrap_or(0);
        pipeline.iter().any(|step| match step.type_name() {
            Some("Resize") => self.may_shrink_below(step, padded_side),
            Some("RandomCrop") => sides(step, "crop_size").iter().any(|&side| side < padded_side),
            _ => step.is_type(BORDER_MAKERS),
        })
    }

    fn may_shrink_below(&self, resize: &Node, side: i64) -> bool {
        // The short side then depends on the image's shape.
        let keeps_ratio = resize.flag("keep_ratio").map_or(self.is_old(), |flag| flag.value);
        let scale = sides(resize, if self.is_old() { "img_scale" } else { "scale" });
        keeps_ratio || resize.given("ratio_range").is_some() || scale.iter().min().is_none_or(|&it| it < side)
    }
}

fn sides(step: &Node, key: &str) -> Vec<i64> {
    step.each(key).iter().filter_map(|side| side.value.as_int()).collect()
}
