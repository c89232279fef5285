//! The arguments of calls, and the parameters of functions.

use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::targets::{Expr, Noun};
use super::{SyntaxError, SyntaxErrorKind};

/// What a call's arguments have held so far.
#[derive(Default)]
struct Arguments<'t> {
    count: usize,
    keywords: FxHashSet<&'t str>,
    has_double_star: bool,
    /// The first positional argument that comes too late, and CPython's words for it.
    misplaced: Option<(TextRange, &'static str)>,
}

/// What a function's parameters have held so far.
#[derive(Default)]
struct Parameters<'t> {
    is_annotated: bool,
    names: FxHashSet<&'t str>,
    has_default: bool,
    has_slash: bool,
    has_star: bool,
    has_double_star: bool,
}

impl<'t> Parser<'t> {
    /// From after the opening bracket.
    pub fn arguments(&mut self) -> Parsed {
        let mut seen = Arguments::default();
        while !self.is_at(")") {
            self.argument(&mut seen)?;
            seen.count += 1;
            if !self.eat(",") {
                break;
            }
        }
        if let Some((argument, message)) = seen.misplaced {
            let error = SyntaxError::new(self.current().range, message);
            return self.reject(error.of_kind(SyntaxErrorKind::PositionalArgument(argument)));
        }
        self.expect(")")
    }

    fn argument(&mut self, seen: &mut Arguments<'t>) -> Parsed {
        let first = self.current();
        if first.kind == Kind::Name && self.peek().text == "=" {
            self.position += 1;
            return self.keyword_value(first.range, seen);
        }
        if self.eat("**") {
            seen.has_double_star = true;
            return self.expression().map(drop);
        }
        if self.is_at("*") && seen.has_double_star {
            let range = self.previous().range.cover(first.range);
            return self.fail(range, "iterable argument unpacking follows keyword argument unpacking");
        }
        let value = if self.eat("*") {
            self.expression()?;
            Expr::new(Noun::Starred, self.since(first.range))
        } else {
            self.walrus_or_expression()?
        };
        if self.is_at("=") {
            let range = value.range.cover(self.current().range);
            return match value.noun {
                // A keyword may stand in brackets in 3.7.
                Noun::Name => self.keyword_value(value.range, seen),
                Noun::Starred => self.fail(range, "cannot assign to iterable argument unpacking"),
                Noun::Other(name @ ("True" | "False" | "None")) => {
                    self.fail(range, format!("cannot assign to {name}"))
                }
                _ => self.fail(range, "expression cannot contain assignment, perhaps you meant \"==\"?"),
            };
        }
        if self.is_at_comprehension() {
            self.generator(value)?;
            if seen.count > 0 || self.is_at(",") {
                return self.fail(self.since(value.range), "Generator expression must be parenthesized");
            }
        }
        let message = match value.noun {
            Noun::Starred => return Ok(()),
            _ if seen.has_double_star => "positional argument follows keyword argument unpacking",
            _ if !seen.keywords.is_empty() => "positional argument follows keyword argument",
            _ => return Ok(()),
        };
        seen.misplaced.get_or_insert((self.since(first.range), message));
        Ok(())
    }

    /// From the `=` after the keyword at `name`.
    fn keyword_value(&mut self, name: TextRange, seen: &mut Arguments<'t>) -> Parsed {
        let with_sign = name.cover(self.advance().range);
        if self.is_at(",") || self.is_at(")") {
            return self.fail(with_sign, "expected argument value expression");
        }
        self.expression()?;
        if self.is_at_comprehension() {
            return self.fail(with_sign, "invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
        }
        let keyword = &self.text[name];
        if !seen.keywords.insert(keyword) {
            self.forbid(self.since(name), format!("keyword argument repeated: {keyword}"));
        }
        Ok(())
    }

    /// Up to and with the `closing` of the list: a function's bracket, or a lambda's colon.
    pub fn parameters(&mut self, closing: &str) -> Parsed {
        let mut seen = Parameters { is_annotated: closing == ")", ..Parameters::default() };
        self.list_until(closing, |this| this.parameter(closing, &mut seen))
    }

    fn parameter(&mut self, closing: &str, seen: &mut Parameters<'t>) -> Parsed {
        match self.current().text {
            _ if seen.has_double_star => self.fail_here("arguments cannot follow var-keyword argument"),
            "/" if seen.has_star => self.fail_here("/ must be ahead of *"),
            "/" if seen.has_slash => self.fail_here("/ may appear only once"),
            "/" if seen.names.is_empty() => self.fail_here("at least one argument must precede /"),
            "/" => {
                seen.has_slash = true;
                self.expect("/")
            }
            "*" if seen.has_star => self.fail_here("* argument may appear only once"),
            "*" => {
                seen.has_star = true;
                let star = self.advance().range;
                let is_bare = self.is_at(",");
                if self.is_at(closing) || (is_bare && [closing, "**"].contains(&self.peek().text)) {
                    return self.fail(star, "named arguments must follow bare *");
                }
                if is_bare { Ok(()) } else { self.variadic("var-positional", seen) }
            }
            "**" => {
                (self.position, seen.has_double_star) = (self.position + 1, true);
                self.variadic("var-keyword", seen)
            }
            "(" if !seen.has_default && self.peek().kind == Kind::Name => {
                let owner = if seen.is_annotated { "Function" } else { "Lambda expression" };
                self.obsolete(self.current().range, format!("{owner} parameters cannot be parenthesized"))
            }
            _ => self.plain_parameter(closing, seen),
        }
    }

    fn plain_parameter(&mut self, closing: &str, seen: &mut Parameters<'t>) -> Parsed {
        let name = self.parameter_name(seen)?;
        if self.eat("=") {
            if self.is_at(",") || self.is_at(")") {
                return self.fail(self.previous().range, "expected default value expression");
            }
            seen.has_default = true;
            self.expression()?;
        } else if seen.has_default && !seen.has_star && (self.is_at(",") || self.is_at(closing)) {
            return self.fail(name, "parameter without a default follows parameter with a default");
        }
        Ok(())
    }

    fn variadic(&mut self, kind: &str, seen: &mut Parameters<'t>) -> Parsed {
        self.parameter_name(seen)?;
        if self.is_at("=") {
            return self.fail_here(&format!("{kind} argument cannot have default value"));
        }
        Ok(())
    }

    /// With its annotation.
    fn parameter_name(&mut self, seen: &mut Parameters<'t>) -> Parsed<TextRange> {
        let is_starred = self.previous().text == "*";
        let name = self.expect_kind(Kind::Name)?;
        if seen.is_annotated && self.eat(":") {
            if is_starred {
                self.starred_or(Self::expression)?
            } else {
                self.expression()?
            };
        }
        if !seen.names.insert(name.text) {
            self.forbid(name.range, format!("duplicate argument '{}' in function definition", name.text));
        }
        Ok(name.range)
    }

    /// `[T: bound = default, *Ts, **P]`, if that is what stands here.
    pub fn type_parameters(&mut self) -> Parsed {
        if !self.eat("[") {
            return Ok(());
        }
        if self.is_at("]") {
            return self.fail_here("Type parameter list cannot be empty");
        }
        self.list_until("]", |this| {
            let is_variadic = this.eat("*") || this.eat("**");
            this.expect_kind(Kind::Name)?;
            if !is_variadic && this.eat(":") {
                this.expression()?;
            }
            if this.eat("=") {
                this.starred_or(Self::expression)?;
            }
            Ok(())
        })
    }
}
