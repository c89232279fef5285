//! Lowers statements.

use std::sync::Arc;

use text_size::TextRange;

use super::compact::Keywords;
use super::concrete::Node;
use super::literals;
use super::lower_expr::binary_op;
use super::tree::*;
use crate::source::tokens::{Kind, Token, tokens};
use crate::source::{Source, text_range};

pub(super) struct Lowering<'a> {
    pub text: &'a str,
    pub keywords: &'a Keywords,
    pub tree: Tree,
    /// Expressions whose parent has not been made yet.
    pub orphans: Vec<ExprId>,
    pub current: Option<StmtId>,
    /// The pieces that were replaced because of a syntax error, in order.
    broken: Vec<TextRange>,
}

impl<'a> Lowering<'a> {
    pub fn new(source: Arc<Source>, text: &'a str, keywords: &'a Keywords, broken: Vec<TextRange>) -> Self {
        let tree = Tree { source, body: Block::default(), exprs: Vec::new(), stmts: Vec::new() };
        Self { text, keywords, tree, orphans: Vec::new(), current: None, broken }
    }

    pub fn module(mut self, root: Node) -> Tree {
        self.tree.exprs.reserve(root.descendants().count() / 2);
        self.tree.body = self.block(Some(root));
        self.tree.exprs.shrink_to_fit();
        self.tree.stmts.shrink_to_fit();
        self.tree
    }

    pub fn identifier(&self, node: Node) -> Identifier {
        Identifier { text: literals::name(&self.text[node.range()]), range: node.range() }
    }

    fn block(&mut self, node: Option<Node>) -> Block {
        node.into_iter().flat_map(Node::children).map(|child| self.stmt(child)).collect()
    }

    fn stmt(&mut self, node: Node) -> StmtId {
        let id = StmtId(self.tree.stmts.len() as u32);
        let (parent, first_expr) = (self.current.replace(id), self.tree.exprs.len() as u32);
        let piece = self.broken.binary_search_by_key(&node.range().start(), |piece| piece.start()).ok();
        let range = piece.map_or(node.range(), |index| self.broken[index]);
        self.tree.stmts.push(Stmt { kind: StmtKind::Error, range, parent, end: id, exprs: 0..0 });

        let kind = if piece.is_some() { None } else { self.stmt_kind(node) };
        let (end, exprs) = (StmtId(self.tree.stmts.len() as u32), first_expr..self.tree.exprs.len() as u32);
        self.tree.stmts[id.0 as usize] =
            Stmt { kind: kind.unwrap_or(StmtKind::Error), range, parent, end, exprs };
        self.orphans.clear();
        self.current = parent;
        id
    }

    fn stmt_kind(&mut self, node: Node) -> Option<StmtKind> {
        let first = node.children().next();
        Some(match node.kind() {
            "expression_statement" => match first?.kind() {
                "assignment" => self.assignment(first?)?,
                "augmented_assignment" => {
                    let operator = self.operator(first?.field("operator")?);
                    let target = self.expr(first?.field("left")?);
                    let value = self.expr(first?.field("right")?);
                    StmtKind::AugAssign { target, op: binary_op(operator.strip_suffix('=')?)?, value }
                }
                _ if node.has_token(",") => StmtKind::Expr(self.tuple(node.children(), node.range())),
                _ => StmtKind::Expr(self.expr(first?)),
            },
            "return_statement" => StmtKind::Return(first.map(|value| self.expr(value))),
            "raise_statement" => StmtKind::Raise(first.map(|value| self.expr(value))),
            "assert_statement" => StmtKind::Assert(self.expr(first?)),
            "delete_statement" if first?.kind() == "expression_list" => {
                StmtKind::Delete(self.exprs(first?.children()))
            }
            "delete_statement" => StmtKind::Delete(self.exprs(node.children())),
            "if_statement" => self.conditional(node)?,
            "for_statement" => StmtKind::For {
                target: self.expr(node.field("left")?),
                iter: self.expr(node.field("right")?),
                body: self.block(node.field("body")),
                orelse: self.clause(node, "else_clause"),
            },
            "while_statement" => StmtKind::While {
                test: self.expr(node.field("condition")?),
                body: self.block(node.field("body")),
                orelse: self.clause(node, "else_clause"),
            },
            "with_statement" => {
                let values = first?.children().filter_map(|item| item.field("value"));
                let items = values.map(|value| self.with_item(value)).collect();
                StmtKind::With { items, body: self.block(node.field("body")) }
            }
            "try_statement" => self.try_statement(node),
            "match_statement" => self.match_statement(node)?,
            "decorated_definition" => {
                let decorators = node.children().filter(|child| child.kind() == "decorator");
                let decorators = self.exprs(decorators.filter_map(|decorator| decorator.children().next()));
                self.definition(node.field("definition")?, decorators)?
            }
            "function_definition" | "class_definition" => self.definition(node, Box::default())?,
            "import_statement" => StmtKind::Import(self.aliases(node)?),
            "import_from_statement" => {
                let written = self.identifier(node.field("module_name")?);
                let name = written.text.trim_start_matches(['.', ' ']);
                let level = written.text[..written.text.len() - name.len()].matches('.').count() as u32;
                let module = Identifier { text: name.split_whitespace().collect(), range: written.range };
                StmtKind::ImportFrom { level, module, names: self.aliases(node)? }
            }
            "global_statement" | "nonlocal_statement" => {
                StmtKind::Global(node.children().map(|name| self.identifier(name)).collect())
            }
            "break_statement" => StmtKind::Break,
            "continue_statement" => StmtKind::Continue,
            _ => StmtKind::Pass,
        })
    }

