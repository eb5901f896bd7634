//! Decodes ORC and DWRF files to Arrow.
