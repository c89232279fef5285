//! What OpenMMLab's runners know by name: the packages, the top-level keys, and the generation that they show.

use self::Generation::{New, Old};
use self::Sign::{Nothing, Strong, Weak};

/// The packages whose configs mmengine can inherit from, as in `mmseg::fcn/fcn.py`.
pub(crate) const PACKAGES: &[&str] = &[
    "mmaction",
    "mmagic",
    "mmcls",
    "mmdet",
    "mmdet3d",
    "mmedit",
    "mmfewshot",
    "mmflow",
    "mmgen",
    "mmhuman3d",
    "mmocr",
    "mmpose",
    "mmpretrain",
    "mmrazor",
    "mmrotate",
    "mmseg",
    "mmselfsup",
    "mmtrack",
    "mmyolo",
];

/// The top-level keys that a runner reads, each with the one generation that does, if not both. Every other
/// name is a variable.
const RUNNER_KEYS: &[(&str, Option<Generation>, Sign)] = &[
    ("model", None, Weak),
    ("train_cfg", None, Weak),
    ("test_cfg", None, Weak),
    ("auto_scale_lr", None, Strong),
    ("custom_hooks", None, Strong),
    ("custom_imports", None, Strong),
    ("load_from", None, Nothing),
    ("work_dir", None, Nothing),
    ("log_level", None, Nothing),
    ("find_unused_parameters", None, Nothing),
    ("train_dataloader", Some(New), Strong),
    ("val_dataloader", Some(New), Strong),
    ("test_dataloader", Some(New), Strong),
    ("val_cfg", Some(New), Weak),
    ("optim_wrapper", Some(New), Strong),
    ("param_scheduler", Some(New), Strong),
    ("val_evaluator", Some(New), Strong),
    ("test_evaluator", Some(New), Strong),
    ("default_hooks", Some(New), Strong),
    ("data_preprocessor", Some(New), Nothing),
    ("resume", Some(New), Nothing),
    ("launcher", Some(New), Nothing),
    ("env_cfg", Some(New), Weak),
    ("log_processor", Some(New), Nothing),
    ("visualizer", Some(New), Weak),
    ("default_scope", Some(New), Strong),
    ("randomness", Some(New), Nothing),
    ("experiment_name", Some(New), Nothing),
    ("runner_type", Some(New), Nothing),
    ("model_wrapper_cfg", Some(New), Nothing),
    ("compile", Some(New), Nothing),
    ("tta_model", Some(New), Nothing),
    ("tta_pipeline", Some(New), Nothing),
    ("data", Some(Old), Weak),
    ("optimizer", Some(Old), Weak),
    ("optimizer_config", Some(Old), Weak),
    ("lr_config", Some(Old), Weak),
    ("momentum_config", Some(Old), Nothing),
    ("runner", Some(Old), Weak),
    ("total_epochs", Some(Old), Nothing),
    ("total_iters", Some(Old), Nothing),
    ("workflow", Some(Old), Nothing),
    ("evaluation", Some(Old), Weak),
    ("checkpoint_config", Some(Old), Weak),
    ("log_config", Some(Old), Weak),
    ("fp16", Some(Old), Nothing),
    ("resume_from", Some(Old), Nothing),
    ("auto_resume", Some(Old), Nothing),
    ("dist_params", Some(Old), Nothing),
    ("cudnn_benchmark", Some(Old), Nothing),
    ("opencv_num_threads", Some(Old), Nothing),
    ("mp_start_method", Some(Old), Nothing),
];

/// Any of these makes a config one for mmengine.
const ONLY_UNDER_MMENGINE: [&str; 5] =
    ["default_scope", "optim_wrapper", "train_dataloader", "val_dataloader", "test_dataloader"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// mmcv 1.x: mmsegmentation 0.x and mmdetection 2.x.
    Old,
    /// mmengine.
    New,
}

impl Generation {
    /// The generation that a config shows, if any. `has` tells whether it sets a dotted path.
    pub(in crate::config) fn of(has: impl Fn(&str) -> bool) -> Option<Self> {
        // A stray new key, or a variable that happens to have its name, does not make an old config new.
        if has("data.train") && !has("train_dataloader.dataset") && !has("default_scope") {
            Some(Old)
        } else if ONLY_UNDER_MMENGINE.into_iter().any(&has) {
            Some(New)
        } else if has("data") {
            Some(Old)
        } else if has("model.data_preprocessor") {
            Some(New)
        } else {
            None
        }
    }
}

/// What a top-level name says of a file that is not yet known to be a config.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::config) enum Sign {
    /// Little else uses the name.
    Strong,
    /// Plenty of scripts have it too.
    Weak,
    Nothing,
}

impl Sign {
    pub(in crate::config) fn of(name: &str) -> Self {
        RUNNER_KEYS.iter().find(|(key, ..)| *key == name).map_or(Nothing, |&(.., sign)| sign)
    }
}

/// The keys that the runner of `generation` reads, or without one, those of both.
pub(crate) fn runner_keys(generation: Option<Generation>) -> impl Iterator<Item = &'static str> {
    let is_read =
        move |only: Option<Generation>| only.is_none() || generation.is_none() || only == generation;
    RUNNER_KEYS.iter().filter(move |(_, only, _)| is_read(*only)).map(|&(key, ..)| key)
}
