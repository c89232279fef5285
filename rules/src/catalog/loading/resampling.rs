//! Which resizes and conversions change pixel values, in OpenCV, Pillow, torchvision and PyTorch.

use trainlint_analysis::frameworks::torch::{Dtype, Link, OpKind, Operation};
use trainlint_analysis::python::semantic::{Argument, Expr};

use super::image_format::{Format, formats_before};
use crate::engine::code::edits;
use crate::{Edit, Fix, Severity};

const BLENDS: &str = "This resize blends neighbouring class ids into ids that were never there";

const MAY_BLEND: &str = "This resize blends neighbouring class ids, unless the masks are palette images";

const MISPLACED_FLAG: &str =
    "The third argument of `cv2.resize` is `dst`, so this flag is ignored and class ids are blended";

const SCALES: &str =
    "This divides the class ids by 255, so converting them to integers turns them all into 0";

pub(super) struct Damage {
    pub message: &'static str,
    pub severity: Severity,
    /// Never safe, since it changes the labels that a working program trains on.
    pub fix: Option<Fix>,
}

/// Whether another branch of its function, which may be the one taken, resizes the same input with nearest.
pub(super) fn has_nearest_twin(resize: Operation) -> bool {
    let is_nearest = |arg: Expr| {
        arg.string().or(arg.written_name()).is_some_and(|name| name.to_ascii_lowercase().contains("nearest"))
    };
    let may_run =
        |twin: Expr| twin.guards().into_iter().all(|(test, truth)| test.fixed_truth() != Some(!truth));
    let calls = resize.call.expr.function().into_iter().flat_map(|function| function.stmt.calls());
    calls.filter(|call| call.arg_values().any(is_nearest)).filter_map(|call| call.operation()).any(|twin| {
        twin.kind == OpKind::Resize
            && twin.input.zip(resize.input).is_some_and(|(theirs, ours)| theirs.is_written_like(ours))
            && twin.call.expr.contradicts(resize.call.expr)
            && may_run(twin.call.expr)
            && damage(twin).is_none()
    })
}

pub(super) fn damage(operation: Operation) -> Option<Damage> {
    match (operation.kind, operation.package()) {
        (OpKind::ImageToTensor, _) => scaling(operation),
        (OpKind::Resize, Some("cv2")) => opencv(operation),
        (OpKind::Resize, Some("torchvision")) => {
            filtered(operation, "interpolation", "torchvision.transforms.InterpolationMode")
        }
        (OpKind::Resize, None) if operation.name == "resize" => filtered(operation, "resample", "PIL.Image"),
        (OpKind::Resize, Some("torch" | "megengine")) => interpolation(operation),
        _ => None,
    }
}

fn blending(to_nearest: Option<impl IntoIterator<Item = Edit>>) -> Damage {
    let fix = to_nearest.map(|edits| Fix::new("Resize with nearest-neighbour", false, edits));
    Damage { message: BLENDS, severity: Severity::Warning, fix }
}

/// Whether the filter blends, if that can be told from its name.
fn is_smoothing(filter: Expr) -> Option<bool> {
    Some(!filter.library_name()?.leaf().contains("NEAREST"))
}

/// Turns `module.BILINEAR` into `module.NEAREST`. A variable that holds a filter may serve pictures too.
fn rename_filter(filter: Expr, nearest: &str) -> Option<[Edit; 1]> {
    filter.as_attribute()?.0.library_name()?;
    Some([edits::rename_attribute(filter, nearest)?])
}

fn opencv(resize: Operation) -> Option<Damage> {
    match resize.argument("interpolation") {
        Argument::Given(filter) if is_smoothing(filter)? => {
            return Some(blending(rename_filter(filter, "INTER_NEAREST")));
        }
        Argument::Absent => {}
        _ => return None,
    }
    if let Some(flag) = resize.argument("dst").given()
        && is_smoothing(flag) == Some(false)
    {
        let is_last =
            resize.call.arg_values().last() == Some(flag) && resize.call.written_keyword("dst").is_none();
        let named =
            Fix::new("Pass it as `interpolation=`", false, [Edit::before(flag.location(), "interpolation=")]);
        return Some(Damage {
            message: MISPLACED_FLAG,
            severity: Severity::Warning,
            fix: is_last.then_some(named),
        });
    }
    let argument = resize.call.receiver().map(|cv2| format!("interpolation={}.INTER_NEAREST", cv2.text()));
    Some(blending(argument.and_then(|argument| Some([edits::add_argument(resize.call, &argument)?]))))
}

