//! MERGE: rows whose key is in the table replace those there, and the others are inserted.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use arrow_select::interleave::interleave_record_batch;
use crampon_host::{Error, Result};
use crampon_model::{Comparison, Field, Predicate, Schema, Test, Type, Value, find_by_name};
use crampon_table::commit::Draft;
use crampon_write::shared::{Extras, FieldReader, append_key, conform};

use crate::editor::{Batches, Bind, Editor, RowCounts};
use crate::row_changes::{RowChange, row_id};

impl Editor {
    /// Merges rows into the table by the fields `key`. In an updated row, the columns that the source lacks keep
    /// their values. A key with a null matches nothing, and two rows for any other key are an error.
    ///
    /// The source is held in memory. Its batches must all have the same columns.
    pub fn merge(&self, rows: Batches<'_>, key: Bind<'_, Vec<i32>>) -> Result<RowCounts> {
        let mut batches = Vec::new();
        rows(self.load()?.schema()?, &mut |batch| {
            batches.push(batch.clone());
            Ok(())
        })?;
        self.run(|draft| {
            let key = key(draft.schema()?)?;
            if batches.is_empty() {
                return Ok(RowCounts::default());
            }
            let source =
                Source::new(draft.schema()?, &batches, &key).map_err(|error| error.within("the merge source"))?;
            self.merge_source(draft, &source, &key)
        })
    }

    fn merge_source(&self, draft: Draft, source: &Source, key: &[i32]) -> Result<RowCounts> {
        let schema = draft.schema()?;
        let mut change = RowChange::begin(self, &draft, Some(source.range.clone()))?;
        let is_key =
            |column: &Field| key.iter().any(|id| schema.path_to(*id).is_some_and(|path| path[0].id == column.id));
        let (given, kept): (Vec<_>, Vec<_>) =
            schema.fields.iter().cloned().partition(|column| source.columns.field(column.id).is_some());
        let kept: Vec<_> = kept.into_iter().chain(row_id(&draft)).collect();
        let read = Schema::new(kept.iter().cloned().chain(given.into_iter().filter(is_key)).collect());
        let readers = key_readers(&read, key)?;
        let batches: Vec<_> = source.batches.iter().collect();
        let mut is_new: Vec<_> = batches.iter().map(|batch| vec![true; batch.num_rows()]).collect();

        let updated = change.remove(read.fields.clone(), |writer, rows, positions| {
            let found = (0..rows.num_rows())
                .map(|row| Ok(key_of(&readers, rows, row)?.and_then(|key| source.rows.get(&key).copied())));
            let found = found.collect::<Result<Vec<_>>>()?;
            let matches: Vec<_> = found.iter().flatten().copied().collect();
            if !matches.is_empty() {
                matches.iter().for_each(|(batch, row)| is_new[*batch][*row] = false);
                let old = filter_record_batch(rows, &found.iter().map(Option::is_some).collect::<Vec<_>>().into());
                let both = old.and_then(|old| beside(&interleave_record_batch(&batches, &matches)?, &old, kept.len()));
                writer.write(&both.map_err(too_large)?)?;
            }
            Ok(positions
                .iter()
                .zip(&found)
                .filter(|(_, found)| found.is_some())
                .map(|(position, _)| *position)
                .collect())
        })?;
        let mut inserted = 0;
        for (batch, is_new) in batches.into_iter().zip(is_new) {
            let new = filter_record_batch(batch, &BooleanArray::from(is_new)).map_err(too_large)?;
            inserted += new.num_rows() as u64;
            change.writer.write(&new)?;
        }
        change.commit(draft, RowCounts { inserted, updated, ..RowCounts::default() })
    }
}

struct Source {
    /// Those of the table's columns that it has.
    columns: Schema,
    batches: Vec<RecordBatch>,
    /// A batch and a row in it, by key.
    rows: HashMap<Vec<u8>, (usize, usize)>,
    /// True of all its keys, so that files beyond them are not read, and commits to those are no conflict.
    range: Predicate,
}

