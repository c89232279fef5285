//! What [`crate::python::semantic`] must know of libraries to follow a value.

use super::{Gradient, Role};
use crate::python::semantic::{Call, Expr, Function, LibraryName, Memo, Origins};
use crate::python::syntax::ExprKind;

pub(crate) use super::library::is_known_package;
pub(crate) use super::model::{same_model, wrapped_model};

/// The methods that calling an instance may run, in the order in which they are tried.
pub(crate) const CALLED_METHODS: [&str; 2] = ["__call__", "forward"];

/// This layer's answers, which live as long as the program that they are about.
#[derive(Default)]
pub(crate) struct Caches<'p> {
    pub(super) gradients: Memo<Expr<'p>, Gradient<'p>>,
    pub(super) roles: Memo<Expr<'p>, Option<Role>>,
}

/// Whether a method changes its receiver, where a library's convention says so or says otherwise.
pub(crate) fn is_updating_method(name: &str, has_arguments: bool) -> Option<bool> {
    match name {
        // These two belong to a `GradScaler`, which stays what it was.
        "unscale_" => Some(false),
        "update" if !has_arguments => Some(false),
        "add_module" => Some(true),
        // PyTorch's in-place methods.
        _ if name.ends_with('_') && !name.ends_with("__") => Some(true),
        _ => None,
    }
}

/// Whether the keyword arguments of this class become its attributes.
pub(crate) fn is_namespace(class: LibraryName) -> bool {
    matches!(class.leaf(), "AttrDict" | "EasyDict" | "Munch" | "Namespace" | "SimpleNamespace")
}

/// Whether it hands on the items of its first argument.
pub(crate) fn is_progress_bar(name: LibraryName) -> bool {
    name.package() == "tqdm" || name.is("rich", "track")
}

/// The tensor that `self.register_buffer(name, tensor)` in `init` makes an attribute.
pub(crate) fn registered_attribute<'p>(init: Function<'p>, name: &str) -> Option<Expr<'p>> {
    let is_ours = |call: &Call<'p>| {
        init.stmt.contains(call.expr.stmt())
            && call.positional(0).is_some_and(|key| matches!(key.kind(), ExprKind::Str(key) if key == name))
    };
    init.stmt.file.calls_named("register_buffer").find(is_ours)?.positional(1)
}

/// Lightning keeps the constructor's arguments in `self.hparams`. This is `object.name`, if `object` is that.
pub(crate) fn saved_argument<'p>(object: Expr<'p>, name: &str) -> Option<Origins<'p>> {
    if object.written_name() != Some("hparams") {
        return None;
    }
    let init = object.self_class()?.method("__init__")?;
    Some(init.param_origins(init.params().iter().position(|param| param.name.text == name)?))
}

/// Whether it reads all the arguments of the function that it is in.
pub(crate) fn saves_arguments(call: Call) -> bool {
    call.name() == Some("save_hyperparameters")
}
