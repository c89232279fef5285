//! Writes a tree as scripts/record_syntax.py writes CPython's: one line for each node, under its `ast` name.

use trainlint_analysis::python::syntax::*;

pub fn nodes(tree: &Tree) -> Vec<String> {
    let statements = tree.stmts.iter().map(|stmt| {
        let depth = std::iter::successors(stmt.parent, |&parent| tree[parent].parent).count();
        let (kind, value) = statement(&stmt.kind);
        format!("{kind} at depth {depth} {value}").trim_end().to_owned()
    });
    let exprs = (0..).map(ExprId).zip(&tree.exprs).filter(|&(id, _)| is_node_of_cpython(tree, id));
    let exprs = exprs.map(|(_, expr)| {
        format!(
            "{}-{} {}",
            u32::from(expr.range.start()),
            u32::from(expr.range.end()),
            expression(&expr.kind)
        )
    });
    statements.chain(exprs).collect()
}

/// CPython has one node for all of `a and b and c`, and none for the name in `except E as name`.
fn is_node_of_cpython(tree: &Tree, id: ExprId) -> bool {
    let expr = &tree[id];
    if let StmtKind::Try { handlers, .. } = &tree[expr.stmt].kind
        && handlers.iter().any(|handler| handler.target == Some(id))
    {
        return false;
    }
    let Some(parent) = expr.parent.map(|parent| &tree[parent]) else { return true };
    let is_same_operator = matches!(
        (&expr.kind, &parent.kind),
        (ExprKind::And(..), ExprKind::And(..)) | (ExprKind::Or(..), ExprKind::Or(..))
    );
    !is_same_operator || expr.range.start() != parent.range.start()
}

fn statement(kind: &StmtKind) -> (String, String) {
    let bound = |names: &[Alias]| {
        names
            .iter()
            .map(|it| it.alias.as_ref().unwrap_or(&it.name).text.as_str())
            .collect::<Vec<_>>()
            .join(",")
    };
    let value = match kind {
        StmtKind::Function(function) => {
            return (
                "FunctionDef".into(),
                format!("{}({})", function.name.text, parameters(&function.params)),
            );
        }
        StmtKind::Class(class) => return ("ClassDef".into(), class.name.text.to_string()),
        StmtKind::AugAssign { op, .. } => binary(*op),
        StmtKind::Import(names) => bound(names),
        StmtKind::ImportFrom { level, module, names } => {
            format!("{}{}:{}", ".".repeat(*level as usize), module.text, bound(names))
        }
        _ => String::new(),
    };
    (variant(kind), value)
}

fn expression(kind: &ExprKind) -> String {
    match kind {
        ExprKind::Name(name) => format!("Name {name}"),
        ExprKind::Bool(true) => "True".into(),
        ExprKind::Bool(false) => "False".into(),
        ExprKind::Int(value) => format!("Int {value}"),
        ExprKind::Float(value) => format!("Float {:016x}", value.to_bits()),
        ExprKind::Str(text) => format!("Str {}", text.replace('\n', "\\n")),
        ExprKind::FString(_) => "JoinedStr".into(),
        ExprKind::Attribute { name, .. } => format!("Attribute {name}"),
        ExprKind::Call { args, .. } => call(args),
        ExprKind::Unary { op: UnaryOp::Minus, .. } => "USub".into(),
        ExprKind::Unary { op: UnaryOp::Plus, .. } => "UAdd".into(),
        ExprKind::Unary { op, .. } => variant(op),
        ExprKind::Binary { op, .. } => binary(*op),
        ExprKind::Compare { rest, .. } => {
            rest.iter().map(|&(op, _)| comparison(op)).collect::<Vec<_>>().join(" ")
        }
        ExprKind::Conditional { .. } => "IfExp".into(),
        ExprKind::Lambda { params, .. } => format!("Lambda({})", parameters(params)),
        ExprKind::Named { .. } => "NamedExpr".into(),
        _ => variant(kind),
    }
}

fn call(args: &[Arg]) -> String {
    let count = |kind| args.iter().filter(|arg| arg.kind == kind).count();
    let keywords = args.iter().filter_map(|arg| match &arg.kind {
        ArgKind::Keyword(name) => Some(name.as_str()),
        ArgKind::DoubleStar => Some("**"),
        ArgKind::Positional | ArgKind::Star => None,
    });
    format!(
        "Call {} {} ({})",
        count(ArgKind::Positional),
        count(ArgKind::Star),
        keywords.collect::<Vec<_>>().join(",")
    )
}

fn parameters(params: &[Param]) -> String {
    let spelled = params.iter().map(|Param { name, kind, .. }| match kind {
        ParamKind::Positional => name.text.to_string(),
        ParamKind::KeywordOnly => format!("{}=", name.text),
        ParamKind::Args => format!("*{}", name.text),
        ParamKind::Kwargs => format!("**{}", name.text),
    });
    spelled.collect::<Vec<_>>().join(",")
}

fn binary(op: BinaryOp) -> String {
    match op {
        BinaryOp::Mul | BinaryOp::MatMul => format!("{op:?}t"),
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => format!("Bit{op:?}"),
        BinaryOp::ShiftLeft => "LShift".into(),
        BinaryOp::ShiftRight => "RShift".into(),
        _ => variant(&op),
    }
}

fn comparison(op: CompareOp) -> String {
    match op {
        CompareOp::Less => "Lt".into(),
        CompareOp::LessEq => "LtE".into(),
        CompareOp::Greater => "Gt".into(),
        CompareOp::GreaterEq => "GtE".into(),
        _ => variant(&op),
    }
}

fn variant(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}