    fn assignment(&mut self, mut node: Node) -> Option<StmtKind> {
        let target = self.expr(node.field("left")?);
        if node.field("type").is_some() {
            return Some(StmtKind::AnnAssign {
                target,
                value: node.field("right").map(|value| self.expr(value)),
            });
        }
        let mut targets = vec![target];
        loop {
            node = node.field("right")?;
            if node.kind() != "assignment" {
                return Some(StmtKind::Assign { targets: targets.into(), value: self.expr(node) });
            }
            targets.push(self.expr(node.field("left")?));
        }
    }

    fn conditional(&mut self, node: Node) -> Option<StmtKind> {
        let clauses =
            std::iter::once(node).chain(node.children().filter(|child| child.kind() == "elif_clause"));
        let branches = clauses
            .map(|clause| {
                Some((self.expr(clause.field("condition")?), self.block(clause.field("consequence"))))
            })
            .collect::<Option<_>>()?;
        Some(StmtKind::If { branches, orelse: self.clause(node, "else_clause") })
    }

    /// The block of the statement's `else` or `finally`.
    fn clause(&mut self, node: Node, kind: &str) -> Block {
        let clause = node.children().find(|child| child.kind() == kind);
        self.block(clause.and_then(|clause| clause.children().last()))
    }

    /// `value` or `value as target`.
    fn with_item(&mut self, node: Node) -> WithItem {
        let mut node = node;
        while node.kind() == "parenthesized_expression" {
            node = node.children().next().unwrap_or(node);
        }
        let (Some(alias), Some(value)) = (node.field("alias"), node.children().next()) else {
            return WithItem { context: self.expr(node), target: None };
        };
        WithItem {
            context: self.expr(value),
            target: alias.children().next().map(|target| self.expr(target)),
        }
    }

    fn try_statement(&mut self, node: Node) -> StmtKind {
        let body = self.block(node.field("body"));
        let clauses = node.children().filter(|child| child.kind() == "except_clause");
        let handlers = clauses
            .map(|clause| {
                let item = clause.field("value").map(|value| self.with_item(value));
                let (class, target) = item.map_or((None, None), |item| (Some(item.context), item.target));
                Handler { class, target, body: self.block(clause.children().last()) }
            })
            .collect();
        let orelse = self.clause(node, "else_clause");
        StmtKind::Try { body, handlers, orelse, finally: self.clause(node, "finally_clause") }
    }

    fn match_statement(&mut self, node: Node) -> Option<StmtKind> {
        let subject = if node.has_token(",") {
            self.bare_tuple(node, "subject")?
        } else {
            self.expr(node.field("subject")?)
        };
        let cases = node.field("body")?.children().map(|case| {
            let patterns = case.children().filter(|child| child.kind() == "case_pattern");
            let names = patterns.flat_map(Node::descendants).filter(|part| part.kind() == "identifier");
            (names.map(|name| self.identifier(name)).collect(), self.block(case.field("consequence")))
        });
        Some(StmtKind::Match { subject, cases: cases.collect() })
    }

    fn definition(&mut self, node: Node, decorators: Box<[ExprId]>) -> Option<StmtKind> {
        let name = self.identifier(node.field("name")?);
        if node.kind() == "function_definition" {
            let params = self.params(node.field("parameters"));
            let body = self.block(node.field("body"));
            return Some(StmtKind::Function(Box::new(Function { name, decorators, params, body })));
        }
        let arguments = node.field("superclasses").into_iter().flat_map(Node::children);
        let keywords = self.keywords;
        let bases = self.exprs(arguments.filter(|base| keywords.of(base.range()).is_none()));
        Some(StmtKind::Class(Box::new(Class {
            name,
            decorators,
            bases,
            body: self.block(node.field("body")),
        })))
    }

    pub fn params(&mut self, list: Option<Node>) -> Box<[Param]> {
        let mut named_kind = ParamKind::Positional;
        let mut params = Vec::new();
        for node in list.into_iter().flat_map(Node::children) {
            let pattern =
                if node.kind() == "typed_parameter" { node.children().next().unwrap_or(node) } else { node };
            let kind = match pattern.kind() {
                "list_splat_pattern" | "keyword_separator" => {
                    named_kind = ParamKind::KeywordOnly;
                    ParamKind::Args
                }
                "dictionary_splat_pattern" => ParamKind::Kwargs,
                _ => named_kind,
            };
            let mut parts = std::iter::once(node).chain(node.descendants());
            let Some(name) = parts.find(|part| part.kind() == "identifier") else { continue };
            let (name, annotation) = (self.identifier(name), node.field("type").map(Node::range));
            params.push(Param {
                name,
                kind,
                annotation,
                default: node.field("value").map(|value| self.expr(value)),
            });
        }
        params.into()
    }

    /// The parser is given the whole list of names as one.
    fn aliases(&self, node: Node) -> Option<Box<[Alias]>> {
        let list = node.children().last()?.range();
        let mut parts = tokens(&self.text[list]).ok()?;
        parts.retain(|token| !token.is_trivia() && token.kind != Kind::LineEnd);
        let identifier = |parts: &[Token]| {
            let range = text_range(parts.first()?.range.start..parts.last()?.range.end) + list.start();
            Some(Identifier { text: literals::name(&self.text[range]), range })
        };
        let items = parts.split(|token| token.kind == Kind::Mark(b',')).filter(|item| !item.is_empty());
        let alias = |item: &[Token]| {
            let mut sides = item.split(|token| &self.text[list][token.range.clone()] == "as");
            Some(Alias { name: identifier(sides.next()?)?, alias: sides.next().and_then(identifier) })
        };
        items.map(alias).collect()
    }
}
