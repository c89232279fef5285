use std::sync::Arc;

use trainlint_analysis::TextRange;
use trainlint_analysis::python::syntax::{self, ArgKind, ExprId, ExprKind, StmtKind, Tree};
use trainlint_analysis::source::Source;
use trainlint_analysis::workspace::Reader;

use crate::engine::rule::rule;
use crate::engine::syntax::Backslashed;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("escape-in-path", Warning).on_source(check);

const EXTENSIONS: &str = "bmp ckpt csv gz h5 jpeg jpg json log mat mp4 nii npy npz onnx pkl png pt pth py tar tif \
    tiff txt xlsx xml yaml yml";

/// Folders that would not be the first column of a table, or the first line of a message.
const FOLDERS: &str = ".. checkpoints configs datasets logs runs work_dirs";

/// How the name of a path ends.
const NAME_ENDINGS: &str = "_base_ _file _from checkpoint ckpt data_prefix dir directory dirs filename folder \
    img_prefix path paths pretrained root seg_prefix weights";

const PATH_FUNCTIONS: &str = "ImageFolder Path SummaryWriter chdir exists glob imread imwrite isdir isfile \
    listdir load loadtxt makedirs mkdir open read_csv save savefig savetxt to_csv walk";

fn check(reader: &Reader, source: &Arc<Source>) -> Vec<Finding> {
    let text = source.text();
    let may_have_one =
        memchr::memchr_iter(b'\\', text.as_bytes()).any(|at| match text.as_bytes()[at + 1..] {
            [b'n' | b't' | b'r', next, ..] => next.is_ascii_lowercase() || next == b'_',
            [letter, ..] => stands_for(letter).is_some(),
            [] => false,
        });
    if !may_have_one {
        return Vec::new();
    }
    let literals = syntax::string_literals(text).into_iter();
    literals.filter_map(|literal| judge(reader, source, literal)).collect()
}

fn judge(reader: &Reader, source: &Arc<Source>, literal: TextRange) -> Option<Finding> {
    let written = &source.text()[literal];
    let path = Backslashed::new(written)?;
    let (name, character) =
        path.escaped_names().find_map(|name| Some((name, stands_for(name.bytes().next()?)?)))?;
    // Where another escape is malformed, the syntax error says it all.
    if !has_form_of_path(&path) || !syntax::validate(written).is_empty() {
        return None;
    }
    let tree = reader.tree(source.path()).ok()?;
    let is_literal = |expr: &syntax::Expr| expr.range == literal;
    let expr = ExprId(tree.exprs.iter().position(is_literal)? as u32);
    if !is_evidently_path(&path) && !is_used_as_path(&tree, expr) {
        return None;
    }
    let digits = name.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    let escape = &name[..digits.max(1)];
    let message = format!("In this path Python reads `\\{escape}` as {character}, so it names another file");
    let edits = [path.edit(tree.location(literal))];
    // Windows allows no control character in a name, so a path on a drive cannot have been working.
    let fix = Fix::new(Backslashed::fix_title(&edits), path.has_drive() && is_evidently_path(&path), edits);
    Some(Finding::new(&RULE, tree.location(literal), message).with_fix(fix))
}

/// What an escape that starts with this character stands for, if it is not left as it is written.
fn stands_for(letter: u8) -> Option<&'static str> {
    match letter {
        b't' => Some("a tab"),
        b'n' => Some("a line feed"),
        b'r' => Some("a carriage return"),
        b'a' | b'b' | b'f' | b'v' => Some("a control character"),
        b'0'..=b'7' => Some("the code of one character"),
        _ => None,
    }
}

/// Whether it has none of the punctuation of messages, patterns and formulas.
fn has_form_of_path(path: &Backslashed) -> bool {
    let rest = if path.has_drive() { &path.text[2..] } else { path.text };
    // The fields of an f-string may hold anything.
    let mut outside_fields = rest.split('{').map(|part| part.rsplit('}').next().unwrap_or_default());
    let is_allowed = |it: char| {
        it.is_alphanumeric() || r"\/._-*%~".contains(it) || (path.has_drive() && " ()+&".contains(it))
    };
    // In `a.txt\nb.txt`, one path ends at the backslash.
    let is_list = rest.split('\\').rev().skip(1).any(has_extension);
    outside_fields.all(|part| part.chars().all(is_allowed)) && !is_list
}

fn is_evidently_path(path: &Backslashed) -> bool {
    let names: Vec<_> = path.text.split(['\\', '/']).filter(|name| !name.is_empty()).collect();
    if path.has_drive() {
        // `x:\tmean` and `Q:\nwhat is it` label a value.
        return names.len() > 2
            || has_extension(path.text)
            || (path.text.starts_with(['C', 'D', 'E']) && !path.text.contains(' '));
    }
    match names.as_slice() {
        [first, _, ..] if is_among(first, FOLDERS) => true,
        [".", _, _, ..] => true,
        [_, .., last] => has_extension(last),
        _ => false,
    }
}

fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| is_among(&extension.to_ascii_lowercase(), EXTENSIONS))
}

/// Whether the string, or one that is built from it, gets the name of a path or goes to a function that takes one.
fn is_used_as_path(tree: &Tree, expr: ExprId) -> bool {
    let is_named = |name: ExprId| is_name_of_path(last_name(tree, name));
    let Some(parent) = tree[expr].parent else {
        return match &tree[tree[expr].stmt].kind {
            StmtKind::Assign { targets, .. } => targets.iter().any(|&target| is_named(target)),
            StmtKind::AnnAssign { target, .. } => is_named(*target),
            StmtKind::Function(function) => {
                function.params.iter().any(|it| it.default == Some(expr) && is_name_of_path(&it.name.text))
            }
            _ => false,
        };
    };
    match &tree[parent].kind {
        ExprKind::Binary { .. } | ExprKind::Conditional { .. } | ExprKind::List(_) | ExprKind::Tuple(_) => {
            is_used_as_path(tree, parent)
        }
        ExprKind::Attribute { name, .. } => name == "format" && is_used_as_path(tree, parent),
        ExprKind::Dict(items) => {
            items.iter().any(|&(key, value)| value == expr && key.is_some_and(is_named))
                || is_used_as_path(tree, parent)
        }
        ExprKind::Call { callee, args } => {
            let function = last_name(tree, *callee);
            match args.iter().find(|arg| arg.value == expr).map(|arg| &arg.kind) {
                Some(ArgKind::Keyword(name)) if name == "default" => {
                    args.iter().take(2).any(|it| is_named(it.value))
                }
                Some(ArgKind::Keyword(name)) => {
                    is_name_of_path(name) || (function == "dict" && is_used_as_path(tree, parent))
                }
                Some(_) => match tree[*callee].kind {
                    ExprKind::Attribute { value, .. } if function == "join" => {
                        matches!(last_name(tree, value), "path" | "osp")
                    }
                    _ => is_among(function, PATH_FUNCTIONS),
                },
                None => is_used_as_path(tree, parent),
            }
        }
        _ => false,
    }
}

/// The name of a variable or an attribute, or a string that serves as a key or a command's option.
fn last_name(tree: &Tree, expr: ExprId) -> &str {
    match &tree[expr].kind {
        ExprKind::Name(name) | ExprKind::Attribute { name, .. } | ExprKind::Str(name) => name,
        ExprKind::Subscript { index, .. } => last_name(tree, *index),
        _ => "",
    }
}

fn is_name_of_path(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('-', "_");
    NAME_ENDINGS.split_whitespace().any(|ending| name.ends_with(ending))
}

fn is_among(name: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}
