//! Clients that can do less than VS Code, or that say things in older ways.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_has};
use crate::{LOADER, WORKERS};

fn with_documents(files: &[(&str, &str)], capabilities: Value) -> Editor {
    Editor::with(files, |params| {
        params["capabilities"]["textDocument"] = capabilities;
        params["capabilities"]["workspace"]["applyEdit"] = json!(true);
        params["initializationOptions"]["hostsCommands"] = json!(false);
    })
}

#[test]
fn an_unknown_optional_request_is_answered() {
    let mut editor = Editor::new(&[]);
    editor.notify("$/unknown", json!({}));
    let id = editor.start("$/unknown", json!({}));
    assert_eq!(editor.response(id)["error"]["code"], -32601);
}

#[test]
fn a_hover_is_plain_text_for_a_client_without_markdown() {
    let config = "_base_ = 'base.py'\ntrain_dataloader = dict(num_workers=64)\n";
    let files = [("base.py", "train_dataloader = dict(num_workers=2)\n"), ("a.py", config)];
    let mut editor = with_documents(&files, json!({"hover": {"contentFormat": ["plaintext"]}}));
    editor.open("a.py");
    let contents = editor.ask_at("textDocument/hover", "a.py", "num_workers").to_string();
    assert_has(&contents, &["\"plaintext\"", "Why it is risky. ", "num_workers = 64", "base.py:1"]);
    assert!(["**", "```", "]("].iter().all(|mark| !contents.contains(mark)), "{contents}");
}

#[test]
fn a_fix_is_a_command_for_a_client_without_code_action_literals() {
    let mut editor = with_documents(&[("a.py", LOADER)], json!({"codeAction": {}}));
    editor.open("a.py");
    let actions = editor.actions("a.py", "64", None);
    assert!(!actions.is_empty() && actions.iter().all(|action| action["command"].is_string()), "{actions:?}");
    editor.request("workspace/executeCommand", actions[0].clone());
    let request = editor.received("workspace/applyEdit");
    editor.apply(&request);
    editor.expect("a.py", &[]);
}

#[test]
fn optional_fields_go_only_to_a_client_that_takes_them() {
    let code =
        "from torch.utils.data import DataLoader\nworkers = 64\nDataLoader(data, num_workers=workers)\n";
    for is_taken in [true, false] {
        let literals = json!({"codeActionKind": {"valueSet": ["quickfix"]}});
        let mut editor = with_documents(
            &[("a.py", code)],
            json!({
                "publishDiagnostics": {"relatedInformation": is_taken},
                "codeAction": {"codeActionLiteralSupport": literals, "isPreferredSupport": is_taken},
            }),
        );
        editor.open("a.py");
        let diagnostic = editor.expect("a.py", &[WORKERS]).remove(0);
        assert_eq!(diagnostic.get("relatedInformation").is_some(), is_taken);
        let params = json!({
            "textDocument": {"uri": editor.uri("a.py")}, "range": diagnostic["range"], "context": {"diagnostics": []},
        });
        let action = editor.request("textDocument/codeAction", params)[0].clone();
        assert_eq!((action["edit"].is_object(), action.get("isPreferred").is_some()), (true, is_taken));
    }
}

#[test]
fn the_root_stands_in_for_missing_workspace_folders() {
    for field in ["rootUri", "rootPath"] {
        let mut editor = Editor::with(&[("a.py", LOADER)], |params| {
            let uri = params["workspaceFolders"][0]["uri"].take();
            let path =
                tower_lsp::lsp_types::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
            params["workspaceFolders"] = json!([]);
            params[field] = if field == "rootUri" { uri } else { json!(path) };
        });
        assert_eq!(editor.command("checkWorkspace", json!(null))["result"]["findings"], 1, "{field}");
    }
}

#[test]
fn a_file_on_an_oddly_named_share_is_checked_and_fixed() {
    let mut editor = Editor::new(&[]);
    for uri in ["file://nas%20box/share/a.py", "file://server%408080/dav/a.py", "file://server@8080/b.py"] {
        editor.open_with(uri, LOADER);
        editor.expect(uri, &[WORKERS]);
        let fix = editor.actions(uri, "64", None).remove(0);
        editor.apply(&fix);
        editor.expect(uri, &[]);
    }
}
