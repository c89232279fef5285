//! Which fixes of configs `--fix` applies unasked.

use super::*;

const BASE: &str = "default_scope = 'mmdet'
model = dict(type='FasterRCNN', backbone=dict(type='ResNet', depth=50), neck=None)
train_dataloader = dict(num_workers=2, persistent_workers=True, dataset=dict(type='CocoDataset'))
";

/// Whether `--fix` changes a config that adds `settings` to [`BASE`], in a project that also has `others`.
fn is_fixed(settings: &str, others: &[(&str, &str)]) -> bool {
    let config = format!("_base_ = './base.py'\n{settings}\n");
    let project =
        Project::new(&[&[("configs/base.py", BASE), ("configs/mine.py", &config)], others].concat());
    assert_eq!(paths_found(&project, &[]), ["configs/mine.py"], "{settings}");
    project.run(&["check", "--fix"]);
    project.read("configs/mine.py") != config
}

#[test]
fn only_the_one_evident_cure_of_a_crash_is_safe() {
    for (settings, is_safe) in [
        ("train_dataloader = dict(num_workers=0)", true),
        ("train_dataloader = dict(samples_per_gpu=2)", true),
        ("train_dataloader = dict(samples_per_gpu=2, batch_size=4)", false),
        ("train_dataloader = dict(dataset=dict(metainfo=dict(CLASSES=('cat',))))", false),
        ("model = dict(neck=dict(type='FPN', in_channels=[256], out_channels=256, num_outs=1))", true),
        ("model = dict(neck=dict(type='FPN'))", false),
        ("model = dict(neck=dict(out_channels=64))", false),
    ] {
        assert_eq!(is_fixed(settings, &[]), is_safe, "{settings}");
    }
}

#[test]
fn a_base_that_another_config_shares_is_not_fixed_unasked() {
    let child = "_base_ = './mine.py'\ntrain_dataloader = dict(num_workers=4)\n";
    assert!(!is_fixed("train_dataloader = dict(num_workers=0)", &[("configs/child.py", child)]));
}
