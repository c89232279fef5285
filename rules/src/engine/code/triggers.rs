//! Text without which a rule cannot fire. Parsing costs far more than the rules, so most files are only scanned.
//!
//! A trigger only decides whether a rule runs. It may match too much, never too little.

use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

pub(crate) struct Trigger(fn(&[u8]) -> bool);

impl Trigger {
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.0(text.as_bytes())
    }
}

/// Compiled when it is first used. `\w` also takes in any byte of a Chinese name.
macro_rules! pattern {
    ($pattern:expr) => {{
        static COMPILED: LazyLock<Regex> = LazyLock::new(|| compile($pattern));
        &*COMPILED
    }};
}

macro_rules! trigger {
    ($pattern:expr) => {
        Trigger(|text| pattern!($pattern).is_match(text))
    };
}

fn compile(pattern: &str) -> Regex {
    let pattern = pattern.replace(r"\w", r"[0-9A-Za-z_\x80-\xff]");
    RegexBuilder::new(&pattern).unicode(false).build().expect("the tests compile every trigger")
}

/// Configs mention losses and loaders too, but have none of these.
pub(crate) static CODE: Trigger = trigger!(r"import |def |backward");

/// A loss is named here, outside a string, or an imported one is trained with.
pub(crate) static LOSS: Trigger = trigger!(
    r#"(?:CrossEntropyLoss|cross_entropy|NLLLoss|nll_loss|BCE|one_hot)[^'"`]|backward ?\(|training_step"#
);

/// A value that is differentiated, or a function that computes one.
pub(crate) static OBJECTIVE: Trigger =
    trigger!(r"(?:def|class) \w*(?:[lL]oss|LOSS|[cC]riteri)|backward ?\(|training_step");

/// The backward pass may be in another file, but then this one steps or counts epochs.
pub(crate) static TRAINING: Trigger = trigger!(r"backward ?\(|training_step|\.step\(|epochs? in |epochs\)");

pub(crate) static EVALUATION_OR_BACKWARD: Trigger = trigger!(r"backward ?\(|\.eval\(\)");
pub(crate) static LOSS_VALUE: Trigger = trigger!(r"backward ?\(|[lL]oss|criteri|[eE]ntropy");
pub(crate) static LOADER: Trigger = trigger!(r"Loader ?\(|Loader as |data_num_workers");
/// A loader is made or used here, or a script starts a run that may make one.
pub(crate) static LOADER_USE: Trigger = Trigger(|text| {
    let at_margin = text
        .split(|&byte| byte == b'\n')
        .filter(|line| line.first().is_some_and(|&first| is_name_byte(first)));
    let mut calls = at_margin.filter(|line| !line.starts_with(b"def ") && !line.starts_with(b"class "));
    pattern!(r"Loader ?\(|Loader as |loader[,):]|batches[,):]").is_match(text)
        || calls.any(|line| pattern!(r"(?:train|test|main|fit|run|eval)\w*\(").is_match(line))
});
pub(crate) static SAMPLER: Trigger = trigger!(r"DistributedSampler|epochs? in ");
pub(crate) static MIXED_PRECISION: Trigger = trigger!(r"autocast|precision ?=");
pub(crate) static SCALING: Trigger = trigger!(r"\.scale\(");
pub(crate) static SLEEP: Trigger = trigger!(r"sleep");
pub(crate) static CUDA_VARIABLE: Trigger = trigger!(r"CUDA_VISIBLE_DEVICES|CUDA_LAUNCH_BLOCKING");
pub(crate) static MODULE_OR_BACKWARD: Trigger = trigger!(r"Module[,)]|backward ?\(|super\(|= nn\.");

/// A statement at the margin that runs something.
pub(crate) static SCRIPT: Trigger =
    trigger!(r"\n(?:for |while |with |try:|if [^_]|(?:[\w., ]+= ?)?[\w.]+\()");

