//! Which environment and which folders a check reads.

use std::fs;

use crate::project::Project;

const SITE: &str = "env/lib/python3.10/site-packages";
const BASE: &str = "default_scope = 'mmseg'
train_dataloader = dict(dataset=dict(type='CityscapesDataset'))
model = dict(type='EncoderDecoder', decode_head=dict(type='FCNHead', num_classes=19))
";

fn with_environment() -> Project {
    let project =
        Project::new(&[("work/setup.py", ""), ("env/bin/python", ""), ("env/conda-meta/history", "")]);
    project.write(&format!("{SITE}/mmseg/__init__.py"), "");
    project.write(&format!("{SITE}/mmseg/.mim/configs/fcn/base.py"), BASE);
    for name in ["a", "b"] {
        let text = "_base_ = 'mmseg::fcn/base.py'\nmodel = dict(decode_head=dict(num_classes=3))\n";
        project.write(&format!("work/configs/{name}.py"), text);
    }
    project
}

fn rules(output: &[u8]) -> Vec<String> {
    let findings: Vec<serde_json::Value> = serde_json::from_slice(output).unwrap();
    findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

fn check(project: &Project, flags: &[&str]) -> Vec<String> {
    let args = [&["check", "work", "--output-format", "json"], flags].concat();
    rules(&project.command(&args).output().unwrap().stdout)
}

#[test]
fn a_package_that_is_not_found_is_said_once() {
    assert_eq!(check(&with_environment(), &[]), ["missing-package"]);
}

#[test]
fn the_environment_is_named_by_its_interpreter_or_its_folder_or_found_on_the_path() {
    let project = with_environment();
    let named = check(&project, &["--python", "env/bin/python"]);
    assert_eq!(named[0], "num-classes-mismatch");
    assert_eq!(check(&project, &["--python", "env"]), named);

    let mut command = project.command(&["check", "work", "--output-format", "json"]);
    assert_eq!(rules(&command.env("PATH", project.path("env/bin")).output().unwrap().stdout), named);
}

#[cfg(unix)]
#[test]
fn a_link_to_the_interpreter_is_followed() {
    let project = with_environment();
    fs::create_dir(project.path("bin")).unwrap();
    std::os::unix::fs::symlink("../env/bin/python", project.path("bin/python")).unwrap();
    assert_eq!(check(&project, &["--python", "bin/python"])[0], "num-classes-mismatch");
}

#[test]
fn a_path_that_is_no_environment_is_refused() {
    let project = with_environment();
    for (python, reason) in [("nowhere", "does not exist"), ("work", "no `site-packages` belongs to it")] {
        let output = project.command(&["check", "work", "--python", python]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(reason));
    }
}

#[test]
fn a_class_that_was_added_to_the_installed_package_is_known() {
    let project = with_environment();
    fs::remove_file(project.path("work/configs/b.py")).unwrap();
    project.write("work/configs/a.py", BASE.replace("CityscapesDataset", "Orchard"));
    assert_eq!(check(&project, &["--python", "env"]), ["unknown-type"]);

    project.write(&format!("{SITE}/mmseg/datasets/__init__.py"), "from .orchard import Orchard");
    project.write(
        &format!("{SITE}/mmseg/datasets/orchard.py"),
        "@DATASETS.register_module()\nclass Orchard: pass",
    );
    assert!(check(&project, &["--python", "env"]).is_empty());
}

#[test]
fn thousands_of_run_folders_hide_no_class_and_a_search_that_they_cut_short_says_so() {
    let project = Project::new(&[
        ("setup.py", ""),
        ("train.py", "import zoo.datasets.orchard"),
        ("zoo/datasets/orchard.py", "@DATASETS.register_module()\nclass Orchard: pass"),
    ]);
    project.write("configs/found.py", BASE.replace("CityscapesDataset", "Orchard"));
    project.write("configs/absent.py", BASE.replace("CityscapesDataset", "Vineyard"));
    for run in 0..6000 {
        fs::create_dir(project.path(&format!("exp_{run}"))).unwrap();
    }
    let output = project.command(&["check", "configs", "--output-format", "concise"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && !text.contains("Orchard"), "{text}");
    assert!(text.contains("`Vineyard` was not found, but the search of this project stopped"), "{text}");
}
