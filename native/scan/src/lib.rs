//! Reads one Iceberg split as Arrow batches, with its deletes applied.
