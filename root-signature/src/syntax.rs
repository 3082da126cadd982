//! Text to clauses of the form `Name(word, key = word | word, Nested(...))`, whatever their meaning.

use std::{iter::Peekable, vec};

use crate::error::{Error, Position, Result, ensure};

/// A name, register, number or punctuation mark. The end of the text is an empty token.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub position: Position,
}

impl Token<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.text.eq_ignore_ascii_case(name)
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = if self.text.is_empty() { "the end".into() } else { format!("`{}`", self.text.escape_debug()) };
        self.position.error(format!("expected {expected}, found {found}"))
    }
}

/// One word, or several joined by `|`.
pub struct Value<'a> {
    pub first: Token<'a>,
    pub rest: Vec<Token<'a>>,
}

pub struct Clause<'a> {
    pub name: Token<'a>,
    /// Each with its key, if it has one.
    pub arguments: Vec<(Option<Token<'a>>, Value<'a>)>,
    pub nested: Vec<Clause<'a>>,
}

pub fn clauses(text: &str) -> Result<Vec<Clause<'_>>> {
    let (tokens, end) = tokenize(text);
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), end };
    let mut clauses = Vec::new();
    parser.list("", |parser| {
        let name = parser.word()?;
        ensure!(parser.eat("("), parser.peek().position, "expected `(` after `{}`", name.text);
        clauses.push(parser.clause(name, true)?);
        Ok(())
    })?;
    Ok(clauses)
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '+' | '-')
}

fn tokenize(text: &str) -> (Vec<Token<'_>>, Token<'_>) {
    let mut tokens = Vec::new();
    let mut position = Position { line: 1, column: 1 };
    let mut end = Token { text: "", position };
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let length = if is_word_character(c) {
            rest.find(|c| !is_word_character(c)).unwrap_or(rest.len())
        } else {
            c.len_utf8()
        };
        let token = Token { text: &rest[..length], position };
        rest = &rest[length..];
        position.column += token.text.chars().count();
        match c {
            '\n' => position = Position { line: position.line + 1, column: 1 },
            // Quotes and backslashes are skipped so that the body of an HLSL `#define` can be pasted as it is.
            ' ' | '\t' | '\r' | '"' | '\\' | '\u{feff}' => {}
            _ => {
                tokens.push(token);
                end.position = position;
            }
        }
    }
    (tokens, end)
}

struct Parser<'a> {
    tokens: Peekable<vec::IntoIter<Token<'a>>>,
    end: Token<'a>,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> Token<'a> {
        *self.tokens.peek().unwrap_or(&self.end)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.tokens.next();
        }
        found
    }

    fn word(&mut self) -> Result<Token<'a>> {
        let word = self.tokens.next_if(|token| token.text.starts_with(is_word_character));
        word.ok_or_else(|| self.peek().unexpected("a name or a number"))
    }

    /// Items with commas between them, and perhaps after the last, up to and including `close`.
    fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") && self.peek().text != close {
                return Err(self.peek().unexpected(if close.is_empty() { "`,`" } else { "`,` or `)`" }));
            }
        }
        Ok(())
    }

    /// What follows `name(`. The language nests only once, which also bounds the recursion.
    fn clause(&mut self, name: Token<'a>, may_nest: bool) -> Result<Clause<'a>> {
        let mut clause = Clause { name, arguments: Vec::new(), nested: Vec::new() };
        self.list(")", |parser| {
            let word = parser.word()?;
            if may_nest && parser.eat("(") {
                clause.nested.push(parser.clause(word, false)?);
                return Ok(());
            }
            let (key, first) = if parser.eat("=") { (Some(word), parser.word()?) } else { (None, word) };
            let mut rest = Vec::new();
            while parser.eat("|") {
                rest.push(parser.word()?);
            }
            clause.arguments.push((key, Value { first, rest }));
            Ok(())
        })?;
        Ok(clause)
    }
}
