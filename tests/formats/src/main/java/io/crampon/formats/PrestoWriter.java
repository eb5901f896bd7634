package io.crampon.formats;

import com.facebook.presto.common.PageBuilder;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.BlockBuilder;
import com.facebook.presto.common.block.MethodHandleUtil;
import com.facebook.presto.common.io.OutputStreamDataSink;
import com.facebook.presto.common.type.ArrayType;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.BooleanType;
import com.facebook.presto.common.type.DoubleType;
import com.facebook.presto.common.type.IntegerType;
import com.facebook.presto.common.type.MapType;
import com.facebook.presto.common.type.RealType;
import com.facebook.presto.common.type.RowType;
import com.facebook.presto.common.type.SmallintType;
import com.facebook.presto.common.type.TimestampType;
import com.facebook.presto.common.type.TinyintType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.VarbinaryType;
import com.facebook.presto.common.type.VarcharType;
import com.facebook.presto.orc.DwrfEncryptionProvider;
import com.facebook.presto.orc.NoOpOrcWriterStats;
import com.facebook.presto.orc.OrcEncoding;
import com.facebook.presto.orc.OrcWriteValidation.OrcWriteValidationMode;
import com.facebook.presto.orc.OrcWriter;
import com.facebook.presto.orc.OrcWriterOptions;
import com.facebook.presto.orc.metadata.CompressionKind;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.orc.TypeDescription;
import org.joda.time.DateTimeZone;

/** Writes DWRF files with presto-orc. */
public final class PrestoWriter {
    /** DWRF's timestamps count from the start of 2015 here. */
    static final DateTimeZone ZONE = DateTimeZone.forID("America/Los_Angeles");

    private static final int PAGE_ROWS = 1024;

    private PrestoWriter() {}

    public static void write(
            Path file,
            TypeDescription schema,
            CompressionKind codec,
            OrcWriterOptions options,
            Iterable<List<Object>> rows)
            throws IOException {
        List<Type> types = type(schema).getTypeParameters();
        try (OrcWriter writer = new OrcWriter(
                new OutputStreamDataSink(Files.newOutputStream(file)),
                schema.getFieldNames(),
                types,
                OrcEncoding.DWRF,
                codec,
                Optional.empty(),
                DwrfEncryptionProvider.NO_ENCRYPTION,
                options,
                Map.of(),
                ZONE,
                false,
                OrcWriteValidationMode.BOTH,
                NoOpOrcWriterStats.NOOP_WRITER_STATS)) {
            PageBuilder page = new PageBuilder(types);
            for (List<Object> row : rows) {
                page.declarePosition();
                for (int index = 0; index < types.size(); index++) {
                    put(types.get(index), page.getBlockBuilder(index), row.get(index));
                }
                if (page.getPositionCount() == PAGE_ROWS) {
                    writer.write(page.build());
                    page.reset();
                }
            }
            writer.write(page.build());
        }
    }

    static Type type(TypeDescription type) {
        List<TypeDescription> children = type.getChildren();
        return switch (type.getCategory()) {
            case BOOLEAN -> BooleanType.BOOLEAN;
            case BYTE -> TinyintType.TINYINT;
            case SHORT -> SmallintType.SMALLINT;
            case INT -> IntegerType.INTEGER;
            case LONG -> BigintType.BIGINT;
            case FLOAT -> RealType.REAL;
            case DOUBLE -> DoubleType.DOUBLE;
            case STRING -> VarcharType.VARCHAR;
            case BINARY -> VarbinaryType.VARBINARY;
            case TIMESTAMP -> TimestampType.TIMESTAMP_MICROSECONDS;
            case LIST -> new ArrayType(type(children.get(0)));
            case MAP -> map(type(children.get(0)), type(children.get(1)));
            case STRUCT ->
                RowType.from(IntStream.range(0, children.size())
                        .mapToObj(index -> RowType.field(type.getFieldNames().get(index), type(children.get(index))))
                        .toList());
            default -> throw new IllegalArgumentException("DWRF has no " + type);
        };
    }

    private static MapType map(Type key, Type value) {
        MethodHandle equals =
                MethodHandleUtil.methodHandle(Type.class, "equalTo", Block.class, int.class, Block.class, int.class);
        MethodHandle hash = MethodHandleUtil.methodHandle(Type.class, "hash", Block.class, int.class);
        return new MapType(key, value, equals.bindTo(key), hash.bindTo(key));
    }

    private static void put(Type type, BlockBuilder block, Object value) {
        List<Type> inner = type.getTypeParameters();
        if (value == null) {
            block.appendNull();
        } else if (value instanceof Boolean flag) {
            type.writeBoolean(block, flag);
        } else if (value instanceof Float number) {
            type.writeLong(block, Float.floatToRawIntBits(number));
        } else if (value instanceof Double number) {
            type.writeDouble(block, number);
        } else if (value instanceof Number number) {
            type.writeLong(block, number.longValue());
        } else if (value instanceof LocalDateTime time) {
            type.writeLong(block, time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.getNano() / 1000);
        } else if (value instanceof List<?> items) {
            BlockBuilder entry = block.beginBlockEntry();
            for (int index = 0; index < items.size(); index++) {
                put(inner.get(type instanceof RowType ? index : 0), entry, items.get(index));
            }
            block.closeEntry();
        } else if (value instanceof Map<?, ?> map) {
            BlockBuilder entry = block.beginBlockEntry();
            map.forEach((key, item) -> {
                put(inner.get(0), entry, key);
                put(inner.get(1), entry, item);
            });
            block.closeEntry();
        } else {
            type.writeSlice(block, Slices.wrappedBuffer(ApacheWriter.asBytes(value)));
        }
    }
}
