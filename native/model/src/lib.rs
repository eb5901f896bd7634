//! Iceberg types and values, and the descriptions of scans and splits.
