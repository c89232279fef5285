//! The heads of a model.

use super::Setup;
use crate::frameworks::openmmlab::facts::{Framework, HeadTrial};
use crate::frameworks::openmmlab::node::{Fact, Node};
use crate::frameworks::openmmlab::project::OwnClass;

/// Their classes come from text, or are not the dataset's.
const OTHER_CLASSES: &[&str] = &["STDCHead", "SideAdapterCLIPHead", "GroundingDINOHead", "ATSSVLFusionHead"];

/// They classify masks, not pixels, and their `out_channels` is the width of a feature.
const MASK_CLASSIFIERS: &[&str] = &["MaskFormerHead", "Mask2FormerHead"];

const LOSS_METHODS: &[&str] = &["loss", "losses", "loss_by_feat", "forward_train"];

impl<'c> Setup<'c> {
    /// The segmentation head whose prediction is the result: the last decode head.
    pub fn main_head(&self) -> Option<Node<'c>> {
        let head = self.heads_under("decode_head").pop()?;
        if head.is_type(OTHER_CLASSES) { None } else { Some(head) }
    }

    /// The segmentation heads that are trained on the dataset's labels, decode heads first.
    pub fn seg_heads(&self) -> Vec<Node<'c>> {
        let heads = ["decode_head", "auxiliary_head"].into_iter().flat_map(|key| self.heads_under(key));
        heads.filter(|head| !head.is_type(OTHER_CLASSES)).collect()
    }

    /// Those of [`Self::seg_heads`] that compute `loss_decode` pixel by pixel, in the framework's way.
    pub fn pixel_heads(&self) -> impl Iterator<Item = Node<'c>> {
        self.seg_heads().into_iter().filter(|head| !self.classifies_masks(head) && self.has_usual_loss(head))
    }

    pub fn classifies_masks(&self, head: &Node) -> bool {
        head.is_type(MASK_CLASSIFIERS)
            || self.own_head(head).is_some_and(|own| own.includes(MASK_CLASSIFIERS))
    }

    /// What is recorded of the built-in head that this one is, or extends.
    pub fn head_trial(&self, head: &Node) -> Option<&'static HeadTrial> {
        let Some(own) = self.own_head(head) else { return HeadTrial::of(head.type_name()?) };
        let inherited = HeadTrial::all().filter(|(class, _)| own.includes(&[class]));
        inherited.min_by_key(|(class, trial)| (trial.usual_loss, *class)).map(|(_, trial)| trial)
    }

    /// The project's classes behind a head whose type is not built in.
    fn own_head(&self, head: &Node) -> Option<OwnClass<'c>> {
        let name = head.type_name()?;
        if self.facts.has_type(name) { None } else { self.own_class(name) }
    }

    /// Whether the head is built in, or is a class of the project that leaves the loss to its base class.
    pub fn has_usual_loss(&self, head: &Node) -> bool {
        head.type_name().is_none_or(|name| {
            self.facts.has_type(name)
                || self
                    .own_class(name)
                    .is_some_and(|own| !own.overrides(LOSS_METHODS) && own.is_rooted_in(self.facts))
        })
    }

    /// The number of maps that a pixel head puts out.
    pub fn channels(&self, head: &Node<'c>) -> Option<Fact<'c, i64>> {
        let is_default =
            head.lacks("out_channels") || head.get("out_channels").is_some_and(|it| it.value.is_none());
        head.int(if is_default { "num_classes" } else { "out_channels" })
    }

    /// The `num_classes` of the heads that predict the dataset's classes, in any framework.
    pub fn head_counts(&self) -> Vec<Fact<'c, i64>> {
        let Some(model) = self.top("model") else { return Vec::new() };
        let heads = match self.facts.framework {
            Some(Framework::Seg) => self.seg_heads(),
            Some(Framework::Det) => detection_heads(&model),
            Some(Framework::Pretrain) if model.type_name().is_none_or(|name| name == "ImageClassifier") => {
                model.each("head")
            }
            _ => Vec::new(),
        };
        heads.iter().filter_map(|head| head.int("num_classes")).collect()
    }

    /// Whether a head's `num_classes` is right for data with `count` classes.
    pub fn suits(&self, classes: &Fact<i64>, count: i64) -> bool {
        let name = classes.node.parent().and_then(Node::type_name);
        // A head of the project's own may add a background class, or leave one out.
        let is_own = name.is_some_and(|name| !self.facts.has_type(name));
        // With a loss of its own it may predict more, such as the parents of a hierarchy of classes.
        let has_own_loss = || classes.node.parent().is_some_and(|head| !self.has_usual_loss(head));
        classes.value == count
            || self.is(Framework::Seg) && (classes.value, count) == (1, 2)
            || is_own
                && (classes.value.abs_diff(count) == 1
                    || classes.value > count && self.is(Framework::Seg) && has_own_loss())
    }

    /// Whether a head predicts the same classes as the main one. A project's own head or model may have
    /// another task, such as finding edges.
    pub fn is_main_or_alike(&self, head: &Node) -> bool {
        let is_side_task =
            self.has_own_model() && head.int("num_classes").is_some_and(|classes| classes.value <= 2);
        self.main_head().is_some_and(|main| std::ptr::eq(main.value, head.value))
            || self.has_usual_loss(head) && !is_side_task
    }

    /// The count that every head should have: that of the data, or else that of the main head.
    pub fn intended_class_count(&self) -> Option<i64> {
        self.class_count()
            .map(|classes| classes.count)
            .or_else(|| Some(self.main_head()?.int("num_classes")?.value))
    }

    fn has_own_model(&self) -> bool {
        self.top("model").and_then(|model| model.type_name()).is_some_and(|name| !self.facts.has_type(name))
    }

    /// The segmentation heads under `key`. The framework trains a list of heads on one label map, but a
    /// project writes a model of its own around such a list to give each head its own task, so those are left out.
    fn heads_under(&self, key: &str) -> Vec<Node<'c>> {
        let Some(model) = self.top("model") else { return Vec::new() };
        let heads = model.each(key);
        let has_several_tasks = heads.len() > 1 && self.has_own_model();
        if self.is(Framework::Seg) && !has_several_tasks { heads } else { Vec::new() }
    }
}

/// Leaves out `rpn_head` and `semantic_head`, which have classes of their own.
fn detection_heads<'c>(model: &Node<'c>) -> Vec<Node<'c>> {
    let owners = std::iter::once(model.clone()).chain(model.each("roi_head"));
    let keys = ["bbox_head", "mask_head", "mask_iou_head", "point_head", "glbctx_head"];
    let heads = owners.flat_map(|owner| keys.into_iter().flat_map(move |key| owner.each(key)));
    heads.filter(|head| !head.is_type(OTHER_CLASSES)).collect()
}

impl Node<'_> {
    pub fn is_softmax_cross_entropy(&self) -> bool {
        let is_off = |key| self.lacks(key) || self.flag(key).is_some_and(|flag| !flag.value);
        self.is_type(&["CrossEntropyLoss"]) && is_off("use_sigmoid") && is_off("use_mask")
    }
}
