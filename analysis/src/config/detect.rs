//! Tells configs from other Python files.

use std::sync::LazyLock;

use regex::Regex;

use super::load::is_read_base;
use super::model::Sign;
use super::{BASE_KEY, Dict, Value, is_among, named_assignment};
use crate::python::syntax::{ArgKind, ExprId, ExprKind, StmtKind, Tree};
use crate::source::{Source, is_invisible};

/// Keywords that only OpenMMLab's dicts have, by which a fragment with no `type` is known.
const TELLING_KEYS: &str = "_delete_ auxiliary_head bbox_head by_epoch data_prefix decode_head grad_clip \
    paramwise_cfg roi_head samples_per_gpu val_interval workers_per_gpu";

/// A test on the text that every config passes, and most other files fail, so that they need no parsing.
pub fn may_be_config(source: &Source) -> bool {
    let starts_config = |line: &str| {
        if line.starts_with("with") && line.contains("read_base") {
            return true;
        }
        let Some((name, value)) = line.split_once('=') else { return false };
        let name = name.split(':').next().unwrap_or(name).trim_end_matches(is_invisible);
        let value = value.trim_start_matches([' ', '\t', '[', '(']);
        is_runner_key(name) || value.starts_with("dict") || is_pipeline(name)
    };
    let is_top_level = |line: &&str| line.starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
    let has = |part: &str| memchr::memmem::find(source.text().as_bytes(), part.as_bytes()).is_some();
    if source.is_notebook() {
        return false;
    }
    // However it is indented or misspelled around, since that is an error to report.
    if has(BASE_KEY)
        && source.text().lines().any(|line| line.trim_start_matches(is_invisible).starts_with(BASE_KEY))
    {
        return true;
    }
    let is_module = has("\nclass ") && !has("read_base");
    let lines = source
        .text()
        .lines()
        .map(|line| line.trim_start_matches(|it: char| !it.is_ascii() && is_invisible(it)));
    !is_module && lines.filter(is_top_level).any(starts_config)
}

/// Whether the file names a base, or holds nothing but settings of OpenMMLab's form.
pub fn is_config(tree: &Tree) -> bool {
    if !may_be_config(&tree.source) {
        return false;
    }
    let (mut has_settings, mut is_program) = (false, false);
    for &id in &tree.body {
        match &tree[id].kind {
            StmtKind::With { .. } if is_read_base(tree, id) => return true,
            StmtKind::Error => match Broken::of(tree.text(tree[id].range)) {
                Broken::Bases => return true,
                Broken::Setting => has_settings = true,
                Broken::Program => is_program = true,
                Broken::Other => {}
            },
            StmtKind::AnnAssign { target, .. } if tree.text(tree[*target].range) == BASE_KEY => return true,
            StmtKind::Assign { .. } => match named_assignment(tree, id) {
                Some((BASE_KEY, _)) => return true,
                Some((name, value)) => {
                    has_settings |= is_setting(tree, name, value);
                    is_program |= is_runner_key(name) && is_built(tree, value);
                }
                None => {}
            },
            StmtKind::Class(_) => is_program = true,
            StmtKind::Function(function) => {
                is_program |= function.name.text == "main" || function.name.text.starts_with("test")
            }
            StmtKind::If { branches, .. } => {
                is_program |=
                    branches.iter().any(|(test, _)| tree.text(tree[*test].range).contains("__name__"));
            }
            StmtKind::Expr(expr) => is_program |= is_action(tree, *expr),
            _ => {}
        }
    }
    has_settings && !is_program
}

/// Whether a config's `values` have a key that only OpenMMLab's runners read, or a part that only they give it.
pub fn has_runner_settings(values: &Dict) -> bool {
    fn holds(value: &Value, is_wanted: fn(&str) -> bool) -> bool {
        let entries = value.as_dict().into_iter().flat_map(Dict::entries);
        entries.filter_map(|entry| entry.key.as_str()).any(is_wanted)
            || value.parts().any(|it| holds(it, is_wanted))
    }
    values.entries().any(|entry| match entry.key.as_str().unwrap_or_default() {
        "default_scope" => true,
        name if Sign::of(name) == Sign::Strong || is_pipeline(name) => {
            holds(&entry.value, |key| key == "type")
        }
        // Plenty of other trainers have these two as well.
        name if is_runner_key(name) => holds(&entry.value, |key| {
            is_among(key, TELLING_KEYS) && !matches!(key, "grad_clip" | "val_interval")
        }),
        _ => false,
    })
}

