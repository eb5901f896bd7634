package io.crampon.presto;

import static com.facebook.presto.iceberg.IcebergErrorCode.ICEBERG_BAD_DATA;
import static com.facebook.presto.iceberg.IcebergErrorCode.ICEBERG_FILESYSTEM_ERROR;
import static com.facebook.presto.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;
import static com.facebook.presto.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;

import com.facebook.presto.spi.PrestoException;
import io.crampon.CramponException;

/** Crampon's errors as the engine's, so that it tells a user's mistake from a fault of the files or of the server. */
final class Errors {
    private Errors() {}

    static PrestoException ofScan(CramponException failure) {
        if (failure instanceof CramponException.Io || failure instanceof CramponException.NotFound) {
            return new PrestoException(ICEBERG_FILESYSTEM_ERROR, failure.getMessage(), failure);
        }
        boolean isData = failure instanceof CramponException.Corrupt;
        return new PrestoException(isData ? ICEBERG_BAD_DATA : GENERIC_INTERNAL_ERROR, failure.getMessage(), failure);
    }

    static PrestoException ofFunction(RuntimeException failure) {
        boolean isMistake = failure instanceof CramponException.InvalidArgument
                || failure instanceof CramponException.Unsupported
                || failure instanceof IllegalArgumentException;
        return new PrestoException(
                isMistake ? INVALID_FUNCTION_ARGUMENT : GENERIC_INTERNAL_ERROR, failure.getMessage(), failure);
    }
}
