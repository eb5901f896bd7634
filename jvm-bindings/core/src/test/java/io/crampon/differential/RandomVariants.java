package io.crampon.differential;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Variants that mostly follow a shape, which a writer can shred, and sometimes do not. */
final class RandomVariants {
    private static final List<String> KEYS = List.of("id", "name", "tags", "z", "é");
    private static final VariantMetadata METADATA = Variants.metadata(KEYS);
    private static final int PRIMITIVE_KINDS = 20;

    private final Dice dice;

    RandomVariants(Dice dice) {
        this.dice = dice;
    }

    Variant variant(int shape) {
        return Variant.of(METADATA, value(shape, 2));
    }

    private VariantValue value(int usualShape, int depth) {
        int shape = Math.floorMod(dice.oneIn(6) ? dice.between(0, 999) : usualShape, 1009);
        if (depth == 0 || shape % 7 < 3) {
            return primitive(shape % PRIMITIVE_KINDS, dice.between(-100, 100));
        } else if (shape % 7 == 3) {
            ValueArray array = Variants.array();
            for (int left = dice.between(0, 3); left > 0; left--) {
                array.add(value(shape * 31, depth - 1));
            }
            return array;
        }
        ShreddedObject object = Variants.object(METADATA);
        for (int key = 0; key < KEYS.size(); key++) {
            if (dice.oneIn(key < 2 ? 8 : 2) == key >= 2) {
                object.put(KEYS.get(key), value(shape * 31 + key, depth - 1));
            }
        }
        return object;
    }

    private static VariantValue primitive(int kind, int number) {
        return switch (kind) {
            case 0 -> Variants.ofNull();
            case 1 -> Variants.of(number > 0);
            case 2 -> Variants.of((byte) number);
            case 3 -> Variants.of((short) (number * 300));
            case 4 -> Variants.of(number * 70_000);
            case 5 -> Variants.of((long) number << 40);
            case 6 -> Variants.of(number / 3f);
            case 7 -> Variants.of(number / 3.0);
            case 8 -> Variants.of(BigDecimal.valueOf(number, 2));
            case 9 -> Variants.of(BigDecimal.valueOf(number * 10_000_000_001L, 3));
            case 10 -> Variants.of(BigDecimal.valueOf(number, 1).multiply(BigDecimal.TEN.pow(25)));
            case 11 -> Variants.ofDate(number);
            case 12 -> Variants.ofTime(Math.abs(number) * 1_000_001L);
            case 13 -> Variants.ofTimestamptz(number * 1_000_000_001L);
            case 14 -> Variants.ofTimestampntz(number * 1_000_000_001L);
            case 15 -> Variants.ofTimestamptzNanos(number * 1_000_000_001L);
            case 16 -> Variants.ofTimestampntzNanos(number * 1_000_000_001L);
            case 17 -> Variants.of(ByteBuffer.wrap(new byte[] {(byte) number, 0}));
            case 18 -> Variants.ofUUID(new UUID(number, -number));
            default -> Variants.of("é".repeat(Math.abs(number) / 2));
        };
    }
}
