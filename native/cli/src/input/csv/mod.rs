//! CSV with a header. An empty cell is null, and a nested value is JSON.

mod records;

use std::path::Path;

use crampon_host::{Error, Result};
use crampon_model::{Field, Type, Value, find_by_name};

use self::records::Records;
use super::inference::Shape;
use super::text::{Rows, check_required, scalar};
use super::{InputArguments, Write, json};

pub fn columns(path: &Path, arguments: InputArguments) -> Result<Vec<Field>> {
    let mut records = Records::open(path, arguments.delimiter)?;
    let named: Vec<_> = (0..records.names.len()).filter(|column| !records.names[*column].is_empty()).collect();
    let mut shapes: Vec<_> = named.iter().map(|_| Shape::Nothing).collect();
    let takes_commas = arguments.decimal_comma || records.delimiter != b',';
    while records.next_row()? {
        for (column, shape) in
            named.iter().zip(&mut shapes).filter(|(_, shape)| !matches!(shape, Shape::Plain(Type::String)))
        {
            shape.add(match records.cell(*column)?.trim() {
                "" => Shape::Nothing,
                word if word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false") => {
                    Shape::Plain(Type::Boolean)
                }
                text => {
                    let number = if takes_commas { text.replacen(',', ".", 1) } else { text.to_owned() };
                    Shape::of_number(&number).unwrap_or_else(|| Shape::of_text(text))
                }
            })?;
        }
    }
    Ok(named
        .into_iter()
        .zip(shapes)
        .map(|(column, shape)| Field::optional(0, &records.names[column], shape.into_type()))
        .collect())
}

pub fn read(path: &Path, arguments: InputArguments, table: &[Field], write: Write<'_>) -> Result<()> {
    let mut records = Records::open(path, arguments.delimiter)?;
    let mut columns = Vec::<(usize, &Field)>::new();
    for (column, name) in records.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        let field = &table[find_by_name(table, name).map_err(|error| records.locate(column, error))?];
        if columns.iter().any(|(_, known)| known.id == field.id) {
            return Err(records.locate(column, Error::invalid_argument("the header has this column twice")));
        }
        columns.push((column, field));
    }
    let mut numbers = Numbers { has_commas: arguments.decimal_comma.then_some(true), is_told: arguments.decimal_comma };
    let mut rows = Rows::new(columns.iter().map(|(_, field)| (*field).clone()).collect(), write)?;
    while records.next_row()? {
        let row = columns.iter().map(|(column, field)| {
            cell(records.cell(*column)?, field, &mut numbers).map_err(|error| records.locate(*column, error))
        });
        rows.push(row.collect::<Result<_>>()?, records.row_bytes())?;
    }
    rows.flush()
}

fn cell(text: &str, field: &Field, numbers: &mut Numbers) -> Result<Option<Value>> {
    match &field.field_type {
        Type::String if field.required || !text.is_empty() => Ok(Some(Value::String(text.to_owned()))),
        _ if text.trim().is_empty() => check_required(field, None),
        nested if nested.is_nested() => json::value(text.trim(), field),
        Type::Int | Type::Long | Type::Float | Type::Double | Type::Decimal { .. } => {
            numbers.parse(text.trim(), &field.field_type).map(Some)
        }
        plain => scalar(text, plain).map(Some),
    }
}

/// A file has points or commas before its fractions, and the other mark would separate thousands.
struct Numbers {
    has_commas: Option<bool>,
    is_told: bool,
}

impl Numbers {
    fn parse(&mut self, text: &str, value_type: &Type) -> Result<Value> {
        let Some((whole, fraction)) = text.split_once(['.', ',']).filter(|(_, rest)| !rest.contains(['.', ','])) else {
            return scalar(text, value_type);
        };
        let value = scalar(&format!("{whole}.{fraction}"), value_type);
        let (is_comma, digits) = (text.contains(','), whole.trim_start_matches('-'));
        let may_be_thousands = fraction.len() == 3 && (1..=3).contains(&digits.len()) && !digits.starts_with('0');
        let is_integer = matches!(value_type, Type::Int | Type::Long);
        let advice = if may_be_thousands && (is_integer || (is_comma && !self.is_told)) {
            "could have a fraction or a thousands separator; remove separators, or add --decimal-comma"
        } else if value.is_ok() && *self.has_commas.get_or_insert(is_comma) != is_comma {
            "is ambiguous, since other numbers have the other of point and comma before their fraction"
        } else {
            return value.or_else(|_| scalar(text, value_type));
        };
        Err(Error::invalid_argument(format!("{text:?} {advice}")))
    }
}
