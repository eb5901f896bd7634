package io.crampon.spark.scan;

import io.crampon.Batch;
import io.crampon.Context;
import io.crampon.CramponException;
import io.crampon.Scan;
import io.crampon.ScanDescription;
import io.crampon.SplitReader;
import io.crampon.iceberg.Descriptions;
import io.crampon.iceberg.FileIoStorage;
import io.crampon.spark.Fallbacks;
import io.crampon.spark.collation.Collator;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads the splits of one partition in turn. It has a context of its own, so that all its native memory, parsed deletes
 * included, belongs to its task and goes when Spark closes it.
 */
final class NativeReader implements PartitionReader<ColumnarBatch> {
    /** Few enough rows to stay in the processor's cache from decoding until Spark has read them. */
    static final int BATCH_ROWS = 4096;

    /** Reading the collators back from their serialized form opens them. */
    record Factory(PartitionReaderFactory stock, StructType schema, ScanDescription plan, List<Collator> collators)
            implements PartitionReaderFactory {
        @Override
        public boolean supportColumnarReads(InputPartition partition) {
            return true;
        }

        @Override
        public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
            return new NativeReader(this, partition);
        }

        @Override
        public PartitionReader<InternalRow> createReader(InputPartition partition) {
            return stock.createReader(partition);
        }
    }

    private final Factory factory;
    private final InputPartition partition;
    private final Iterator<FileScanTask> tasks;
    private final TaskContext taskContext = TaskContext.get();
    private final TaskMemory memory = TaskMemory.of(taskContext);
    private final HeapVector[] vectors;
    private final ColumnarBatch rows;

    private Context context;
    private Scan scan;
    private SplitReader split;
    private PartitionReader<ColumnarBatch> fallback;

    private long nativeSplits;
    private long fallbackSplits;
    private long deletedRows;
    private long peakMemory;

    private NativeReader(Factory factory, InputPartition partition) {
        this.factory = factory;
        this.partition = partition;
        this.tasks = StockScan.tasks(partition).iterator();
        this.vectors = Stream.of(factory.schema.fields())
                .map(field -> new HeapVector(field.dataType()))
                .toArray(HeapVector[]::new);
        this.rows = new ColumnarBatch(vectors);
    }

    @Override
    public boolean next() throws IOException {
        while (split != null ? !load() : fallback == null || !fallback.next()) {
            closeSplit();
            if (!tasks.hasNext()) {
                // The operators above may have most of their work still to do.
                release();
                return false;
            }
            open(tasks.next());
        }
        return true;
    }

    @Override
    public ColumnarBatch get() {
        return fallback == null ? rows : fallback.get();
    }

    private void open(FileScanTask task) {
        InputFileBlockHolder.set(task.file().location(), task.start(), task.length());
        if (Fallbacks.hasLibrary()) {
            try {
                split = scan().open(Descriptions.split(task));
                nativeSplits++;
                return;
            } catch (CramponException.Unsupported | CramponException.InvalidArgument | IllegalArgumentException e) {
                Fallbacks.record(
                        String.valueOf(e.getMessage()).replace(task.file().location(), "a file"));
            }
        }
        fallback = StockBatches.open(factory.stock, StockScan.narrow(partition, task), factory.schema);
        fallbackSplits++;
    }

    private Scan scan() {
        if (context == null) {
            context = Context.create();
        }
        if (scan == null) {
            FileIoStorage storage = new FileIoStorage(StockScan.io(partition), taskContext::killTaskIfInterrupted);
            scan = Scan.create(context, storage, factory.plan);
        }
        return scan;
    }

    private boolean load() {
        try (Batch batch = split.next()) {
            if (batch == null) {
                return false;
            }
            for (int index = 0; index < vectors.length; index++) {
                vectors[index].load(batch.column(index));
            }
            rows.setNumRows(batch.rowCount());
        }
        memory.resize(context.metric("memory-used"));
        return true;
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
        measure();
        return new CustomTaskMetric[] {
            new ScanMetrics.Value("numSplits", nativeSplits + fallbackSplits),
            new ScanMetrics.Value("numDeletes", deletedRows),
            new ScanMetrics.Value(ScanMetrics.NATIVE_SPLITS, nativeSplits),
            new ScanMetrics.Value(ScanMetrics.FALLBACK_SPLITS, fallbackSplits),
            new ScanMetrics.Value(ScanMetrics.PEAK_MEMORY, peakMemory)
        };
    }

    private void measure() {
        if (context != null) {
            deletedRows = context.metric("rows-deleted");
            peakMemory = context.metric("memory-peak");
        }
    }

    private void closeSplit() throws IOException {
        if (split != null) {
            split.close();
            split = null;
        }
        if (fallback != null) {
            PartitionReader<ColumnarBatch> closing = fallback;
            fallback = null;
            closing.close();
        }
    }

    private void release() {
        measure();
        if (scan != null) {
            scan.close();
        }
        if (context != null) {
            context.close();
        }
        scan = null;
        context = null;
        memory.resize(0);
    }

    @Override
    public void close() throws IOException {
        InputFileBlockHolder.unset();
        try {
            closeSplit();
        } finally {
            release();
        }
    }
}
