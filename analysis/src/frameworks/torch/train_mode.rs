//! Whether `train()` and `eval()` make any difference to a model.

use rustc_hash::FxHashSet;

use super::library::is_known_package;
use crate::python::semantic::{Class, Expr, LibraryName, Origin, Stmt};

/// Parts of the lower-cased names of the layers and functions that read `training`, or hold a layer that does.
const MODE_READERS: [&str; 12] = [
    "training",
    "dropout",
    "batchnorm",
    "batch_norm",
    "instancenorm",
    "spectral_norm",
    "rrelu",
    "attention",
    "transformer",
    "lstm",
    "gru",
    "rnn",
];

/// With more classes and functions than this, a model is taken to have such a layer somewhere.
const MAX_DEFINITIONS: usize = 40;

impl Expr<'_> {
    /// Whether all the code of this model can be seen, and it computes the same in both modes.
    pub fn ignores_train_mode(self) -> bool {
        let mut search = Search { seen: FxHashSet::default() };
        self.values().all(|model| search.module(model))
    }
}

/// Each method answers whether its subject is seen to be free of the mode.
struct Search<'p> {
    seen: FxHashSet<Stmt<'p>>,
}

impl<'p> Search<'p> {
    fn module(&mut self, module: Origin<'p>) -> bool {
        module.is_module() && module.as_expr().is_some_and(|made| made.walk().all(|part| self.expr(part)))
    }

    fn definition(&mut self, stmt: Stmt<'p>) -> bool {
        !self.seen.insert(stmt)
            || (self.seen.len() <= MAX_DEFINITIONS && stmt.exprs().all(|part| self.expr(part)))
    }

    fn class(&mut self, class: Class<'p>) -> bool {
        class.bases().all(|base| self.callee(base)) && self.definition(class.stmt)
    }

    fn expr(&mut self, expr: Expr<'p>) -> bool {
        if expr.written_name().is_some_and(reads_mode) {
            return false;
        }
        let Some(call) = expr.as_call() else { return true };
        // `nn.Sequential(backbone, *layers)` runs layers that are made somewhere else.
        let holds_others =
            call.is_library("torch", "Sequential") && call.arg_values().any(|it| it.as_call().is_none());
        !holds_others && self.callee(call.callee())
    }

    fn callee(&mut self, callee: Expr<'p>) -> bool {
        // A method of a tensor or a list is harmless, but not one of an object that the model was given.
        let is_given = |owner: Expr| {
            owner.self_class().is_some() && owner.initial_values().iter().any(|it| it.as_expr().is_none())
        };
        let is_method =
            callee.as_attribute().is_some_and(|(owner, _)| !is_given(owner)) && callee.self_class().is_none();
        callee.values().all(|origin| match origin {
            Origin::Library(name) => is_free_of_mode(name),
            Origin::Class(class) => self.class(class),
            Origin::Function(function) => self.definition(function.stmt),
            Origin::Expr(made) if made == callee => is_method,
            _ => self.module(origin),
        })
    }
}

fn reads_mode(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    MODE_READERS.iter().any(|reader| name.contains(reader))
}

fn is_free_of_mode(name: LibraryName) -> bool {
    match name.package() {
        "torch" => name.is_about_tensors() && !reads_mode(name.leaf()),
        "torchvision" | "megengine" | "lightning" | "pytorch_lightning" | "copy" => false,
        "builtins" => name.leaf() != "getattr",
        other => is_known_package(other),
    }
}
