package io.crampon.formats;

import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.orc.DwrfEncryptionProvider;
import com.facebook.presto.orc.DwrfKeyProvider;
import com.facebook.presto.orc.FileOrcDataSource;
import com.facebook.presto.orc.NoopOrcAggregatedMemoryContext;
import com.facebook.presto.orc.OrcBatchRecordReader;
import com.facebook.presto.orc.OrcEncoding;
import com.facebook.presto.orc.OrcPredicate;
import com.facebook.presto.orc.OrcReader;
import com.facebook.presto.orc.OrcReaderOptions;
import com.facebook.presto.orc.StorageStripeMetadataSource;
import com.facebook.presto.orc.cache.StorageOrcFileTailSource;
import io.airlift.units.DataSize;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.orc.TypeDescription;

/** presto-orc's batch reader of DWRF, with the Hive connector's sizes and the native zstd library. */
public final class PrestoReader extends RowReader {
    private final List<Type> types;
    private final Block[] blocks;
    private final OrcBatchRecordReader reader;

    public PrestoReader(Path path, TypeDescription schema) throws IOException {
        types = PrestoWriter.type(schema).getTypeParameters();
        blocks = new Block[types.size()];
        var memory = NoopOrcAggregatedMemoryContext.NOOP_ORC_AGGREGATED_MEMORY_CONTEXT;
        OrcReader file = new OrcReader(
                new FileOrcDataSource(path.toFile(), megabytes(1), megabytes(8), megabytes(8), true),
                OrcEncoding.DWRF,
                new StorageOrcFileTailSource(),
                new StorageStripeMetadataSource(),
                memory,
                OrcReaderOptions.builder()
                        .withMaxMergeDistance(megabytes(1))
                        .withTinyStripeThreshold(megabytes(8))
                        .withMaxBlockSize(megabytes(16))
                        .withZstdJniDecompressionEnabled(true)
                        .build(),
                false,
                DwrfEncryptionProvider.NO_ENCRYPTION,
                DwrfKeyProvider.EMPTY,
                new RuntimeStats());
        Map<Integer, Type> columns = new HashMap<>();
        types.forEach(type -> columns.put(columns.size(), type));
        reader = file.createBatchRecordReader(
                columns, OrcPredicate.TRUE, PrestoWriter.ZONE, memory, OrcReader.MAX_BATCH_SIZE);
    }

    private static DataSize megabytes(int count) {
        return new DataSize(count, DataSize.Unit.MEGABYTE);
    }

    @Override
    public int advance() throws IOException {
        int size = Math.max(reader.nextBatch(), 0);
        for (int column = 0; size > 0 && column < blocks.length; column++) {
            blocks[column] = reader.readBlock(column);
        }
        return size;
    }

    @Override
    List<Object> row(int index) {
        return IntStream.range(0, blocks.length)
                .mapToObj(column -> value(types.get(column), blocks[column], index))
                .toList();
    }

    private static Object value(Type type, Block block, int row) {
        if (block.isNull(row)) {
            return null;
        }
        String name = type.getTypeSignature().getBase();
        return switch (name) {
            case "boolean" -> type.getBoolean(block, row);
            case "tinyint", "smallint", "integer" -> (int) type.getLong(block, row);
            case "bigint" -> type.getLong(block, row);
            case "real" -> Float.intBitsToFloat((int) type.getLong(block, row));
            case "double" -> type.getDouble(block, row);
            case "varchar" -> type.getSlice(block, row).toStringUtf8();
            case "varbinary" -> ByteBuffer.wrap(type.getSlice(block, row).getBytes());
            case "timestamp microseconds" ->
                LocalDate.EPOCH.atStartOfDay().plus(type.getLong(block, row), ChronoUnit.MICROS);
            case "array", "row" -> items(type.getTypeParameters(), (Block) type.getObject(block, row));
            case "map" -> map(items(type.getTypeParameters(), (Block) type.getObject(block, row)));
            default -> throw new IllegalArgumentException(name);
        };
    }

    /** A list's elements, a struct's members, or a map's keys and values by turns. */
    private static List<Object> items(List<Type> types, Block block) {
        return IntStream.range(0, block.getPositionCount())
                .mapToObj(index -> value(types.get(index % types.size()), block, index))
                .toList();
    }

    private static Map<Object, Object> map(List<Object> keysAndValues) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int index = 0; index < keysAndValues.size(); index += 2) {
            map.put(keysAndValues.get(index), keysAndValues.get(index + 1));
        }
        return map;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
