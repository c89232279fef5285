//! Configs that mmengine cannot load, and files that are no configs.

use std::fs;

use super::{found, json};
use crate::project::Project;

const CONFIG: &str = "default_scope = 'mmseg'\r\nname = 'NAME'\r\n";

/// With `训练` for its name.
fn in_gbk(text: &str) -> Vec<u8> {
    let (before, after) = text.split_once("NAME").unwrap();
    [before.as_bytes(), b"\xd1\xb5\xc1\xb7", after.as_bytes()].concat()
}

#[test]
fn a_config_is_converted_to_utf8() {
    let plain = CONFIG.replace("NAME", "训练");
    let marked = format!("\u{feff}{plain}");
    let forms = [
        (marked.clone().into(), "byte order mark", plain.clone()),
        (marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), "is UTF-16LE", plain.clone()),
        (in_gbk(&format!("# coding: gbk\n{CONFIG}")), "is GBK", format!("# coding: utf-8\n{plain}")),
    ];
    for (bytes, cause, fixed) in forms {
        let project = Project::new(&[]);
        project.write("mine.py", bytes);
        assert_eq!(found(&project, &[]), ["mine.py config-load-error error"]);
        let resolved = project.run(&["resolve", "mine.py"]);
        assert!(resolved.code == 1 && resolved.stderr.contains(cause), "{resolved:?}");

        assert_eq!(project.run(&["check", "--fix"]).code, 0);
        assert_eq!(project.read("mine.py"), fixed);
        assert_eq!(project.run(&["resolve", "mine.py"]).code, 0);
    }
}

#[test]
fn an_encoding_that_was_guessed_is_converted_only_when_asked() {
    let project = Project::new(&[]);
    project.write("mine.py", in_gbk(&format!("{CONFIG}custom = dict(a=1 b=2)\r\n")));
    assert_eq!(project.run(&["check", "--fix"]).code, 1);
    let mended = format!("{CONFIG}custom = dict(a=1, b=2)\r\n");
    assert_eq!(fs::read(project.path("mine.py")).unwrap(), in_gbk(&mended));

    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).code, 0);
    assert_eq!(project.read("mine.py"), mended.replace("NAME", "训练"));
}

#[test]
fn only_mmcv_obeys_a_coding_line_that_does_not_hold() {
    let old = "# coding: gbk\ndata = dict(samples_per_gpu=2, train=dict(classes=['路']))\n";
    let project =
        Project::new(&[("old.py", old), ("new.py", "# coding: gbk\ndefault_scope = 'mmseg'  # 路\n")]);
    assert_eq!(found(&project, &[]), ["old.py config-load-error error"]);
    assert_eq!(project.run(&["check", "--fix"]).code, 0);
    assert_eq!(project.read("old.py"), old.replace("gbk", "utf-8"));
}

#[test]
fn a_module_may_have_a_byte_order_mark() {
    let project = Project::new(&[("options.py", "\u{feff}shape = dict(type='circle', radius=2)\n")]);
    assert_eq!(found(&project, &[]), [""; 0]);
}

#[test]
fn a_broken_base_is_one_finding_and_its_children_are_not_clean() {
    let child = "_base_ = './z_base.py'\n";
    let base = "default_scope = 'mmseg'\nroot = 'C:\\Users\\me'\n";
    let project = Project::new(&[("a.py", child), ("b.py", child), ("z_base.py", base)]);
    assert_eq!(found(&project, &[]), ["z_base.py config-load-error error"]);
    assert_eq!(found(&project, &["a.py", "b.py"]), ["a.py config-load-error error"]);
    assert_eq!(json(&project, &["a.py"]).json()[0]["related"][0]["path"], "z_base.py");

    let resolved = project.run(&["resolve", "a.py"]);
    assert_eq!(resolved.code, 1);
    assert!(
        resolved.stderr.starts_with("error: z_base.py:2:8: SyntaxError: (unicode error)"),
        "{resolved:?}"
    );
}

#[test]
fn a_base_that_turned_lazy_is_one_finding() {
    let base = "from torch.optim import SGD\noptim_wrapper = dict(optimizer=dict(type=SGD))\n";
    let child = "_base_ = './lazy.py'\n";
    let files = [("a.py", child), ("b.py", child), ("c.py", "_base_ = './b.py'\n"), ("lazy.py", base)];
    assert_eq!(found(&Project::new(&files), &[]), ["a.py config-load-error error"]);
}

#[test]
fn a_named_file_of_another_trainer_is_not_called_clean() {
    let project = Project::new(&[
        ("data.yaml", "path: ../roads\ntrain: images/train\nnames:\n  0: road\n"),
        ("configs/hydra.yaml", "defaults:\n  - _self_\nmodel:\n  _target_: nets.UNet\ndata:\n  size: 64\n"),
        ("configs/list.json", "[1, 2]"),
        ("configs/mmseg.yaml", "default_scope: mmseg\n"),
    ]);
    for name in ["data.yaml", "configs/hydra.yaml", "configs/list.json"] {
        assert_eq!(found(&project, &[name]), [format!("{name} unreadable-file warning")]);
    }
    assert_eq!(found(&project, &["configs/mmseg.yaml"]), [""; 0]);
    assert_eq!(found(&project, &[]), [""; 0]);
}
