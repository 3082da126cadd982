//! Errors, and where in the text they are.

use std::fmt;

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(crate) fn error(self, message: impl Into<String>) -> Error {
        Error { position: self, message: message.into() }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {message}")]
pub struct Error {
    pub position: Position,
    pub message: String,
}

impl Error {
    /// The message, then the line of `text` that it is about, with a caret under the column.
    pub fn annotate(&self, text: &str) -> String {
        let line = text.lines().nth(self.position.line.saturating_sub(1)).unwrap_or_default();
        let before = line.chars().take(self.position.column.saturating_sub(1));
        let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
        format!("{self}\n{line}\n{indent}^")
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Returns an error at a position unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $position:expr, $($message:tt)*) => {
        if !$condition {
            return Err($position.error(format!($($message)*)));
        }
    };
}
pub(crate) use ensure;
