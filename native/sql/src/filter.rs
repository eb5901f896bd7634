//! The grammar of filters.

use crampon_host::limits::check_stack;
use crampon_host::{Error, Result};
use crampon_model::{Comparison, Predicate, Schema, Test};
use sqlparser::tokenizer::Token;

use crate::conditions::{self, Operand, Term};
use crate::literal::{Literal, TYPED};
use crate::tokens::Tokens;

/// The parser recurses once for each, and a stack overflow cannot be caught.
const MOST_PARENTHESES: usize = 64;

/// Parses the text that would follow `WHERE`, about the columns of `schema`.
pub fn parse_filter(text: &str, schema: &Schema) -> Result<Predicate> {
    let parse = || {
        let mut parser = Parser { tokens: Tokens::new(text)?, schema, depth: 0 };
        let term = parser.disjunction()?;
        if *parser.tokens.peek(0) != Token::EOF {
            return Err(parser.tokens.expected("a comparison, AND, OR or the end"));
        }
        let predicate = term.into_predicate()?;
        predicate.check(schema)?;
        Ok(predicate)
    };
    parse().map_err(|error: Error| error.within("filter"))
}

struct Parser<'a> {
    tokens: Tokens,
    schema: &'a Schema,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn disjunction(&mut self) -> Result<Term<'a>> {
        self.chain("OR", Predicate::Or, |parser| parser.chain("AND", Predicate::And, Self::negation))
    }

    fn chain(
        &mut self,
        keyword: &str,
        join: fn(Vec<Predicate>) -> Predicate,
        part: fn(&mut Self) -> Result<Term<'a>>,
    ) -> Result<Term<'a>> {
        let first = part(self)?;
        if self.tokens.keyword().as_deref() != Some(keyword) {
            return Ok(first);
        }
        let mut parts = vec![first.into_predicate()?];
        while self.tokens.take_keyword(keyword) {
            parts.push(part(self)?.into_predicate()?);
        }
        Ok(Term::Predicate(join(parts)))
    }

    fn negation(&mut self) -> Result<Term<'a>> {
        let mut is_negated = false;
        while self.tokens.take_keyword("NOT") {
            is_negated = !is_negated;
        }
        let term = match self.term()? {
            Term::Operand(left) => self.condition(left)?,
            predicate => predicate,
        };
        Ok(if is_negated { Term::Predicate(!term.into_predicate()?) } else { term })
    }

    /// Whatever follows an operand to make a condition of it, which may be nothing.
    fn condition(&mut self, left: Operand<'a>) -> Result<Term<'a>> {
        if let Some(comparison) = comparison(self.tokens.peek(0)) {
            self.tokens.skip();
            return conditions::compare(&left, comparison, &self.operand()?).map(Term::Predicate);
        }
        let is_test = self.tokens.take_keyword("IS");
        let is_negated = self.tokens.take_keyword("NOT");
        let predicate = if is_test {
            self.tokens.expect_keyword("NULL")?;
            conditions::test(&left, Test::IsNull)?
        } else if self.tokens.take_keyword("IN") {
            conditions::is_in(&left, &self.list()?)?
        } else if self.tokens.take_keyword("BETWEEN") {
            let low = self.operand()?;
            self.tokens.expect_keyword("AND")?;
            conditions::between(&left, &low, &self.operand()?)?
        } else if self.tokens.take_keyword("LIKE") {
            let pattern = self.operand()?;
            let escape = self.tokens.take_keyword("ESCAPE").then(|| self.tokens.string()).transpose()?;
            conditions::like(&left, &pattern, escape.as_deref())?
        } else if is_negated {
            return Err(self.tokens.expected("IN, BETWEEN or LIKE"));
        } else {
            return Ok(Term::Operand(left));
        };
        Ok(Term::Predicate(if is_negated { !predicate } else { predicate }))
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        match self.term()? {
            Term::Operand(operand) => Ok(operand),
            Term::Predicate(_) => Err(Error::unsupported("a condition cannot be used as a value")),
        }
    }

    fn term(&mut self) -> Result<Term<'a>> {
        let mut term = if *self.tokens.peek(0) == Token::LParen {
            self.in_parentheses(Self::disjunction)?
        } else if let Some(literal) = self.literal()? {
            Term::Operand(Operand::literal(literal))
        } else if let (Some(name), Token::LParen) = (self.tokens.keyword(), self.tokens.peek(1)) {
            self.tokens.skip();
            Term::Predicate(conditions::call(&name.to_ascii_lowercase(), &self.list()?)?)
        } else {
            Term::Operand(self.column()?)
        };
        if let Term::Operand(operand) = &mut term
            && self.tokens.take_keyword("COLLATE")
        {
            operand.collation = Some(self.tokens.name("the name of a collation")?);
        }
        Ok(term)
    }

    fn list(&mut self) -> Result<Vec<Operand<'a>>> {
        self.in_parentheses(|parser| {
            let mut items = vec![parser.operand()?];
            while parser.tokens.take(&Token::Comma) {
                items.push(parser.operand()?);
            }
            Ok(items)
        })
    }

    fn in_parentheses<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.tokens.expect(&Token::LParen)?;
        self.depth += 1;
        // The levels so far are on the stack already.
        check_stack(self.depth, 0)?;
        if self.depth > MOST_PARENTHESES {
            return Err(Error::unsupported(format!("parentheses may be nested at most {MOST_PARENTHESES} deep")));
        }
        let result = inside(self)?;
        self.depth -= 1;
        self.tokens.expect(&Token::RParen)?;
        Ok(result)
    }

    fn column(&mut self) -> Result<Operand<'a>> {
        let mut names = vec![self.tokens.name("a column or a value")?];
        while self.tokens.take(&Token::Period) {
            names.push(self.tokens.name("the name of a field")?);
        }
        let quote =
            |name: String| if name.contains(['.', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name };
        let path = names.into_iter().map(quote).collect::<Vec<_>>().join(".");
        Ok(Operand::column(self.schema.find(&path)?))
    }

    fn literal(&mut self) -> Result<Option<Literal>> {
        let keyword = self.tokens.keyword();
        let typed = TYPED.iter().find(|(name, _)| Some(*name) == keyword.as_deref());
        let (literal, length) = match (self.tokens.peek(0), self.tokens.peek(1), typed) {
            (Token::Number(digits, _), ..) => (Literal::Number(digits.clone()), 1),
            (Token::Plus, Token::Number(digits, _), _) => (Literal::Number(digits.clone()), 2),
            (Token::Minus, Token::Number(digits, _), _) => (Literal::Number(format!("-{digits}")), 2),
            (Token::SingleQuotedString(text), ..) => (Literal::Text(text.clone()), 1),
            (Token::HexStringLiteral(digits), ..) => (Literal::Bytes(digits.clone()), 1),
            (_, Token::SingleQuotedString(text), Some((_, make))) => (make(text.clone()), 2),
            _ => match keyword.as_deref() {
                Some("NULL") => (Literal::Null, 1),
                Some(word @ ("TRUE" | "FALSE")) => (Literal::Boolean(word == "TRUE"), 1),
                _ => return Ok(None),
            },
        };
        (0..length).for_each(|_| self.tokens.skip());
        Ok(Some(literal))
    }
}

fn comparison(token: &Token) -> Option<Comparison> {
    Some(match token {
        Token::Eq | Token::DoubleEq => Comparison::Equal,
        Token::Neq => Comparison::NotEqual,
        Token::Lt => Comparison::Less,
        Token::LtEq => Comparison::LessOrEqual,
        Token::Gt => Comparison::Greater,
        Token::GtEq => Comparison::GreaterOrEqual,
        _ => return None,
    })
}
