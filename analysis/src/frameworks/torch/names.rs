//! What an author's choice of name suggests. It is consulted only where the value itself cannot be seen.

/// Whether one of the words of a `snake_case` or `CamelCase` name is in `words`, in singular or plural.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let bytes = name.as_bytes();
    let starts_word = |at: usize| {
        let next_is_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || next_is_lower)
    };
    let mut start = 0;
    (0..=bytes.len()).any(|at| {
        let is_letter = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
        if is_letter && (at == start || !starts_word(at)) {
            return false;
        }
        let word = &bytes[start..at];
        start = at + usize::from(!is_letter);
        let singular = word.strip_suffix(b"s").unwrap_or(word);
        words
            .iter()
            .any(|known| [word, singular].iter().any(|form| form.eq_ignore_ascii_case(known.as_bytes())))
    })
}

pub fn is_loss(name: &str) -> bool {
    let has_loss = name.as_bytes().windows(4).any(|part| part.eq_ignore_ascii_case(b"loss"));
    (has_loss
        && !has_word(
            name,
            &["gloss", "glosse", "glossary", "glossy", "lossless", "lossy", "blossom", "colossal"],
        ))
        || has_word(name, &["criterion", "criteria"])
}

/// `loss_weights` and `get_loss_mask` name something for a loss, but `loss_mask` is the loss of masks.
pub fn is_part_for_loss(name: &str) -> bool {
    let last = name.rsplit('_').next().unwrap_or(name);
    has_word(last, &["weight", "scale", "factor", "coef"])
        || (has_word(last, &["mask"]) && name.starts_with("get_"))
}

/// Code that watches training and takes no part in it.
#[rustfmt::skip]
pub fn is_reporting(name: &str) -> bool {
    has_word(name, &[
        "eval", "evaluate", "evaluation", "evaluator", "val", "valid", "validate", "validation", "test", "metric",
        "meter", "logger", "logging", "print", "plot", "show", "save", "draw", "vis", "visualize", "visualise",
        "visualization", "history", "record", "report", "write", "summary", "monitor", "track", "tracker",
        "estimate", "display", "colorize", "overlay", "accuracy", "current", "debug",
    ]) || name.ends_with("_log")
}

#[rustfmt::skip]
pub fn is_prediction(name: &str) -> bool {
    has_word(name, &[
        "pred", "prediction", "predict", "predicted", "logit", "output", "out", "score", "prob", "probability",
        "hat", "recon", "embedding", "feature", "feat",
    ]) && !has_word(name, &["teacher", "target", "gt", "channel", "size", "dim", "num", "n", "dir", "path", "weight"])
}

/// Class ids or a label map.
#[rustfmt::skip]
pub fn is_label(name: &str) -> bool {
    has_word(name, &[
        "label", "lbl", "lab", "lb", "target", "tgt", "mask", "msk", "gt", "seg", "segmentation", "segmap", "ann",
        "anno", "annotation", "tag", "truth", "semantic", "trimap",
    ]) && !is_prediction(name)
        && !has_word(name, &["image", "img", "depth", "alpha", "attn", "attention", "color", "colour", "rgb", "soft", "size"])
}

/// Anything that comes from the data and so has no gradient.
#[rustfmt::skip]
pub fn is_data(name: &str) -> bool {
    is_label(name) || is_batch_source(name) || name == "y" || has_word(name, &["true", "batch", "gt", "target", "teacher"])
}

pub fn is_batch_source(name: &str) -> bool {
    has_word(name, &["loader", "dataloader", "trainloader", "testloader", "valloader", "batches", "dl"])
}

#[rustfmt::skip]
pub fn is_hyperparameter(name: &str) -> bool {
    has_word(name, &[
        "alpha", "beta", "gamma", "lam", "lamb", "lambd", "lambda", "lmbda", "eps", "epsilon", "smooth", "margin",
        "temperature", "tau", "scale", "coef", "coeff", "coefficient", "factor", "ratio", "weight", "w", "decay",
        "threshold", "thresh", "epoch", "step", "num", "n", "size", "args", "cfg", "config", "opt", "hparams",
        "device", "dim", "axis", "reduction", "accum", "accumulation",
    ])
}

#[rustfmt::skip]
pub fn is_model(name: &str) -> bool {
    has_word(name, &[
        "model", "net", "network", "module", "student", "encoder", "decoder", "backbone", "classifier", "head",
        "generator", "discriminator", "unet", "cnn", "critic", "actor", "policy",
    ])
}

/// A copy of a model that is not trained.
pub fn is_frozen_model(name: &str) -> bool {
    has_word(
        name,
        &["teacher", "ema", "target", "frozen", "ref", "reference", "momentum", "old", "pretrained"],
    )
}

pub fn is_optimizer(name: &str) -> bool {
    (has_word(name, &["opt", "optim"]) || ["optimizer", "optimiser"].iter().any(|word| name.contains(word)))
        && !has_word(name, &["scheduler", "schedule", "sched", "lr", "wrapper"])
}

pub fn is_ignored_label(name: &str) -> bool {
    has_word(name, &["ignore", "ignored", "void"])
        && has_word(name, &["index", "idx", "label", "lb", "id", "value"])
}

pub fn is_segmentation(name: &str) -> bool {
    has_word(name, &["seg", "segmentation", "semseg", "semantic", "segmenter", "segmentor"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_is_not_mistaken_for_a_word_that_holds_its_letters() {
        for name in ["SegLoss", "regloss", "RankingLoss", "LossY", "focal_losses"] {
            assert!(is_loss(name), "{name}");
        }
        for name in ["gloss", "sign_glosses", "GlossEncoder", "is_lossless", "ColossalAI"] {
            assert!(!is_loss(name), "{name}");
        }
    }

    #[test]
    fn words_are_split_at_case_and_separators() {
        for name in ["seg", "gt_segs", "SegLoss", "BCESegLoss", "seg2", "损失_seg"] {
            assert!(has_word(name, &["seg"]), "{name}");
        }
        for name in ["segment", "segue_loss", "", "SEGMENT"] {
            assert!(!has_word(name, &["seg"]), "{name}");
        }
    }
}
