//! What a file's data code says about void labels, apart from any one loss.

use rustc_hash::FxHashSet;

use super::library::MASK_FILL_KEYWORDS;
use super::{Fill, LossKind, Role, names};
use crate::python::semantic::{Call, Expr, File, Function, Origin};
use crate::python::syntax::{BinaryOp, ExprKind};

impl<'p> File<'p> {
    /// The void values that the file's datasets, transforms and collate functions put in labels, and that
    /// nothing picks out again. Datasets that it imports from the project count too, with the helpers they call.
    pub fn data_fills(self) -> Vec<Fill<'p>> {
        let made = self.calls().filter(|call| !call.is_method_call()).map(|call| Origin::Expr(call.expr));
        let getter =
            |made: Origin<'p>| Some((made, made.instance_of()?.method("__getitem__")?.bound_to(made)));
        let (datasets, getters): (Vec<_>, Vec<_>) = made.filter_map(getter).unzip();
        let classes =
            datasets.iter().filter_map(|made| made.instance_of()).flat_map(|class| class.ancestry());
        let helpers = getters.iter().flat_map(|getter| getter.stmt.effects()).filter_map(Expr::function);
        let mut foreign: Vec<_> = classes.map(|class| class.stmt).chain(helpers.map(|it| it.stmt)).collect();
        foreign.retain(|stmt| stmt.file != self);
        foreign.dedup();

        let exprs = self.exprs().chain(foreign.iter().flat_map(|stmt| stmt.exprs()));
        let mut fills: Vec<_> =
            exprs.filter_map(Expr::label_fill).filter(|fill| fill.is_for_any_loss()).collect();
        let files: FxHashSet<_> = foreign.iter().map(|stmt| stmt.file).chain([self]).collect();
        fills.retain(|fill| !files.iter().any(|file| file.tests_labels_for(fill.value)));
        fills
    }

    /// A library dataset whose labels hold 255, and a note that says so.
    pub fn void_label_supplier(self) -> Option<(Expr<'p>, &'static str)> {
        let supplier = self.voc_dataset().or_else(|| self.cityscapes_train_ids())?;
        let remaps = |call: Call| matches!(call.name(), Some("clamp" | "clamp_" | "clip" | "where"));
        let bounds_labels = |expr: Expr| {
            matches!(expr.kind(), ExprKind::Compare { .. })
                && expr
                    .parent()
                    .and_then(Expr::assigned_value)
                    .is_some_and(|value| value.written_name() != Some("train_id"))
        };
        if self.tests_labels_for(255) || self.calls().any(remaps) || self.exprs().any(bounds_labels) {
            return None;
        }
        Some(supplier)
    }

    fn voc_dataset(self) -> Option<(Expr<'p>, &'static str)> {
        let made =
            self.calls().find(|call| call.library_name().is_some_and(|name| name.has_void_labels()))?;
        Some((made.expr, "its masks mark the borders of objects with 255"))
    }

    fn cityscapes_train_ids(self) -> Option<(Expr<'p>, &'static str)> {
        if !self.exprs().any(|expr| expr.written_name() == Some("Cityscapes")) {
            return None;
        }
        let ids =
            self.exprs().find(|expr| expr.as_attribute().is_some_and(|(_, name)| name == "train_id"))?;
        Some((ids, "Cityscapes' `train_id` is 255 for unlabelled pixels"))
    }

    /// Whether the file picks out labels of this value somewhere, which is how they get masked or remapped.
    pub fn tests_labels_for(self, value: i64) -> bool {
        self.exprs().any(|expr| {
            let is_method = || expr.as_call().is_some_and(|call| matches!(call.name(), Some("eq" | "ne")));
            let is_refill =
                || expr.parent().and_then(Expr::assigned_value).and_then(Expr::int) == Some(value);
            let is_void = |side: Expr| side.int() == Some(value) || side.has_role(Role::VoidLabel);
            (matches!(expr.kind(), ExprKind::Compare { .. }) || is_method())
                && expr.children().any(is_void)
                && !is_refill()
        })
    }
}

impl<'p> Expr<'p> {
    /// The void value with which this expression fills something that is named as a label.
    fn label_fill(self) -> Option<Fill<'p>> {
        if let Some((whole, _)) = self.as_subscript() {
            let value = self.assigned_value()?;
            return if whole.has_role(Role::Label) { Fill::of(value) } else { None };
        }
        let call = self.as_call()?;
        let stated = MASK_FILL_KEYWORDS.iter().find_map(|keyword| call.written_keyword(keyword));
        if let Some(fill) = stated.and_then(|arg| Fill::of(self.at(arg.value))) {
            return Some(fill);
        }
        // This runs on every call of a file, so the names are read before any value is followed.
        let mut subjects = [call.positional(0), call.receiver(), self.assigned_to()].into_iter().flatten();
        if !subjects.any(|it| it.written_name().is_some_and(|name| Role::Label.is_suggested_by(name))) {
            return None;
        }
        call.operation().or_else(|| call.through_layer(call))?.fill()
    }
}

impl Fill<'_> {
    /// Whether it is in code that prepares data, not in code that draws it, serves evaluation only or has a loss of its own.
    fn is_for_any_loss(self) -> bool {
        let is_stated = self
            .at
            .parent()
            .and_then(Expr::as_call)
            .is_some_and(|call| MASK_FILL_KEYWORDS.iter().any(|key| call.written_keyword(key).is_some()));
        let Some(function) = self.at.function() else { return is_stated };
        let has_loss =
            function.stmt.calls().any(|call| call.losses().iter().any(|loss| loss.kind != LossKind::Other));
        let is_dataset = function
            .class()
            .is_some_and(|class| class.method("__getitem__").is_some() || class.method("__call__").is_some());
        let serves_evaluation = || {
            let mut uses = self.at.file.exprs().filter(|it| it.as_name() == Some(function.name())).peekable();
            uses.peek().is_some() && uses.all(|used| used.function().is_some_and(Function::only_reports))
        };
        // A mask of 0 and 255 that is divided by 255 holds 0 and 1.
        let is_scaled = function.stmt.exprs().any(|expr| match *expr.kind() {
            ExprKind::Binary { left, op: BinaryOp::Div | BinaryOp::FloorDiv, right } => {
                expr.at(left).has_role(Role::Label) && Fill::of(expr.at(right)).is_some()
            }
            _ => false,
        });
        is_stated
            || (!has_loss
                && !is_scaled
                && (is_dataset || names::prepares_data(function.name()))
                && !function.only_reports()
                && !serves_evaluation())
    }
}
