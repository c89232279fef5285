//! What is kept of an expression: enough to tell whether it can be assigned to.

use text_size::TextRange;

use super::parser::{Parsed, Parser};

/// What CPython's messages call an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Noun {
    Name,
    Attribute,
    Subscript,
    Starred,
    List,
    Tuple,
    Other(&'static str),
}

impl Noun {
    pub fn text(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Attribute => "attribute",
            Self::Subscript => "subscript",
            Self::Starred => "starred",
            Self::List => "list",
            Self::Tuple => "tuple",
            Self::Other(text) => text,
        }
    }

    pub fn is_single_target(self) -> bool {
        matches!(self, Self::Name | Self::Attribute | Self::Subscript)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Expr {
    pub noun: Noun,
    pub range: TextRange,
    /// Its first part that is no target, which may be all of it.
    pub unassignable: Option<(&'static str, TextRange)>,
    /// How many of a list's or a tuple's items are starred.
    pub stars: usize,
}

impl Expr {
    pub fn new(noun: Noun, range: TextRange) -> Self {
        let unassignable = if let Noun::Other(text) = noun { Some((text, range)) } else { None };
        Self { noun, range, unassignable, stars: 0 }
    }

    pub fn other(noun: &'static str, range: TextRange) -> Self {
        Self::new(Noun::Other(noun), range)
    }

    /// Takes in an item of this list or tuple.
    pub fn add(&mut self, item: Self) {
        self.unassignable = self.unassignable.or(item.unassignable);
        self.stars += usize::from(item.noun == Noun::Starred);
    }
}

impl Parser<'_> {
    /// The targets of a `for`, which stop short of its `in`.
    pub fn loop_targets(&mut self) -> Parsed {
        let targets = self.tuple_of(|this| this.starred_or(Self::arithmetic))?;
        self.check_target(targets)
    }

    pub fn check_target(&mut self, target: Expr) -> Parsed {
        if let Some((noun, range)) = target.unassignable {
            return self.fail(range, format!("cannot assign to {noun}"));
        }
        if target.noun == Noun::Starred {
            self.forbid(target.range, "starred assignment target must be in a list or tuple");
        }
        if target.stars > 1 {
            self.forbid(target.range, "multiple starred expressions in assignment");
        }
        Ok(())
    }

    /// Where an expression is to have a value of its own.
    pub fn check_value(&mut self, value: Expr) {
        if value.noun == Noun::Starred {
            self.forbid(value.range, "can't use starred expression here");
        }
    }

    /// At an `=` after `left`, where CPython suspects that a comparison was meant.
    pub fn check_for_comparison(&mut self, left: Expr) -> Parsed {
        let is_operand = match left.noun {
            Noun::Starred | Noun::List | Noun::Tuple => false,
            Noun::Other(noun) => !matches!(
                noun,
                "True"
                    | "False"
                    | "None"
                    | "generator expression"
                    | "comparison"
                    | "lambda"
                    | "conditional expression"
            ),
            _ => true,
        };
        let has_one_right_side = |this: &mut Self| {
            this.expect("=")?;
            this.arithmetic()?;
            if this.is_at("=") { this.unexpected() } else { Ok(()) }
        };
        if self.is_trying || !is_operand || !self.is_at("=") || !self.matches(has_one_right_side) {
            return Ok(());
        }
        if left.noun == Noun::Name {
            let range = left.range.cover(self.current().range);
            return self.fail(range, "invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
        }
        let noun = left.noun.text();
        self.fail(left.range, format!("cannot assign to {noun} here. Maybe you meant '==' instead of '='?"))
    }
}
