//! One cause that breaks many files.

use super::*;

const ORPHAN: &str = "_base_ = ['../_base_/gone.py']\n";

fn orphans(count: usize) -> Project {
    let project = Project::new(&[("configs/_base_/runtime.py", "")]);
    for number in 0..count {
        project.write(&format!("configs/unet/{number}.py"), ORPHAN);
    }
    project
}

#[test]
fn it_is_one_finding_that_counts_and_lists_the_others() {
    let project = orphans(6);
    let findings = json(&project, &[]).json();
    let [finding] = &findings.as_array().unwrap()[..] else { panic!("{findings:#}") };
    assert_eq!(finding["path"], "configs/unet/0.py");
    assert!(finding["message"].as_str().unwrap().ends_with("(also in 5 other files)"), "{finding}");
    let others = finding["related"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap());
    assert!(others.eq((1..6).map(|number| format!("configs/unet/{number}.py"))), "{finding}");

    for format in ["full", "github", "junit"] {
        let text = project.run(&["check", "--output-format", format]).stdout;
        assert!(text.contains("configs/unet/3.py:1:11") && !text.contains("unet/4.py"), "{text}");
        assert!(text.contains("and 2 more"), "{text}");
    }
    assert!(project.run(&["check"]).stdout.contains("Checked 7 files: 1 error."));
    assert!(!json(&project, &["configs/unet/4.py"]).stdout.contains("also in"));
}

#[test]
fn another_cause_project_or_level_is_another_finding() {
    let project = orphans(2);
    project.write("configs/unet/other.py", "_base_ = ['../_base_/lost.py']\n");
    for (name, text) in [("setup.py", ""), ("configs/_base_/runtime.py", ""), ("configs/unet/0.py", ORPHAN)] {
        project.write(&format!("second/{name}"), text);
    }
    assert_eq!(
        paths_found(&project, &[]),
        ["configs/unet/0.py", "configs/unet/other.py", "second/configs/unet/0.py"]
    );

    let project = orphans(1);
    project.write("configs/old/a.py", ORPHAN);
    project.write("configs/old/pyproject.toml", "[tool.trainlint.severity]\nmissing-base = 'info'\n");
    assert_eq!(
        found(&project, &[]),
        ["configs/old/a.py missing-base info", "configs/unet/0.py missing-base error"]
    );
}

#[test]
fn every_config_is_still_fixed_or_silenced() {
    let project = orphans(3);
    assert!(project.run(&["check", "--add-ignore"]).stdout.contains("Ignored 3 findings in 3 files."));
    assert!(found(&project, &[]).is_empty());

    let project = orphans(3);
    project.write("configs/_base_/Gone.py", "");
    if project.path("configs/_base_/gone.py").exists() {
        // This file system ignores case, so nothing is missing.
        return;
    }
    assert_eq!(found(&project, &[]).len(), 1);
    assert!(found(&project, &["--fix", "--unsafe-fixes"]).is_empty());
    assert_eq!(project.read("configs/unet/2.py"), ORPHAN.replace("gone", "Gone"));
}

const SCRIPT: &str = "\
import torch.nn.functional as F
from torch.utils.data import DataLoader
from parts import Masks, Net

net = Net()
for image, label in DataLoader(Masks()):
    F.cross_entropy(net(image), label.long()).backward()
";

const PARTS: &str = "\
import cv2
from torch import nn
from torch.utils.data import Dataset

class Masks(Dataset):
    def __getitem__(self, index):
        label = cv2.resize(cv2.imread(self.paths[index], 0), (64, 64))
        return self.images[index], label

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Conv2d(3, 5, 1)

    def forward(self, image):
        return self.head(image).softmax(1)
";

#[test]
fn a_line_that_several_scripts_use_is_one_finding() {
    let project = Project::new(&[("setup.py", ""), ("parts.py", PARTS), ("a.py", SCRIPT), ("b.py", SCRIPT)]);
    assert_eq!(
        found(&project, &[]),
        ["a.py softmax-before-cross-entropy warning", "a.py interpolated-mask warning"]
    );
    assert_eq!(json(&project, &[]).stdout.matches("(also in 1 other file)").count(), 2);
    assert!(found(&project, &["--fix", "--unsafe-fixes"]).is_empty());
}

#[test]
fn copies_of_a_mistake_are_each_a_finding() {
    let copy = format!("{PARTS}{}", SCRIPT.replace("from parts import Masks, Net", ""));
    let project = Project::new(&[("setup.py", ""), ("a.py", &copy), ("b.py", &copy)]);
    assert_eq!(paths_found(&project, &[]), ["a.py", "a.py", "b.py", "b.py"]);
}

#[test]
fn the_config_to_edit_is_named_before_its_heirs() {
    let project = Project::new(&[
        (
            "configs/_base_/net.py",
            "from torch.optim import SGD\noptim_wrapper = dict(optimizer=dict(type=SGD))\n",
        ),
        ("configs/a_heir.py", "_base_ = './parent.py'\n"),
        ("configs/parent.py", "_base_ = './_base_/net.py'\n"),
    ]);
    assert_eq!(found(&project, &[]), ["configs/parent.py config-load-error error"]);
}
