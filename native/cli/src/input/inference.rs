//! Finds the narrowest type that holds every value of a column of text exactly.

use crampon_host::{Error, Result};
use crampon_model::{Field, Type};
use crampon_sql::parse_value;

/// A double gives back any number of so many digits.
const DOUBLE_DIGITS: usize = 15;

/// What the values so far have in common.
#[derive(Default)]
pub enum Shape {
    #[default]
    Nothing,
    Number(Digits),
    Plain(Type),
    List(Box<Shape>),
    Struct(Vec<(String, Shape)>),
}

#[derive(Default)]
pub struct Digits {
    whole: usize,
    fraction: usize,
    exceeds_long: bool,
    exceeds_double: bool,
    has_exponent: bool,
}

impl Shape {
    /// A leading zero or plus shows a code or a telephone number, which must stay as it is.
    pub fn of_number(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        if matches!(unsigned, "NaN" | "Infinity") {
            return Some(Self::Number(Digits { has_exponent: true, ..Digits::default() }));
        }
        let (digits, exponent) =
            unsigned.split_once(['e', 'E']).map_or((unsigned, false), |(digits, _)| (digits, true));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let is_plain =
            whole.starts_with(|first: char| first.is_ascii_digit()) && (whole == "0" || !whole.starts_with('0'));
        let Some(crampon_model::Value::Double(nearest)) = parse_value(text, &Type::Double).filter(|_| is_plain) else {
            return None;
        };
        let significant = |whole: &str, fraction: &str| [whole, fraction].concat().trim_matches('0').to_owned();
        let shortest = || format!("{:e}", nearest.abs()).split('e').next().map(|digits| digits.replace('.', ""));
        let written = significant(whole, fraction);
        Some(Self::Number(Digits {
            whole: whole.len(),
            fraction: fraction.len(),
            exceeds_long: text.parse::<i64>().is_err(),
            exceeds_double: written.len() > DOUBLE_DIGITS && shortest() != Some(written),
            has_exponent: exponent,
        }))
    }

    /// A date, a timestamp, or else a string.
    pub fn of_text(text: &str) -> Self {
        let has_time = text.contains(':');
        let candidates = if has_time { &[Type::Timestamp, Type::TimestampTz][..] } else { &[Type::Date] };
        let found = candidates.iter().find(|candidate| text.len() >= 10 && parse_value(text, candidate).is_some());
        Self::Plain(found.cloned().unwrap_or(Type::String))
    }

    /// Values of different kinds make a string, unless one of them is nested.
    pub fn add(&mut self, other: Self) -> Result<()> {
        match (&mut *self, other) {
            (_, Self::Nothing) => {}
            (Self::Nothing, other) => *self = other,
            (Self::Number(digits), Self::Number(more)) => {
                (digits.whole, digits.fraction) = (digits.whole.max(more.whole), digits.fraction.max(more.fraction));
                digits.exceeds_long |= more.exceeds_long;
                digits.exceeds_double |= more.exceeds_double;
                digits.has_exponent |= more.has_exponent;
            }
            (Self::Plain(one), Self::Plain(other)) if *one == other => {}
            (Self::Plain(Type::Date | Type::Timestamp), Self::Plain(Type::Date | Type::Timestamp)) => {
                *self = Self::Plain(Type::Timestamp)
            }
            (Self::Number(_) | Self::Plain(_), Self::Number(_) | Self::Plain(_)) => *self = Self::Plain(Type::String),
            (Self::List(element), Self::List(other)) => element.add(*other)?,
            (Self::Struct(members), Self::Struct(others)) => {
                for (name, other) in others {
                    match members
                        .iter_mut()
                        .find(|(known, _)| *known == name || known.to_lowercase() == name.to_lowercase())
                    {
                        Some((_, member)) => {
                            member.add(other).map_err(|error| error.within(format_args!("column {name}")))?
                        }
                        None => members.push((name, other)),
                    }
                }
            }
            _ => return Err(Error::invalid_argument("objects, arrays and plain values are mixed")),
        }
        Ok(())
    }

    pub fn into_type(self) -> Type {
        match self {
            Self::Nothing => Type::Unknown,
            Self::Number(Digits { exceeds_long: false, has_exponent: false, .. }) => Type::Long,
            Self::Number(Digits { exceeds_double: false, .. }) => Type::Double,
            Self::Number(Digits { has_exponent: false, whole, fraction, .. }) if whole + fraction <= 38 => {
                Type::Decimal { precision: 38, scale: fraction as u8 }
            }
            Self::Number(_) => Type::String,
            Self::Plain(plain) => plain,
            Self::List(element) => Type::List(Field::optional(0, "element", element.into_type()).into()),
            Self::Struct(members) => Type::Struct(
                members.into_iter().map(|(name, member)| Field::optional(0, name, member.into_type())).collect(),
            ),
        }
    }
}
