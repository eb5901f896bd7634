package io.crampon.formats;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Writer;

/** Writes ORC files with Apache's Java library. */
public final class ApacheWriter {
    private ApacheWriter() {}

    public static void write(Path file, OrcFile.WriterOptions options, Iterable<List<Object>> rows, int batchSize)
            throws IOException {
        options.fileSystem(ApacheReader.localFiles()).overwrite(true);
        try (Writer writer = OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toUri()), options)) {
            VectorizedRowBatch batch = options.getSchema().createRowBatch(batchSize);
            for (List<Object> row : rows) {
                putMembers(batch.cols, batch.size++, row);
                if (batch.size == batchSize) {
                    writer.addRowBatch(batch);
                    batch.reset();
                }
            }
            writer.addRowBatch(batch);
        }
    }

    private static void putMembers(ColumnVector[] vectors, int row, List<?> members) {
        for (int index = 0; index < vectors.length; index++) {
            put(vectors[index], row, members.get(index));
        }
    }

    private static void put(ColumnVector vector, int row, Object value) {
        vector.isNull[row] = value == null;
        if (value == null) {
            vector.noNulls = false;
        } else if (vector instanceof LongColumnVector longs) {
            longs.vector[row] = asLong(value);
        } else if (vector instanceof DoubleColumnVector doubles) {
            doubles.vector[row] = ((Number) value).doubleValue();
        } else if (vector instanceof DecimalColumnVector decimals) {
            decimals.vector[row].set(HiveDecimal.create((BigDecimal) value));
        } else if (vector instanceof BytesColumnVector strings) {
            byte[] bytes = asBytes(value);
            strings.setRef(row, bytes, 0, bytes.length);
        } else if (vector instanceof TimestampColumnVector timestamps) {
            var time = value instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : (OffsetDateTime) value;
            timestamps.set(row, Timestamp.from(time.toInstant()));
        } else if (vector instanceof StructColumnVector structs) {
            putMembers(structs.fields, row, (List<?>) value);
        } else if (vector instanceof ListColumnVector lists) {
            putAll(lists.child, extend(lists, row, ((List<?>) value).size()), (List<?>) value);
        } else {
            MapColumnVector maps = (MapColumnVector) vector;
            Map<?, ?> map = (Map<?, ?>) value;
            int first = extend(maps, row, map.size());
            putAll(maps.keys, first, map.keySet());
            putAll(maps.values, first, map.values());
        }
    }

    /** Returns the row's first entry. */
    private static int extend(MultiValuedColumnVector vector, int row, int entries) {
        vector.offsets[row] = vector.childCount;
        vector.lengths[row] = entries;
        vector.childCount += entries;
        return vector.childCount - entries;
    }

    private static void putAll(ColumnVector vector, int first, Collection<?> values) {
        if (vector.isNull.length < first + values.size()) {
            vector.ensureSize(2 * (first + values.size()), true);
        }
        int row = first;
        for (Object value : values) {
            put(vector, row++, value);
        }
    }

    private static long asLong(Object value) {
        if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof LocalDate date ? date.toEpochDay() : ((Number) value).longValue();
    }

    static byte[] asBytes(Object value) {
        return value instanceof String text ? text.getBytes(StandardCharsets.UTF_8) : ((ByteBuffer) value).array();
    }
}