impl Source {
    fn new(table: &Schema, given: &[RecordBatch], key: &[i32]) -> Result<Self> {
        let first = given[0].schema();
        let names = |batch: &RecordBatch| {
            batch.schema_ref().fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>()
        };
        if given.iter().any(|batch| names(batch) != names(&given[0])) {
            return Err(Error::invalid_argument("its batches have different columns"));
        }
        let columns =
            first.fields().iter().map(|field| Ok(table.fields[find_by_name(&table.fields, field.name())?].clone()));
        let columns = Schema::new(columns.collect::<Result<_>>()?);
        if let Some(absent) = key.iter().filter(|id| columns.field(**id).is_none()).find_map(|id| table.field(*id)) {
            return Err(Error::invalid_argument(format!("it lacks the key column {}", absent.name)));
        }
        let batches =
            given.iter().map(|batch| conform(batch, &columns.fields, Extras::Refused)).collect::<Result<Vec<_>>>()?;
        let readers = key_readers(&columns, key)?;
        let all =
            || batches.iter().enumerate().flat_map(|(place, batch)| (0..batch.num_rows()).map(move |row| (place, row)));
        let mut rows = HashMap::new();
        for (number, (place, row)) in all().enumerate() {
            let Some(key) = key_of(&readers, &batches[place], row)? else { continue };
            if let Some(earlier) = rows.insert(key, (place, row)) {
                let spell = |reader: &FieldReader| {
                    let value = reader
                        .value(&batches[place], row)
                        .and_then(|value| value.to_json(&reader.field.field_type).ok());
                    format!("{} = {}", reader.field.name, value.unwrap_or_default())
                };
                let (first, key) = (
                    all().take_while(|other| *other != earlier).count(),
                    readers.iter().map(spell).collect::<Vec<_>>(),
                );
                return Err(Error::invalid_argument(format!(
                    "rows {} and {} both have {}",
                    first + 1,
                    number + 1,
                    key.join(", ")
                )));
            }
        }
        let bounds = readers.iter().flat_map(|reader| {
            let values = || all().filter_map(|(place, row)| reader.value(&batches[place], row));
            let order = |left: &Value, right: &Value| left.compare(right).unwrap_or(std::cmp::Ordering::Equal);
            let bound = |comparison, value: Option<Value>| {
                value.map_or(Predicate::Constant(Some(false)), |value| {
                    Predicate::test(reader.field.id, Test::Compare(comparison, value))
                })
            };
            [
                bound(Comparison::GreaterOrEqual, values().min_by(order)),
                bound(Comparison::LessOrEqual, values().max_by(order)),
            ]
        });
        let range = Predicate::And(bounds.collect());
        Ok(Self { columns, batches, rows, range })
    }
}

fn key_readers(schema: &Schema, key: &[i32]) -> Result<Vec<FieldReader>> {
    if key.is_empty() {
        return Err(Error::invalid_argument("the key has no columns"));
    }
    let reader = |id: &i32| {
        let reader = FieldReader::new(schema, *id)?;
        let Field { name, field_type, .. } = &reader.field;
        let is_inexact = matches!(field_type, Type::Float | Type::Double | Type::Geometry(_) | Type::Geography(_));
        if is_inexact || field_type.is_nested() || matches!(field_type, Type::Variant | Type::Unknown) {
            return Err(Error::invalid_argument(format!("{name}, of type {field_type}, cannot be part of a key")));
        }
        Ok(reader)
    };
    key.iter().map(reader).collect()
}

fn key_of(readers: &[FieldReader], batch: &RecordBatch, row: usize) -> Result<Option<Vec<u8>>> {
    let mut key = Vec::new();
    for reader in readers {
        let Some(value) = reader.value(batch, row) else { return Ok(None) };
        append_key(&mut key, Some(&value))?;
    }
    Ok(Some(key))
}

/// All columns of `new`, and the first `count` of `old`.
fn beside(new: &RecordBatch, old: &RecordBatch, count: usize) -> Result<RecordBatch, arrow_schema::ArrowError> {
    let fields: Vec<_> = new.schema_ref().fields().iter().chain(&old.schema_ref().fields()[..count]).cloned().collect();
    let columns: Vec<ArrayRef> = new.columns().iter().chain(&old.columns()[..count]).cloned().collect();
    RecordBatch::try_new(Arc::new(arrow_schema::Schema::new(fields)), columns)
}

fn too_large(cause: arrow_schema::ArrowError) -> Error {
    Error::invalid_argument(format!("cannot put the merged rows together: {cause}"))
}
