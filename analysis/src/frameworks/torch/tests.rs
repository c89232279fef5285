//! Arguments by name, and roles. Each snippet ends in the expression that is asked about.

use std::path::Path;
use std::sync::Arc;

use super::{Basis, Role, role_of};
use crate::python::semantic::{Argument, Expr, Program, Value};
use crate::workspace::{Overlay, Workspace};

const IMPORTS: &str = "import cv2, torch, megengine, numpy as np, torch.nn as nn, torch.nn.functional as F\n";

fn ask<T>(code: &str, question: impl for<'p> FnOnce(Expr<'p>) -> T) -> T {
    let (path, text) = (Path::new("/p/train.py"), format!("{IMPORTS}{code}\n"));
    let workspace = Workspace::new(Arc::new([(path.to_owned(), &text)].into_iter().collect::<Overlay>()));
    let reader = workspace.reader();
    let program = Program::new(&reader);
    question(program.file(path).unwrap().exprs().last().unwrap())
}

#[test]
fn an_argument_is_found_by_its_parameter() {
    for (code, name, expected) in [
        ("cv2.resize(m, size, None, 0, 0, flag)", "interpolation", "flag"),
        ("cv2.resize(m, size, flag)", "interpolation", "absent"),
        ("cv2.resize(m, size, flag)", "dst", "flag"),
        ("F.interpolate(m, size, None, how)", "mode", "how"),
        ("F.interpolate(*rest)", "mode", "unknown"),
        ("options = dict(mode=how)\nF.interpolate(m, **options)", "mode", "how"),
        ("F.interpolate(m, size, None, how, newer_option=1)", "mode", "how"),
        ("nn.modules.loss.CrossEntropyLoss(w, None, void)", "ignore_index", "void"),
        ("torch.utils.data.distributed.DistributedSampler(data, 2, 0, mix)", "shuffle", "mix"),
        ("nn.L1Loss()(a, b)", "target", "b"),
        ("np.linalg.trace(a, b)", "offset", "absent"),
        ("mask.resize(size, how)", "resample", "how"),
        ("mask.masked_fill(where, void)", "value", "void"),
        ("mask.view(-1)", "dtype", "unknown"),
        ("megengine.functional.nn.cross_entropy(a, b, 1, raw)", "with_logits", "raw"),
        ("class Mine(torch.utils.data.DataLoader): pass\nMine(data, size)", "batch_size", "size"),
        ("def f(a, b=1, *rest, c): pass\nf(x, y, z)", "b", "y"),
        ("def f(a, b=1, *rest, c): pass\nf(x, y, z)", "c", "absent"),
        ("class C:\n  def f(self, a): pass\nC().f(x)", "a", "x"),
        ("class C:\n  def f(self, a): pass\nC.f(c, x)", "a", "x"),
        ("mystery(x, mode=how)", "mode", "how"),
    ] {
        let found = ask(code, |expr| match expr.as_call().unwrap().argument_named(name) {
            Argument::Given(value) => value.text().to_owned(),
            Argument::Absent => "absent".to_owned(),
            Argument::Unknown => "unknown".to_owned(),
        });
        assert_eq!(found, expected, "`{name}` of {code}");
    }
}

#[test]
fn a_default_is_the_librarys() {
    let default = |code, name| ask(code, |expr| expr.as_call().unwrap().default_of(name));
    assert_eq!(default("F.cross_entropy(a, b)", "ignore_index"), Some(Value::Int(-100)));
    assert_eq!(default("F.interpolate(a)", "mode"), Some(Value::Str("nearest")));
    assert_eq!(default("megengine.functional.vision.interpolate(a)", "mode"), Some(Value::Str("bilinear")));
    assert_eq!(default("cv2.resize(a, b)", "interpolation"), None);
}

#[test]
fn a_visible_value_outranks_its_name() {
    use Basis::{Named, Seen};
    for (code, expected) in [
        ("loss = nn.Linear(2, 2).to(device)\nloss", Some((Role::Model, Seen))),
        ("model = nn.MSELoss().cuda()\nmodel", Some((Role::Criterion, Seen))),
        ("weight = F.l1_loss(a, b).mean() * 2\nweight", Some((Role::Loss, Seen))),
        ("t = 0\nfor a in b:\n  t += F.l1_loss(a, a)\nt", Some((Role::Loss, Seen))),
        ("label = nn.Linear(2, 2)(x)\nlabel", Some((Role::Prediction, Seen))),
        ("scaler = torch.optim.SGD(p)\nscaler", Some((Role::Optimizer, Seen))),
        ("loss = 0.5\nloss", Some((Role::Setting, Seen))),
        ("def model(): pass\nmodel", Some((Role::Other, Seen))),
        ("def f(model):\n  m = model\n  m", Some((Role::Model, Named))),
        ("optimizer = build()\noptimizer", Some((Role::Optimizer, Named))),
        ("x = build()\nx", None),
    ] {
        assert_eq!(ask(code, role_of), expected, "{code}");
    }
}

#[test]
fn the_optimizer_says_which_model_is_frozen() {
    let models =
        "pretrained = nn.Linear(2, 2)\nother = nn.Linear(2, 2)\ntorch.optim.SGD(pretrained.parameters())\n";
    assert!(!ask(&format!("{models}pretrained"), |model| model.is_frozen_model()));
    assert!(ask(&format!("{models}other"), |model| model.is_frozen_model()));
    let frozen = "a = nn.Linear(2, 2)\nfor p in a.parameters():\n  p.requires_grad = False\na";
    assert!(ask(frozen, |model| model.is_frozen_model()));
    assert!(ask("def f(teacher):\n  teacher", |model| model.is_frozen_model()));
}
