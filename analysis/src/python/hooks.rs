//! The one door from `python` to `frameworks`.
//!
//! Following a value needs a little knowledge of libraries: `model.to(device)` is `model`, and calling a module
//! runs its `forward`. `index` and `semantic` ask for it here, and name no library themselves.

pub(super) use crate::frameworks::torch::hooks::{
    CALLED_METHODS, Caches, is_known_package, is_namespace, is_progress_bar, is_updating_method,
    registered_attribute, same_model, saved_argument, saves_arguments, wrapped_model,
};
