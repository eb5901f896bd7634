//! Arrow's kernels and the decoders recurse over nested columns, with frames of kilobytes.

use crampon_host::Result;
use crampon_host::limits::check_stack;
use crampon_model::{Field, Type};

use crate::format::{FileField, FileKind};

/// Arrow's filter takes the most, a little over 5 KB. A map is two levels, as it is in Arrow.
const BYTES_PER_LEVEL: usize = 6 << 10;

pub(crate) fn check(depth: usize) -> Result<()> {
    check_stack(depth, BYTES_PER_LEVEL)
}

pub(crate) fn of_schema(fields: &[Field]) -> usize {
    let depth = |field: &Field| {
        1 + usize::from(matches!(field.field_type, Type::Map(_))) + of_schema(field.field_type.children())
    };
    fields.iter().map(depth).max().unwrap_or(0)
}

pub(crate) fn of_file(fields: &[FileField]) -> usize {
    let depth = |field: &FileField| 1 + usize::from(field.kind == FileKind::Map) + of_file(&field.children);
    fields.iter().map(depth).max().unwrap_or(0)
}