/// Pillow and torchvision, which resize a palette image and a `tv_tensors.Mask` with nearest-neighbour.
fn filtered(resize: Operation, keyword: &str, filters: &str) -> Option<Damage> {
    if resize.input?.history_has(|link| link.operation().is_some_and(|step| step.name == "Mask")) {
        return None;
    }
    match resize.argument(keyword) {
        Argument::Given(filter) if is_smoothing(filter)? => {
            return Some(blending(rename_filter(filter, "NEAREST")));
        }
        Argument::Absent => {}
        _ => return None,
    }
    let damage = blending(add_nearest(resize, keyword, filters));
    let formats = formats_before(resize);
    // An array's own `resize` method is another thing, and only changes its shape.
    let has_no_palette = |format: &Format| match format {
        Format::Image { mode } => !matches!(*mode, Some("P" | "1")),
        Format::Array => resize.library.is_some(),
        Format::Opened | Format::Unknown => false,
    };
    if formats.iter().any(has_no_palette) {
        return Some(damage);
    }
    if formats.contains(&Format::Opened) {
        return Some(Damage { message: MAY_BLEND, severity: Severity::Info, ..damage });
    }
    None
}

/// A transform object gets none, since pictures may go through it too.
fn add_nearest(resize: Operation, keyword: &str, filters: &str) -> Option<Vec<Edit>> {
    if resize.is_layer() {
        return None;
    }
    let (filters, import) = edits::spell_module(resize.call.expr, filters)?;
    let argument = edits::add_argument(resize.call, &format!("{keyword}={filters}.NEAREST"))?;
    // `import PIL` alone does not load `PIL.Image`.
    if import.is_some() && resize.library.is_none() {
        return None;
    }
    Some(import.into_iter().chain([argument]).collect())
}

fn interpolation(resize: Operation) -> Option<Damage> {
    let mode = resize.argument("mode").given()?;
    let name = mode.string()?;
    if !name.ends_with("linear") && !matches!(name, "bicubic" | "area") {
        return None;
    }
    Some(blending(nearest_mode(resize, mode)))
}

fn nearest_mode(resize: Operation, mode: Expr) -> Option<Vec<Edit>> {
    if resize.is_layer() {
        return None;
    }
    // Nearest-neighbour refuses these two.
    let extras =
        ["align_corners", "antialias"].into_iter().filter(|name| resize.argument(name) != Argument::Absent);
    let extras = extras.map(|name| resize.call.written_keyword(name)).collect::<Option<Vec<_>>>()?;
    let mut edits = edits::remove_arguments(resize.call, &extras)?;
    let nearest = if mode.text().starts_with('\'') { "'nearest'" } else { "\"nearest\"" };
    edits.push(Edit::replace(mode.location(), nearest));
    Some(edits)
}

/// `ToTensor` divides 8-bit images by 255, and leaves wider ones alone.
fn scaling(conversion: Operation) -> Option<Damage> {
    let is_wide = conversion.input?.history_has(|link| {
        matches!(link.image_mode(), Some("I" | "I;16" | "F"))
            || matches!(link, Link::Operation(it) if it.dtype().is_some_and(|dtype| dtype != Dtype::Other))
    });
    if is_wide {
        return None;
    }
    Some(Damage { message: SCALES, severity: Severity::Warning, fix: without_scaling(conversion) })
}

fn without_scaling(conversion: Operation) -> Option<Fix> {
    // Unlike `to_tensor`, it refuses an array.
    let formats = formats_before(conversion);
    let is_image = |format: &Format| matches!(format, Format::Opened | Format::Image { .. });
    if conversion.is_layer() || formats.is_empty() || !formats.iter().all(is_image) {
        return None;
    }
    let edit = edits::rename_attribute(conversion.call.callee(), "pil_to_tensor")?;
    Some(Fix::new("Use `pil_to_tensor`, which does not scale", false, [edit]))
}
