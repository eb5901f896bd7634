//! A table's columns.

use std::collections::HashSet;

use crampon_host::{Error, ErrorKind, Result};

use crate::{Field, MetadataColumn, Type};

/// The columns of a table, or a selection of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// The number by which snapshots refer to this schema.
    pub schema_id: i32,
    /// The fields that identify a row.
    pub identifier_field_ids: Vec<i32>,
    /// The top-level columns.
    pub fields: Vec<Field>,
}

impl Schema {
    /// Creates schema 0 with these columns.
    pub fn new(fields: Vec<Field>) -> Self {
        Self { fields, ..Self::default() }
    }

    /// Finds a field at any depth.
    pub fn field(&self, id: i32) -> Option<&Field> {
        self.path_to(id)?.pop()
    }

    /// The fields that lead from a top-level column down to the field `id`, which comes last.
    pub fn path_to(&self, id: i32) -> Option<Vec<&Field>> {
        fn search(fields: &[Field], id: i32) -> Option<Vec<&Field>> {
            fields.iter().find_map(|field| {
                let mut path = if field.id == id { Vec::new() } else { search(field.field_type.children(), id)? };
                path.insert(0, field);
                Some(path)
            })
        }
        search(&self.fields, id)
    }

    /// Keeps the fields `ids` whole, with the structs, lists and maps around them. A map keeps its whole key, and
    /// its whole value if no part of that is chosen.
    ///
    /// Top-level columns come in the order in which `ids` first reaches them; nested fields keep the schema's order.
    pub fn select(&self, ids: &[i32]) -> Result<Self> {
        let mut fields: Vec<Field> = Vec::new();
        for &id in ids {
            let missing = || Error::new(ErrorKind::NotFound, format!("the schema has no field with id {id}"));
            let column = self.path_to(id).ok_or_else(missing)?[0];
            if fields.iter().all(|field| field.id != column.id) {
                fields.extend(prune(column, ids));
            }
        }
        Ok(Self { schema_id: self.schema_id, identifier_field_ids: Vec::new(), fields })
    }

    /// Every field at any depth, each before those inside it, with the dotted name that Iceberg's properties use.
    pub fn dotted_names(&self) -> Vec<(String, &Field)> {
        fn collect<'a>(fields: &'a [Field], prefix: &str, names: &mut Vec<(String, &'a Field)>) {
            for field in fields {
                let name = format!("{prefix}{}", field.name);
                names.push((name.clone(), field));
                collect(field.field_type.children(), &format!("{name}."), names);
            }
        }
        let mut names = Vec::new();
        collect(&self.fields, "", &mut names);
        names
    }

    pub(crate) fn check_ids_are_unique(&self) -> Result<()> {
        let mut seen = HashSet::new();
        let mut pending: Vec<_> = self.fields.iter().collect();
        while let Some(field) = pending.pop() {
            if !seen.insert(field.id) {
                return Err(Error::invalid_argument(format!("the schema uses field id {} twice", field.id)));
            }
            // Partition fields are numbered apart from columns.
            if MetadataColumn::with_id(field.id) != Some(MetadataColumn::Partition) {
                pending.extend(field.field_type.children());
            }
        }
        Ok(())
    }
}

fn prune(field: &Field, ids: &[i32]) -> Option<Field> {
    if ids.contains(&field.id) {
        return Some(field.clone());
    }
    let mut kept: Vec<_> = field.field_type.children().iter().filter_map(|child| prune(child, ids)).collect();
    let last = kept.last()?;
    let field_type = match &field.field_type {
        Type::List(_) => Type::List(Box::new(kept.pop()?)),
        Type::Map(entry) => {
            let [key, value] = &**entry;
            Type::Map(Box::new([key.clone(), if last.id == value.id { last.clone() } else { value.clone() }]))
        }
        _ => Type::Struct(kept),
    };
    Some(Field { field_type, ..field.clone() })
}
