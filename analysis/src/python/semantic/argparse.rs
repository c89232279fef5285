//! The defaults of a command line, as `argparse` declares them.

use super::{Call, Expr, File, Origin, Value};

impl<'p> File<'p> {
    /// The defaults that the file's `add_argument` calls give to the option stored as `name`.
    pub(super) fn option_defaults(self, name: &str, parser: Option<Expr<'p>>) -> Option<Vec<Origin<'p>>> {
        let is_declaration = |call: &Call| {
            call.name() == Some("add_argument") && option_name(*call).is_some_and(|dest| dest == name)
        };
        // A file may have several parsers, so the function that makes this one is searched first.
        let mut declared: Vec<_> = parser
            .and_then(Expr::function)
            .into_iter()
            .flat_map(|it| it.stmt.calls())
            .filter(is_declaration)
            .collect();
        if declared.is_empty() {
            declared.extend(self.calls_named("add_argument").filter(is_declaration));
        }
        let overrides: Vec<_> =
            self.calls_named("set_defaults").filter_map(|call| call.keyword(name).given()).collect();
        let defaults = if overrides.is_empty() {
            declared.into_iter().map(|call| call.keyword("default").given()).collect::<Option<_>>()?
        } else {
            overrides
        };
        let origins: Vec<_> = defaults.into_iter().flat_map(Expr::origins).collect();
        let is_required = origins.iter().all(|origin| origin.is_none());
        (!is_required).then(|| [origins, vec![Origin::Overridable]].concat())
    }
}

fn option_name(declaration: Call) -> Option<String> {
    let text = |expr: Expr<'_>| {
        if let Some(Value::Str(text)) = expr.fixed_value() { Some(text.to_owned()) } else { None }
    };
    let flags: Vec<_> =
        (0..).map_while(|position| declaration.positional(position)).filter_map(text).collect();
    let flag = flags.iter().find(|flag| flag.starts_with("--")).or(flags.first());
    let implied = || Some(flag?.trim_start_matches('-').replace('-', "_"));
    declaration.keyword("dest").given().map_or_else(implied, text)
}
