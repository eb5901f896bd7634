package io.crampon.presto;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.Range;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.common.type.Decimals;
import com.facebook.presto.iceberg.IcebergColumnHandle;
import io.airlift.slice.Slice;
import io.crampon.Filter;
import io.crampon.workers.Conditions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Presto's predicates as filters. */
final class Domains {
    private static final int MOST_VALUES = 1000;
    private static final int MICROSECONDS_PER_MILLISECOND = 1000;

    private Domains() {}

    static List<Supplier<Filter>> filters(Schema schema, TupleDomain<IcebergColumnHandle> predicate) {
        if (predicate.isNone()) {
            return List.of(() -> Filter.or(List.of()));
        }
        List<Supplier<Filter>> filters = new ArrayList<>();
        predicate.compact(MOST_VALUES).getDomains().orElseThrow().forEach((column, domain) -> {
            Types.NestedField field = schema.findField(column.getId());
            if (field != null
                    && field.type().isPrimitiveType()
                    && domain.getType().isOrderable()) {
                filters.add(() -> filter(field, domain));
            }
        });
        return filters;
    }

    private static Filter filter(Types.NestedField field, Domain domain) {
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        Filter filter = Conditions.of(
                field,
                domain.isNullAllowed(),
                ranges.stream().map(range -> range(field.type(), range)).toList());
        // Presto makes a range of NOT (x > 3), which is true of NaN too.
        boolean isFloating =
                field.type().typeId() == Type.TypeID.FLOAT || field.type().typeId() == Type.TypeID.DOUBLE;
        return isFloating
                ? Filter.or(List.of(filter, Filter.field(field.fieldId()).isNaN()))
                : filter;
    }

    private static Conditions.Range range(Type type, Range range) {
        Object low = range.isLowUnbounded() ? null : value(type, range.getLowBoundedValue());
        Object high = range.isHighUnbounded() ? null : value(type, range.getHighBoundedValue());
        if (type.typeId() == Type.TypeID.TIME || type.typeId() == Type.TypeID.TIMESTAMP) {
            // Presto sees milliseconds, so a bound stands for all the microseconds that round to it.
            return new Conditions.Range(microseconds(low, -1), false, microseconds(high, 1), false);
        }
        return new Conditions.Range(low, range.isLowInclusive(), high, range.isHighInclusive());
    }

    private static Long microseconds(Object milliseconds, int step) {
        return milliseconds == null
                ? null
                : Math.multiplyExact(Math.addExact((Long) milliseconds, step), MICROSECONDS_PER_MILLISECOND);
    }

    private static Object value(Type type, Object value) {
        return switch (type.typeId()) {
            case INTEGER, DATE -> Math.toIntExact((Long) value);
            case FLOAT -> Float.intBitsToFloat(((Long) value).intValue());
            case DECIMAL ->
                new BigDecimal(
                        value instanceof Slice wide
                                ? Decimals.decodeUnscaledValue(wide)
                                : BigInteger.valueOf((Long) value),
                        ((Types.DecimalType) type).scale());
            case STRING -> Conditions.text(((Slice) value).getBytes());
            case BINARY, FIXED -> ByteBuffer.wrap(((Slice) value).getBytes());
            default -> value;
        };
    }
}