/// What a statement that does not parse was meant to be.
enum Broken {
    Bases,
    Setting,
    Program,
    Other,
}

impl Broken {
    fn of(text: &str) -> Self {
        static SETTING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\A(\w+)\s*=[\s\[]*dict\s*[(（]").expect("the pattern is valid"));
        let text = text.trim_start_matches(is_invisible);
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        if text.starts_with(BASE_KEY) || text.starts_with("with read_base") {
            return Self::Bases;
        }
        if let Some(setting) = SETTING.captures(text) {
            let is_telling = |word| word == "type" || is_among(word, TELLING_KEYS);
            let is_setting = Sign::of(&setting[1]) == Sign::Strong || words.any(is_telling);
            return if is_setting { Self::Setting } else { Self::Other };
        }
        let first = words.next().unwrap_or_default();
        let is_call = text[first.len()..].starts_with('(');
        if is_call || matches!(first, "class" | "def") || text.contains("__name__") {
            Self::Program
        } else {
            Self::Other
        }
    }
}

fn is_runner_key(name: &str) -> bool {
    Sign::of(name) != Sign::Nothing
}

fn is_pipeline(name: &str) -> bool {
    name.ends_with("_pipeline")
}

fn is_setting(tree: &Tree, name: &str, value: ExprId) -> bool {
    if name == "default_scope" {
        return true;
    }
    let parts = &tree.exprs[tree[value].first.0 as usize..=value.0 as usize];
    let is_telling =
        |key: &str| key == "type" || is_among(key, TELLING_KEYS) || Sign::of(name) == Sign::Strong;
    let is_container =
        is_dict_call(tree, value) || matches!(tree[value].kind, ExprKind::Dict(_) | ExprKind::List(_));
    is_container
        && parts.iter().any(|part| match &part.kind {
            ExprKind::Call { callee, args } if tree.text(tree[*callee].range) == "dict" => {
                args.iter().any(|arg| matches!(&arg.kind, ArgKind::Keyword(key) if is_telling(key)))
            }
            ExprKind::Dict(pairs) if is_runner_key(name) => {
                // `data = {'type': ...}` is JSON of any kind.
                let is_telling = |key: &str| is_telling(key) && (name, key) != ("data", "type");
                let mut keys = pairs.iter().filter_map(|(key, _)| *key);
                keys.any(|key| matches!(&tree[key].kind, ExprKind::Str(key) if is_telling(key)))
            }
            _ => false,
        })
}

fn is_dict_call(tree: &Tree, expr: ExprId) -> bool {
    matches!(tree[expr].kind, ExprKind::Call { callee, .. } if tree.text(tree[callee].range) == "dict")
}

/// Whether the value is an object that a program constructs, such as `model = build_segmentor(cfg)`.
fn is_built(tree: &Tree, value: ExprId) -> bool {
    callee_name(tree, value)
        .is_some_and(|name| !matches!(name, "dict" | "copy" | "deepcopy" | "ConfigDict" | "list"))
}

/// Whether a statement calls something other than the methods that edit a config's values.
fn is_action(tree: &Tree, expr: ExprId) -> bool {
    let edits = "append extend insert merge pop print remove setdefault sort update";
    callee_name(tree, expr).is_some_and(|name| !is_among(name, edits))
}

fn callee_name(tree: &Tree, expr: ExprId) -> Option<&str> {
    let ExprKind::Call { callee, .. } = tree[expr].kind else { return None };
    match &tree[callee].kind {
        ExprKind::Name(name) | ExprKind::Attribute { name, .. } => Some(name),
        _ => Some(""),
    }
}
