//! The top-level keys that a runner reads. Every other name is a variable.

use crate::config::Generation;

use super::Setup;
use crate::frameworks::openmmlab::node::Node;

const BOTH: &[&str] = &[
    "model",
    "train_cfg",
    "test_cfg",
    "auto_scale_lr",
    "custom_hooks",
    "custom_imports",
    "load_from",
    "work_dir",
    "log_level",
    "find_unused_parameters",
];

const NEW: &[&str] = &[
    "train_dataloader",
    "val_dataloader",
    "test_dataloader",
    "val_cfg",
    "optim_wrapper",
    "param_scheduler",
    "val_evaluator",
    "test_evaluator",
    "default_hooks",
    "data_preprocessor",
    "resume",
    "launcher",
    "env_cfg",
    "log_processor",
    "visualizer",
    "default_scope",
    "randomness",
    "experiment_name",
    "runner_type",
    "model_wrapper_cfg",
    "compile",
    "tta_model",
    "tta_pipeline",
];

const OLD: &[&str] = &[
    "data",
    "optimizer",
    "optimizer_config",
    "lr_config",
    "momentum_config",
    "runner",
    "total_epochs",
    "total_iters",
    "workflow",
    "evaluation",
    "checkpoint_config",
    "log_config",
    "fp16",
    "resume_from",
    "auto_resume",
    "dist_params",
    "cudnn_benchmark",
    "opencv_num_threads",
    "mp_start_method",
];

impl<'c> Setup<'c> {
    /// The keys of the config's generation, or of both if it shows none.
    pub fn runner_keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        let (new, old) = match self.facts.generation {
            Some(Generation::New) => (NEW, &[][..]),
            Some(Generation::Old) => (&[][..], OLD),
            None => (NEW, OLD),
        };
        BOTH.iter().chain(new).chain(old).copied()
    }

    pub fn is_key_of_any_generation(&self, name: &str) -> bool {
        [BOTH, NEW, OLD].iter().any(|keys| keys.contains(&name))
    }

    pub fn is_consumed(&self, name: &str) -> bool {
        let model_has_it = || self.top("model").is_some_and(|model| model.get(name).is_some());
        self.runner_keys().any(|key| key == name) && !(name == "data_preprocessor" && model_has_it())
    }

    pub fn consumed(&self) -> impl Iterator<Item = Node<'c>> {
        let names = self.config.values.entries().filter_map(|entry| entry.key.as_str());
        names.filter(|name| self.is_consumed(name)).filter_map(|name| self.top(name))
    }
}
