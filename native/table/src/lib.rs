//! Iceberg table metadata and scan planning.
