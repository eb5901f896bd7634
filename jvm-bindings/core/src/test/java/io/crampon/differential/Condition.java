package io.crampon.differential;

import io.crampon.Filter;
import java.util.function.Function;
import org.apache.iceberg.data.Record;

/** A filter, and what SQL says of a row under it: true, false or null. */
record Condition(Filter filter, Function<Record, Boolean> truth) {
    boolean keeps(Record row) {
        return Boolean.TRUE.equals(truth.apply(row));
    }
}
