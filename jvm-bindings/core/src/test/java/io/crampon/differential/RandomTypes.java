package io.crampon.differential;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Types and names for new fields. Iceberg assigns the real field ids. */
final class RandomTypes {
    /** Few, so that a name is often used again for another field. */
    private static final List<String> NAMES =
            List.of("a", "b", "c", "d", "e", "f", "g", "h", "k", "m", "n", "größe", "two words", "dot.ted");

    private final Dice dice;
    private int lastId;

    RandomTypes(Dice dice) {
        this.dice = dice;
    }

    static boolean isOrdered(Type type) {
        return switch (type.typeId()) {
            case STRUCT, LIST, MAP, VARIANT, GEOMETRY, GEOGRAPHY, UNKNOWN -> false;
            default -> true;
        };
    }

    /** A name that none of {@code siblings} has. */
    String name(List<NestedField> siblings) {
        List<String> free = new ArrayList<>(NAMES);
        siblings.forEach(sibling -> free.remove(sibling.name()));
        return free.isEmpty() ? "extra" + ++lastId : dice.pick(free);
    }

    Types.StructType struct(int width, int depth, int version) {
        List<NestedField> fields = new ArrayList<>();
        while (fields.size() < width) {
            // Parquet cannot store a struct that has nothing else.
            Type type = fields.isEmpty() ? any(depth, version) : member(depth, version);
            fields.add(
                    type.typeId() != Type.TypeID.UNKNOWN && dice.oneIn(4)
                            ? NestedField.required(++lastId, name(fields), type)
                            : NestedField.optional(++lastId, name(fields), type));
        }
        return Types.StructType.of(fields);
    }

    Type member(int depth, int version) {
        return version >= 3 && dice.oneIn(20) ? Types.UnknownType.get() : any(depth, version);
    }

    private Type any(int depth, int version) {
        if (depth > 0 && dice.oneIn(3)) {
            return nested(depth - 1, version);
        } else if (version >= 3 && dice.oneIn(6)) {
            Type variant = Types.VariantType.get();
            return dice.of(variant, variant, variant, Types.GeometryType.crs84(), Types.GeographyType.crs84());
        }
        return ordered(version);
    }

    private Type nested(int depth, int version) {
        if (dice.oneIn(2)) {
            return struct(dice.between(1, 3), depth, version);
        }
        Type inner = dice.oneIn(2) ? struct(dice.between(1, 3), depth, version) : any(depth, version);
        if (dice.oneIn(2)) {
            return dice.oneIn(3)
                    ? Types.ListType.ofRequired(++lastId, inner)
                    : Types.ListType.ofOptional(++lastId, inner);
        }
        Type key = dice.oneIn(8) ? struct(2, 0, 1) : dice.oneIn(2) ? Types.StringType.get() : ordered(version);
        return dice.oneIn(3)
                ? Types.MapType.ofRequired(++lastId, ++lastId, key, inner)
                : Types.MapType.ofOptional(++lastId, ++lastId, key, inner);
    }

    private Type ordered(int version) {
        if (version >= 3 && dice.oneIn(8)) {
            return dice.of(Types.TimestampNanoType.withZone(), Types.TimestampNanoType.withoutZone());
        }
        return switch (dice.between(0, 17)) {
            case 0 -> Types.BooleanType.get();
            case 1, 2 -> Types.IntegerType.get();
            case 3 -> Types.LongType.get();
            case 4, 5 -> Types.FloatType.get();
            case 6 -> Types.DoubleType.get();
            case 7, 8 -> Types.DecimalType.of(dice.of(4, 9, 10, 18, 19, 30, 38), dice.of(0, 2, 4));
            case 9 -> Types.DateType.get();
            case 10 -> Types.TimeType.get();
            case 11 -> dice.of(Types.TimestampType.withZone(), Types.TimestampType.withoutZone());
            case 12 -> Types.UUIDType.get();
            case 13 -> Types.FixedType.ofLength(dice.of(1, 3, 16, 20));
            case 14 -> Types.BinaryType.get();
            default -> Types.StringType.get();
        };
    }
}
