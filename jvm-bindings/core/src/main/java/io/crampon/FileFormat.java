package io.crampon;

/** The format of a data or delete file. ORC and DWRF are told apart by content, so either name serves for both. */
public enum FileFormat {
    PARQUET,
    ORC,
    DWRF,
    AVRO
}
