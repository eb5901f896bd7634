//! SQL text as `sqlparser` divides it into tokens.
//!
//! Its expression parser is not used. That builds a tree as deep as a chain of operators is long, which overflows the
//! stack when it is dropped, and it takes columns with names such as `interval` or `user` for something else.

use crampon_host::{Error, Result};
use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer, Word};

/// Standard SQL, with names in any script.
#[derive(Debug)]
struct Spelling;

impl Dialect for Spelling {
    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || character == '_'
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_'
    }
}

/// The tokens that have not been taken yet, last first.
pub(crate) struct Tokens(Vec<TokenWithSpan>);

impl Tokens {
    pub fn new(text: &str) -> Result<Self> {
        let tokens = Tokenizer::new(&Spelling, text).tokenize_with_location();
        let tokens = tokens.map_err(|cause| Error::invalid_argument(cause.to_string()))?;
        Ok(Self(tokens.into_iter().filter(|token| !matches!(token.token, Token::Whitespace(_))).rev().collect()))
    }

    pub fn peek(&self, ahead: usize) -> &Token {
        self.0.iter().nth_back(ahead).map_or(&Token::EOF, |token| &token.token)
    }

    pub fn skip(&mut self) {
        self.0.pop();
    }

    /// The next token in upper case, if it is a word without quotes.
    pub fn keyword(&self) -> Option<String> {
        match self.peek(0) {
            Token::Word(Word { value, quote_style: None, .. }) => Some(value.to_ascii_uppercase()),
            _ => None,
        }
    }

    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        self.keyword().is_some_and(|word| word == keyword) && self.0.pop().is_some()
    }

    pub fn take(&mut self, token: &Token) -> bool {
        self.peek(0) == token && self.0.pop().is_some()
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.take_keyword(keyword) { Ok(()) } else { Err(self.expected(keyword)) }
    }

    pub fn expect(&mut self, token: &Token) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<String> {
        let Token::Word(Word { value, .. }) = self.peek(0).clone() else { return Err(self.expected(what)) };
        self.skip();
        Ok(value)
    }

    pub fn string(&mut self) -> Result<String> {
        let Token::SingleQuotedString(text) = self.peek(0).clone() else {
            return Err(self.expected("a string in single quotes"));
        };
        self.skip();
        Ok(text)
    }

    pub fn expected(&self, what: &str) -> Error {
        Error::invalid_argument(match self.0.last() {
            Some(TokenWithSpan { token, span }) => {
                format!(
                    "expected {what}, but found `{token}` at line {}, column {}",
                    span.start.line, span.start.column
                )
            }
            None => format!("expected {what}, but the text ends"),
        })
    }
}