pub(crate) static RESAMPLING: Trigger = trigger!(
    r"cv2?\w*\.resize|[lL]inear['\x22]|cubic['\x22]|['\x22]area|LINEAR|CUBIC|LANCZOS|ANTIALIAS|['\x22]L['\x22]|to_tensor\(|ToTensor|from cv2|Loader\("
);
pub(crate) static CLASS_IDS: Trigger = trigger!(
    r"\.long|int64|LongTensor|cross_entropy|CrossEntropyLoss[^'\x22`]|nll_loss|NLLLoss|one_hot|backward ?\("
);
pub(crate) static RESIZE_CALL: Trigger =
    trigger!(r"[rR]esize ?\(|interpolate ?\(|[uU]psample ?\(|to_tensor|ToTensor|Loader\(");

/// `.numpy()`, other than straight after a detach.
pub(crate) static TO_NUMPY: Trigger = Trigger(|text| {
    memmem::find_iter(text, b".numpy").any(|at| {
        let tensor = text[..at].strip_suffix(b".cpu()").unwrap_or(&text[..at]);
        !tensor.ends_with(b".detach()") && !tensor.ends_with(b".data")
    })
});

/// A statement, not an argument, that starts with `x.to(` or `x.cuda(`.
pub(crate) static BARE_MOVE: Trigger = Trigger(|text| {
    pattern!(r"\.(?:to|cuda)\(").find_iter(text).any(|call| {
        let before = &text[..call.start()];
        let name = before.iter().rev().take_while(|byte| is_name_byte(**byte)).count();
        let margin = before[..before.len() - name].trim_ascii_end();
        let starts_line =
            before[margin.len()..].contains(&b'\n') && !matches!(margin.last(), Some(b'(' | b',' | b'['));
        let line = margin.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let follows_header = margin.ends_with(b";")
            || (margin.ends_with(b":") && !line.ends_with(b"\":") && !line.ends_with(b"':"));
        name > 0
            && (starts_line
                || follows_header
                || (line.contains(&b'#') && before[margin.len()..].contains(&b'\n')))
    })
});

/// `self.x` is given a list or a dict that starts with a call, or that is added to.
pub(crate) static CONTAINER_ON_SELF: Trigger = Trigger(|text| {
    let mut containers = pattern!(r"= ?(?:[\[{]|list\(|dict\(|[a-z.]*OrderedDict\()").find_iter(text);
    containers.any(|container| {
        let line = text[..container.start()].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let name = line.split(|&byte| byte == b':').next().unwrap_or_default().trim_ascii();
        if name.is_empty() || !name.iter().copied().all(is_name_byte) {
            return false;
        }
        let mut uses = memmem::find_iter(text, name).map(|at| (&text[..at], &text[at + name.len()..]));
        let holds_call = pattern!(r"\A\s*(?:#.*\s*)?\[?(?:[^\s,\]]+ ?[:=] ?)?([\w.]+)\(")
            .captures(start_of(&text[container.end()..]));
        let holds_call = holds_call.is_some_and(|call| may_make_layer(&call[1]));
        let is_stored = |(before, after): &(&[u8], &[u8])| {
            let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
            line.starts_with(b"self.")
                && line.ends_with(b"=")
                && pattern!(r"\A[ \t\r]*(?:[#\n]|\z)").is_match(after)
        };
        let is_added_to = |(_, after): (&[u8], &[u8])| {
            let added = pattern!(
                r"\A(?:\.(?:append|extend|update)\(|\.insert\(\w+,| ?\+=|\[.*\] ?=)[\s\[{]*([\w.]+)[()\]\r\n]"
            )
            .captures(start_of(after));
            added.is_some_and(|added| may_make_layer(&added[1]))
        };
        (name.starts_with(b"self.") || uses.clone().any(|it| is_stored(&it)))
            && (holds_call || uses.any(is_added_to))
    })
});

/// Rules out builtins, tensor functions and numbers.
fn may_make_layer(name: &[u8]) -> bool {
    !pattern!(r"\A(?:dict|int|float|str|len|max|min|sum|round|range|tuple|list|None|True|False|[0-9.]+|(?:torch|np|math)\.[a-z_]+|\w*name)\z").is_match(name)
}

/// Capturing is slow on a long text, even when the pattern is anchored.
fn start_of(text: &[u8]) -> &[u8] {
    &text[..text.len().min(300)]
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.') || !byte.is_ascii()
}
