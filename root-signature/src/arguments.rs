//! Takes typed arguments out of a clause.

use bitflags::Flags;

use crate::{
    error::{Position, Result, ensure},
    keywords::{Class, Keyword, flag_names},
    model::Register,
    syntax::{Clause, Token, Value},
};

/// Spaces from here up belong to the system.
const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;

impl<'a> Clause<'a> {
    /// Removes the argument with this key, or with none.
    pub fn take(&mut self, key: Option<&str>) -> Result<Option<Value<'a>>> {
        let mut found = self.arguments.extract_if(.., |(other, _)| match (key, other) {
            (Some(key), Some(other)) => other.is(key),
            (key, other) => key.is_none() && other.is_none(),
        });
        let first = found.next();
        match found.next() {
            Some((Some(key), _)) => Err(key.position.error(format!("`{}` is given twice", key.text))),
            Some((None, value)) => Err(value.first.unexpected("`name = value`")),
            None => Ok(first.map(|(_, value)| value)),
        }
    }

    pub fn optional<T>(&mut self, key: &str, default: T, read: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
        self.take(Some(key))?.map_or(Ok(default), |value| read(&value))
    }

    pub fn keyword<K: Keyword>(&mut self, key: &str, default: K) -> Result<K> {
        self.optional(key, default, |value| {
            let word = value.single()?;
            K::from_name(word.text).ok_or_else(|| word.unexpected(&format!("a value of `{key}`, such as {default}")))
        })
    }

    /// Removes the register and its space.
    pub fn register(&mut self, class: Class) -> Result<Register> {
        let letter = class.letter();
        let missing = self.name.position.error(format!("{} needs a register, such as {letter}0", self.name.text));
        let word = self.take(None)?.ok_or(missing)?.single()?;
        let digits = word.text.strip_prefix(letter).filter(|digits| is_decimal(digits));
        let digits = digits.ok_or_else(|| word.unexpected(&format!("a register such as {letter}0")))?;
        let number = decimal(digits, word.position)?;
        ensure!(number != u32::MAX, word.position, "register {number} is reserved");
        let space = self.optional("space", 0, |value| value.integer_up_to(FIRST_RESERVED_SPACE - 1))?;
        Ok(Register { class, space, number })
    }

    /// Checks that nothing is left.
    pub fn finish(self) -> Result<()> {
        let arguments = self.arguments.iter().map(|(key, value)| key.unwrap_or(value.first));
        match arguments.chain(self.nested.iter().map(|clause| clause.name)).min_by_key(|token| token.position) {
            Some(token) => Err(token.position.error(format!("{} has no argument `{}`", self.name.text, token.text))),
            None => Ok(()),
        }
    }
}

impl<'a> Value<'a> {
    pub fn position(&self) -> Position {
        self.first.position
    }

    fn single(&self) -> Result<Token<'a>> {
        self.rest.first().map_or(Ok(self.first), |extra| Err(extra.position.error("only flags can be joined by `|`")))
    }

    pub fn integer(&self) -> Result<u32> {
        let word = self.single()?;
        let digits = word.text.strip_prefix('+').unwrap_or(word.text);
        if is_decimal(digits) { decimal(digits, word.position) } else { Err(word.unexpected("a decimal integer")) }
    }

    pub fn integer_up_to(&self, max: u32) -> Result<u32> {
        let number = self.integer()?;
        ensure!(number <= max, self.position(), "the value must be from 0 to {max}");
        Ok(number)
    }

    /// `None` stands for `name`, and for the largest integer, which is that name's value in Direct3D.
    pub fn integer_or(&self, name: &str) -> Result<Option<u32>> {
        if self.single()?.is(name) { Ok(None) } else { Ok(Some(self.integer()?).filter(|&number| number != u32::MAX)) }
    }

    pub fn float(&self) -> Result<f32> {
        let word = self.single()?;
        // As in C, `1.f` is a number and `1f` is not.
        let text =
            word.text.strip_suffix(['f', 'F']).filter(|text| text.contains(['.', 'e', 'E'])).unwrap_or(word.text);
        text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| word.unexpected("a finite number"))
    }

    pub fn flags<F: Flags + Copy>(&self, allowed: F) -> Result<F> {
        if self.first.is("0") && self.rest.is_empty() {
            return Ok(F::empty());
        }
        [&self.first].into_iter().chain(&self.rest).try_fold(F::empty(), |flags, word| {
            let flag = allowed.iter_names().find(|(name, _)| word.is(name)).map(|(_, flag)| flags.union(flag));
            flag.ok_or_else(|| word.unexpected(&format!("a lone 0, or flags from {}", flag_names(&allowed))))
        })
    }
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn decimal(digits: &str, position: Position) -> Result<u32> {
    let number = digits.parse().map_err(|_| position.error(format!("{digits} does not fit in 32 bits")))?;
    ensure!(number < 8 || !digits.starts_with('0'), position, "remove the leading 0, which Clang reads as octal");
    Ok(number)
}
