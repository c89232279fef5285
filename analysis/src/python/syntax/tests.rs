use std::path::Path;

use super::*;

fn try_parse(text: &str) -> Result<Tree, Unreadable> {
    parse(Arc::new(Source::decode(Path::new("/a.py"), text.into())?))
}

fn errors(text: &str) -> Vec<String> {
    let tree = try_parse(text).unwrap();
    tree.errors().map(|range| tree.text(range).to_owned()).collect()
}

fn outermost(text: &str) -> String {
    format!("{:?}", try_parse(text).unwrap().exprs.last().unwrap().kind)
}

#[test]
fn literals_have_their_python_values() {
    assert_eq!(outermost(r"'a\n\x41\d' r'\n' '#'"), r#"Str("a\nA\\d\\n#")"#);
    assert_eq!(outermost("f'{{a}}'"), r#"Str("{a}")"#);
    assert_eq!(outermost("0x1_F"), "Int(31)");
    assert_eq!(outermost("1_0e-1"), "Float(1.0)");
    assert_eq!(outermost("99999999999999999999"), "Other");
}

#[test]
fn an_f_string_keeps_its_conversion_and_specifier() {
    assert_eq!(
        outermost("f'a{x!r:>{w}}{y = }'"),
        "FString([Text(\"a\"), Field { value: ExprId(0), conversion: Some('r'), spec: [Text(\">\"), \
         Field { value: ExprId(1), conversion: None, spec: [] }] }, Text(\"y = \"), \
         Field { value: ExprId(2), conversion: Some('r'), spec: [] }])"
    );
}

#[test]
fn two_word_comparisons_are_one_operator() {
    assert_eq!(
        outermost("a is not b not in c"),
        "Compare { left: ExprId(0), rest: [(IsNot, ExprId(1)), (NotIn, ExprId(2))] }"
    );
}

#[test]
fn what_the_parser_is_not_shown_is_read_from_the_text() {
    let text = "from m import (a as b,  # c\n  d)\nf(x.y, k=(1), g=lambda p, q=2: 0, h=i == j)\n";
    let tree = try_parse(text).unwrap();
    let StmtKind::ImportFrom { names, .. } = &tree.stmts[0].kind else { panic!("no import") };
    let bound: Vec<_> =
        names.iter().map(|it| tree.text(it.alias.as_ref().unwrap_or(&it.name).range)).collect();
    assert_eq!(bound, ["b", "d"]);

    let ExprKind::Call { args, .. } = &tree.exprs.last().unwrap().kind else { panic!("no call") };
    let written: Vec<_> = args.iter().map(|arg| tree.text(arg.range)).collect();
    assert_eq!(written, ["x.y", "k=(1)", "g=lambda p, q=2: 0", "h=i == j"]);
    assert_eq!(args[3].kind, ArgKind::Keyword("h".into()));
    assert_eq!(errors("f(a=)\nx = (a=1)\n").len(), 2);
}

#[test]
fn valid_code_has_no_errors() {
    for text in [
        "def f():\n    x = (a +\nb)\n    return x\n",
        "x = f'{d['#']} {n:#x}' # it's\ny = f'''{\n1}'''\n",
        "match x:\n    case [a, b]:\n        pass\n",
        "with (a as b, c as d):\n    pass\n",
        "x = 'a\\\r\nb'\r\ny = 1 + \\\r\n  2\r\n",
        "\x0cx = 1\n",
        "print 'old', 1L\nx = 1if a.b else 0x1e-.5e-3\ntype X = int\ntype(x).y = match.group\n",
        "if a:  # c\n\tb = ('x'  # d\n  f'{y}' r'z'\n)\nelse:\n\tfrom . import a\n",
        "def f(a: T[int, int] or int = 1, *b: 'x', c=lambda d, e: 0) -> D[str, int]:\n    pass\n",
        "async def f[T: int](a: T, /) -> tuple[T, ...]: pass\ndef g() -> (int, int): return {1: 2}\n",
    ] {
        assert_eq!(errors(text), [""; 0], "{text}");
    }
}

#[test]
fn an_error_stays_in_its_function() {
    let text = "import a\ndef f():\n    g(\n\nclass C:\n    def m(self):\n        x = [\n    def n(self):\n        pass\ny = 1\n";
    assert_eq!(errors(text), ["def f():\n    g(", "def m(self):\n        x = ["]);
    assert_eq!(errors("x = '''\ndef f():\n    pass\n"), ["x = '''"]);
}

#[test]
fn a_statement_that_python_refuses_is_kept_if_it_can_be_understood() {
    let text = "a = dict（b=1，\u{a0}c=007）\n  d = f(e=1, 2)\nprint 'g'\n";
    assert_eq!(errors(text), [""; 0]);
    assert_eq!(try_parse(text).unwrap().body.len(), 3);
}

#[test]
fn each_statement_gets_its_own_error() {
    let text = "print 'a'\ndef f(:\n    pass)\nif a b:\n    return 1 2\nelse:\n    c = 1\n      d = 2\n";
    let lines = validate(text).into_iter().map(|it| text[..it.range.end().into()].matches('\n').count() + 1);
    assert_eq!(lines.collect::<Vec<_>>(), [1, 2, 4, 5, 8]);
}

#[test]
fn validation_ends_on_any_text() {
    let repeated =
        ["(", "f(a ", "lambda:", "a if a else ", "not ", "f'{a:", "'\n", "if a:\n", "，", "a b\n", "with ("];
    let run = move || repeated.map(|piece| validate(&piece.repeat(20_000)).len());
    let counts = std::thread::Builder::new().stack_size(crate::workspace::STACK_BYTES).spawn(run).unwrap();
    assert!(counts.join().unwrap().iter().all(|&count| count <= 2001));
}

#[test]
fn deep_nesting_is_refused() {
    let indented: String = (0..600).map(|level| format!("{}if 'x':\n", " ".repeat(level))).collect();
    let bracketed = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let formatted = format!("{}1{}", "f'{".repeat(400), "}'".repeat(400));
    for text in [indented, bracketed, formatted] {
        assert!(matches!(try_parse(&text), Err(Unreadable::TooDeep(_))));
    }
}

#[test]
fn a_class_ends_where_its_broken_member_does() {
    let text = "class C:\n    x = 1\n    忘了 井号\ny = 1\n";
    let tree = try_parse(text).unwrap();
    assert_eq!(tree.text(tree.stmts[0].range), "class C:\n    x = 1\n    忘了 井号");
}
