//! The interpreter that the editor has selected.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_has};

const BASE: &str = "default_scope = 'mmseg'
train_dataloader = dict(dataset=dict(type='CityscapesDataset'))
model = dict(type='EncoderDecoder', decode_head=dict(type='FCNHead', num_classes=19))
";
const CHILD: &str = "_base_ = 'mmseg::fcn/base.py'\nmodel = dict(decode_head=dict(num_classes=3))\n";
const FILES: [(&str, &str); 7] = [
    ("env/bin/python", ""),
    ("env/conda-meta/history", ""),
    ("env/lib/python3.10/site-packages/mmseg/__init__.py", ""),
    ("env/lib/python3.10/site-packages/mmseg/.mim/configs/fcn/base.py", BASE),
    ("bare/bin/python", ""),
    ("a.py", CHILD),
    ("b.py", CHILD),
];
const MISSING: [&str; 1] = ["missing-package"];
const MISMATCH: [&str; 1] = ["num-classes-mismatch"];

fn select(editor: &mut Editor, python: Option<&str>) {
    editor.notify("trainlint/didChangePython", json!({"python": python.map(|it| editor.project.path(it))}));
}

/// The messages so far. A round sends its messages after its diagnostics, so one more round is waited for.
fn messages(editor: &mut Editor) -> Vec<Value> {
    let scratch = format!("untitled:{}", editor.buffers.len());
    editor.open_with(&scratch, "");
    editor.expect(&scratch, &[]);
    editor.inbox.iter().filter(|message| message["method"] == "window/showMessage").cloned().collect()
}

#[test]
fn the_first_one_comes_with_initialize() {
    let mut editor = Editor::with(&FILES, |params| {
        let folder = params["workspaceFolders"][0]["uri"].as_str().unwrap();
        let folder = tower_lsp::lsp_types::Url::parse(folder).unwrap().to_file_path().unwrap();
        params["initializationOptions"]["python"] = json!(folder.join("env/bin/python"));
    });
    editor.open("a.py");
    editor.expect("a.py", &MISMATCH);
    assert!(messages(&mut editor).is_empty());
}

#[test]
fn a_change_rechecks_open_and_closed_files() {
    let mut editor = Editor::new(&FILES);
    editor.open("a.py");
    editor.command("checkWorkspace", json!(null));
    for (python, expected) in [(None, MISSING), (Some("env/bin/python"), MISMATCH), (None, MISSING)] {
        select(&mut editor, python);
        editor.expect("a.py", &expected);
        editor.expect("b.py", &expected);
    }
}

#[test]
fn a_missing_package_is_told_once_for_each_interpreter_and_not_before_there_is_one() {
    let mut editor =
        Editor::with(&FILES, |params| params["initializationOptions"]["awaitPython"] = json!(true));
    editor.open("a.py");
    editor.expect("a.py", &MISSING);
    assert!(messages(&mut editor).is_empty());

    select(&mut editor, Some("bare/bin/python"));
    assert_has(
        editor.received("window/showMessage"),
        &["'mmseg::fcn/base.py'", "bare", "Select the interpreter"],
    );
    editor.close("a.py");
    editor.expect("a.py", &[]);
    editor.open("b.py");
    editor.expect("b.py", &MISSING);
    assert!(messages(&mut editor).is_empty());

    select(&mut editor, None);
    assert_has(editor.received("window/showMessage"), &["environments that it could find"]);
}
