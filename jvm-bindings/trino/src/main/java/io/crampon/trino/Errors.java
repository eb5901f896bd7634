package io.crampon.trino;

import static io.trino.plugin.iceberg.IcebergErrorCode.ICEBERG_BAD_DATA;
import static io.trino.plugin.iceberg.IcebergErrorCode.ICEBERG_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;

import io.crampon.CramponException;
import io.trino.spi.TrinoException;

/** Crampon's errors as the engine's, so that it tells a user's mistake from a fault of the files or of the server. */
final class Errors {
    private Errors() {}

    static TrinoException ofScan(CramponException failure) {
        if (failure instanceof CramponException.Io || failure instanceof CramponException.NotFound) {
            return new TrinoException(ICEBERG_FILESYSTEM_ERROR, failure.getMessage(), failure);
        }
        boolean isData = failure instanceof CramponException.Corrupt;
        return new TrinoException(isData ? ICEBERG_BAD_DATA : GENERIC_INTERNAL_ERROR, failure.getMessage(), failure);
    }

    static TrinoException ofFunction(RuntimeException failure) {
        boolean isMistake = failure instanceof CramponException.InvalidArgument
                || failure instanceof CramponException.Unsupported
                || failure instanceof IllegalArgumentException;
        return new TrinoException(
                isMistake ? INVALID_FUNCTION_ARGUMENT : GENERIC_INTERNAL_ERROR, failure.getMessage(), failure);
    }
}
