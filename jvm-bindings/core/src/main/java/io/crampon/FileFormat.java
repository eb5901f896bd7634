package io.crampon;

/** The format of a data or delete file. A split with a format that this version cannot read is unsupported. */
public enum FileFormat {
    PARQUET,
    ORC,
    DWRF,
    AVRO
}
