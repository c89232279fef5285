//! What kind of object a mask is when it is resized or converted, which decides what that does to its values.

use trainlint_analysis::frameworks::torch::{Link, OpKind, Operation};
use trainlint_analysis::python::semantic::Origin;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format<'p> {
    /// A Pillow image in the mode of its file, which may be a palette.
    Opened,
    /// A Pillow image that the code has converted, or made from an array.
    Image {
        mode: Option<&'p str>,
    },
    /// An array or a tensor.
    Array,
    Unknown,
}

/// The format of the operation's input, for each branch of its history.
pub(super) fn formats_before(operation: Operation<'_>) -> Vec<Format<'_>> {
    let later_first = operation.call.operations().into_iter();
    let mut earlier_layers = later_first.skip_while(|layer| layer.settings != operation.settings).skip(1);
    if let Some(format) = earlier_layers.find_map(format_after) {
        return vec![format];
    }
    let Some(input) = operation.input else { return Vec::new() };
    let mut formats = Vec::new();
    input.trace(|link| {
        let format = match link {
            Link::Operation(step) => format_after(step),
            Link::Source(origin) => Some(format_of(origin)),
            Link::Arithmetic { .. } | Link::Batch(_) => Some(Format::Array),
            Link::Named(_) | Link::Item(_) | Link::Update(_) => None,
        };
        formats.extend(format);
        format.is_none()
    });
    formats
}

/// `None` if the step keeps the format of its input.
fn format_after(step: Operation<'_>) -> Option<Format<'_>> {
    match (step.package(), step.name) {
        (None, "convert") => Some(match Link::Operation(step).image_mode() {
            None => Format::Unknown,
            mode => Format::Image { mode },
        }),
        (_, "fromarray" | "to_pil_image" | "ToPILImage") => Some(Format::Image { mode: None }),
        (Some("numpy" | "cv2" | "torch"), _) | (_, "pil_to_tensor" | "PILToTensor") => Some(Format::Array),
        _ if step.kind == OpKind::ImageToTensor => Some(Format::Array),
        _ => None,
    }
}

fn format_of(source: Origin<'_>) -> Format<'_> {
    let Some(maker) = source.as_call().and_then(|call| call.library_name()) else { return Format::Unknown };
    match maker.package() {
        "PIL" if maker.leaf() == "open" => Format::Opened,
        "numpy" | "cv2" => Format::Array,
        _ => Format::Unknown,
    }
}
