//! Data loaders, and the project's datasets behind them.

use super::library::Framework;
use crate::python::semantic::{Argument, Call, Expr, File, Function, Origin};

#[derive(Clone, Copy)]
pub struct DataLoader<'p> {
    pub call: Call<'p>,
    pub framework: Framework,
    /// A subclass may have changed what the arguments mean.
    pub is_subclass: bool,
}

impl<'p> DataLoader<'p> {
    pub fn option(self, name: &str) -> Argument<'p> {
        let order: &[&str] = match self.framework {
            _ if self.is_subclass => &["dataset"],
            Framework::Torch => &[
                "dataset",
                "batch_size",
                "shuffle",
                "sampler",
                "batch_sampler",
                "num_workers",
                "collate_fn",
                "pin_memory",
                "drop_last",
            ],
            Framework::MegEngine => &["dataset", "sampler", "transform", "collator", "num_workers"],
        };
        self.call.argument(order.iter().position(|option| *option == name), name)
    }

    /// The `num_workers` argument, if it is known to start some.
    pub fn started_workers(self) -> Option<Expr<'p>> {
        let workers = self.option("num_workers").given()?;
        workers.constants()?.iter().all(|constant| constant.value.is_truthy()).then_some(workers)
    }

    /// How it asks for its workers to be started, if it does. `"?"` if that cannot be seen.
    pub fn start_method(self) -> Option<&'p str> {
        let context = self.option("multiprocessing_context").given()?;
        let named = context.values().only().and_then(Origin::as_call).and_then(|call| call.positional(0));
        Some(named.unwrap_or(context).string().unwrap_or("?"))
    }

    /// The constructions of its datasets, inside any `Subset` or `random_split`.
    pub fn datasets(self) -> Vec<Call<'p>> {
        let (mut pending, mut found) = (Vec::from_iter(self.option("dataset").given()), Vec::new());
        for _ in 0..8 {
            for origin in pending.pop().map(Expr::values).unwrap_or_default().present() {
                let made =
                    if let Origin::Part { whole, .. } = origin { whole.as_call() } else { origin.as_call() };
                match made.map(|call| (call, call.library_name().map(|name| name.leaf()))) {
                    Some((call, Some("Subset" | "random_split"))) => {
                        pending.extend(call.argument(0, "dataset").given())
                    }
                    Some((call, _)) => found.push(call),
                    None => {}
                }
            }
        }
        found
    }

    /// The `__getitem__` of each of its datasets that the project defines.
    pub fn item_getters(self) -> Vec<Function<'p>> {
        let datasets = self.datasets().into_iter().map(|made| Origin::Expr(made.expr));
        datasets
            .filter_map(|dataset| Some(dataset.instance_of()?.method("__getitem__")?.bound_to(dataset)))
            .collect()
    }

    /// Its `collate_fn`, if the project defines it.
    pub fn collator(self) -> Option<Function<'p>> {
        match self.option("collate_fn").given()?.values().only()? {
            Origin::Function(function) => Some(function),
            object => Some(object.instance_of()?.method("__call__")?.bound_to(object)),
        }
    }
}

impl<'p> Call<'p> {
    pub fn as_loader(self) -> Option<DataLoader<'p>> {
        if self.callee().imported_name().is_some_and(|name| !name.ends_with("Loader")) {
            return None;
        }
        let direct = self.library_name().filter(|name| name.is_loader());
        let inherited = || {
            Origin::Expr(self.expr).instance_of()?.library_bases().into_iter().find(|base| base.is_loader())
        };
        let framework = direct.or_else(inherited)?.framework().unwrap_or(Framework::Torch);
        Some(DataLoader { call: self, framework, is_subclass: direct.is_none() })
    }
}

impl<'p> Expr<'p> {
    /// The loaders that iterating over this runs, inside any `enumerate`, `iter` or progress bar.
    pub fn loaders(self) -> Vec<DataLoader<'p>> {
        let (mut pending, mut found) = (vec![self], Vec::new());
        for _ in 0..8 {
            for call in pending
                .pop()
                .map(Self::values)
                .unwrap_or_default()
                .iter()
                .filter_map(|origin| origin.as_call())
            {
                found.extend(call.as_loader());
                pending.extend(call.iterated());
            }
        }
        found
    }
}

impl<'p> File<'p> {
    /// Each construction of a loader, once for each way of reaching it.
    pub fn loaders(self) -> Vec<DataLoader<'p>> {
        let made = self
            .calls()
            .filter(|call| !call.args().is_empty() && !call.is_method_call() && call.as_loader().is_some());
        let reached =
            made.flat_map(|call| call.expr.in_each_context()).filter(|expr| !expr.stmt().is_skipped());
        reached.filter_map(|expr| expr.as_call()?.as_loader()).collect()
    }

    /// How the file asks for processes to be started, if it does. `"?"` if that cannot be seen.
    pub fn start_method(self) -> Option<&'p str> {
        let chosen = self
            .calls_named("set_start_method")
            .next()
            .map(|call| call.argument(0, "method").given().and_then(Expr::string).unwrap_or("?"));
        // Processes that `mp.spawn` starts spawn their own in turn.
        chosen.or_else(|| self.calls_named("spawn").next().map(|_| "spawn"))
    }
}
