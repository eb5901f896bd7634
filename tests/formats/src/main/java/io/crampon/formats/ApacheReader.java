package io.crampon.formats;

import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.Decimal64ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;

/** Apache's vectorized Java reader of ORC, with 64-bit decimals and the proleptic calendar. */
public final class ApacheReader extends RowReader {
    private static final Configuration CONFIGURATION = new Configuration(false);

    private final Reader file;
    private final RecordReader reader;
    private final VectorizedRowBatch batch;

    public ApacheReader(Path path, int batchSize) throws IOException {
        var options = OrcFile.readerOptions(CONFIGURATION)
                .filesystem(localFiles())
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true);
        file = OrcFile.createReader(new org.apache.hadoop.fs.Path(path.toUri()), options);
        reader = file.rows();
        batch = file.getSchema().createRowBatch(TypeDescription.RowBatchVersion.USE_DECIMAL64, batchSize);
    }

    /** Without Hadoop's checksum files, which would slow it down. */
    static FileSystem localFiles() throws IOException {
        FileSystem files = new RawLocalFileSystem();
        files.initialize(URI.create("file:///"), CONFIGURATION);
        return files;
    }

    @Override
    public int advance() throws IOException {
        return reader.nextBatch(batch) ? batch.size : 0;
    }

    @Override
    List<Object> row(int index) {
        return members(file.getSchema(), batch.cols, index);
    }

    private static List<Object> members(TypeDescription struct, ColumnVector[] vectors, int row) {
        return IntStream.range(0, vectors.length)
                .mapToObj(index -> value(struct.getChildren().get(index), vectors[index], row))
                .toList();
    }

    private static Object value(TypeDescription type, ColumnVector vector, int position) {
        int row = vector.isRepeating ? 0 : position;
        if (!vector.noNulls && vector.isNull[row]) {
            return null;
        }
        return switch (type.getCategory()) {
            case BOOLEAN -> ((LongColumnVector) vector).vector[row] != 0;
            case BYTE, SHORT, INT -> (int) ((LongColumnVector) vector).vector[row];
            case LONG -> ((LongColumnVector) vector).vector[row];
            case DATE -> LocalDate.ofEpochDay(((LongColumnVector) vector).vector[row]);
            case FLOAT -> (float) ((DoubleColumnVector) vector).vector[row];
            case DOUBLE -> ((DoubleColumnVector) vector).vector[row];
            case DECIMAL -> decimal(vector, row, type.getScale());
            case STRING, CHAR, VARCHAR -> new String(bytes(vector, row), StandardCharsets.UTF_8);
            case BINARY -> ByteBuffer.wrap(bytes(vector, row));
            case TIMESTAMP -> time(vector, row).toLocalDateTime();
            case TIMESTAMP_INSTANT -> time(vector, row);
            case STRUCT -> members(type, ((StructColumnVector) vector).fields, position);
            case LIST -> list(type.getChildren().get(0), (ListColumnVector) vector, row);
            case MAP -> map(type.getChildren(), (MapColumnVector) vector, row);
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    private static BigDecimal decimal(ColumnVector vector, int row, int scale) {
        if (vector instanceof Decimal64ColumnVector longs) {
            return BigDecimal.valueOf(longs.vector[row], scale);
        }
        return ((DecimalColumnVector) vector)
                .vector[row]
                .getHiveDecimal()
                .bigDecimalValue()
                .setScale(scale);
    }

    private static byte[] bytes(ColumnVector vector, int row) {
        BytesColumnVector strings = (BytesColumnVector) vector;
        int start = strings.start[row];
        int length = strings.length[row];
        return length == 0 ? new byte[0] : Arrays.copyOfRange(strings.vector[row], start, start + length);
    }

    private static OffsetDateTime time(ColumnVector vector, int row) {
        TimestampColumnVector times = (TimestampColumnVector) vector;
        return Instant.ofEpochSecond(Math.floorDiv(times.time[row], 1000), times.nanos[row])
                .atOffset(ZoneOffset.UTC);
    }

    private static List<Object> list(TypeDescription element, ListColumnVector lists, int row) {
        return IntStream.range(0, (int) lists.lengths[row])
                .mapToObj(index -> value(element, lists.child, (int) lists.offsets[row] + index))
                .toList();
    }

    private static Map<Object, Object> map(List<TypeDescription> entry, MapColumnVector maps, int row) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int index = (int) maps.offsets[row]; index < maps.offsets[row] + maps.lengths[row]; index++) {
            map.put(value(entry.get(0), maps.keys, index), value(entry.get(1), maps.values, index));
        }
        return map;
    }

    @Override
    public void close() throws IOException {
        reader.close();
        file.close();
    }
}
