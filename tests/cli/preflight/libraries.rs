//! Libraries whose installed source is read, and the models that a run builds from them.

use serde_json::{Value, json};

use super::{column, report};
use crate::project::Project;

const NET: &str = r#"from torch import nn

__all__ = ["tiny"]


class Tiny(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.body = nn.Linear(4, 3)
        self.head = nn.Linear(3, classes)

    def forward(self, x):
        return self.head(self.body(x))


def tiny(classes=10):
    return Tiny(classes)
"#;

/// With a torchvision whose other model would end the run if it were imported.
fn report_on(script: &str) -> Value {
    let script = format!("import torch\nfrom torch import nn\nfrom torchvision import models\n{script}");
    let project = Project::new(&[("train.py", &script)]);
    project.write("env/bin/python", "");
    for (path, text) in [
        ("__init__.py", "__version__ = '0.16.1'\n"),
        ("models/__init__.py", "from .huge import *\nfrom .tiny import *\n"),
        ("models/huge.py", "__all__ = []\nwhile True:\n    pass\n"),
        ("models/tiny.py", NET),
    ] {
        project.write(&format!("env/lib/python3.10/site-packages/torchvision/{path}"), text);
    }
    report(&project, "env/bin/python train.py")
}

#[test]
fn a_builder_hides_the_module_of_its_name() {
    let report = report_on("import torchvision.models.tiny\nmodels.tiny(2).forward(torch.rand(5, 4))\n");
    let model = json!({"class": "Tiny", "parameters": 23, "input": [5, 4], "output": [5, 2]});
    assert_eq!(report["models"], json!([model]));
}

#[test]
fn a_model_that_the_release_lacks_is_an_error() {
    assert_eq!(column(&report_on("models.small()\n")["findings"], "severity"), "error");
}

#[test]
fn the_donor_of_a_part_is_no_model() {
    let report = report_on("nn.Sequential(models.tiny().body, nn.ReLU())(torch.rand(5, 4))\n");
    assert_eq!(column(&report["models"], "class"), "Sequential");
}

#[test]
fn an_unknown_part_makes_the_count_unknown() {
    let report = report_on("import other\nmodel = models.tiny()\nmodel.head = other.Head()\n");
    assert_eq!(column(&report["models"], "class"), "Tiny");
    assert_eq!(report["models"][0]["parameters"], Value::Null);
}
