package io.crampon.trino;

import io.airlift.slice.Slice;
import io.crampon.Filter;
import io.crampon.workers.Conditions;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergTypes;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Trino's predicates as filters. */
final class Domains {
    /** The stock reader's limit. */
    private static final int MOST_VALUES = 1000;

    private Domains() {}

    /** Leaves out what the file's statistics show to be true of every row. */
    static List<Supplier<Filter>> filters(
            Schema schema, TupleDomain<IcebergColumnHandle> predicate, TupleDomain<IcebergColumnHandle> file) {
        if (predicate.isNone()) {
            return List.of(() -> Filter.or(List.of()));
        }
        List<Supplier<Filter>> filters = new ArrayList<>();
        predicate.simplify(MOST_VALUES).getDomains().orElseThrow().forEach((column, domain) -> {
            Types.NestedField field = schema.findField(column.getId());
            if (field != null
                    && field.type().isPrimitiveType()
                    && domain.getType().isOrderable()
                    && !domain.contains(file.getDomain(column, domain.getType()))) {
                filters.add(() -> filter(field, domain));
            }
        });
        return filters;
    }

    private static Filter filter(Types.NestedField field, Domain domain) {
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        return Conditions.of(
                field,
                domain.isNullAllowed(),
                ranges.stream().map(Domains::range).toList());
    }

    private static Conditions.Range range(Range range) {
        return new Conditions.Range(
                range.getLowValue().map(low -> value(range.getType(), low)).orElse(null),
                range.isLowInclusive(),
                range.getHighValue().map(high -> value(range.getType(), high)).orElse(null),
                range.isHighInclusive());
    }

    private static Object value(Type type, Object value) {
        try {
            return type instanceof VarcharType
                    ? Conditions.text(((Slice) value).getBytes())
                    : IcebergTypes.convertTrinoValueToIceberg(type, value);
        } catch (TrinoException | UnsupportedOperationException outOfRange) {
            throw new IllegalArgumentException(outOfRange);
        }
    }
}
