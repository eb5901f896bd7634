package io.crampon.spark.scan;

import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Iceberg's own rows as batches, for a split that falls back after the plan has been made columnar. */
final class StockBatches implements PartitionReader<ColumnarBatch> {
    private final PartitionReader<InternalRow> rows;
    private final RowToColumnConverter converter;
    private final StructType schema;
    private ColumnarBatch batch;
    private boolean exhausted;

    private StockBatches(PartitionReader<InternalRow> rows, StructType schema) {
        this.rows = rows;
        this.converter = new RowToColumnConverter(schema);
        this.schema = schema;
    }

    static PartitionReader<ColumnarBatch> open(
            PartitionReaderFactory stock, InputPartition partition, StructType schema) {
        return stock.supportColumnarReads(partition)
                ? stock.createColumnarReader(partition)
                : new StockBatches(stock.createReader(partition), schema);
    }

    @Override
    public boolean next() throws IOException {
        OnHeapColumnVector[] vectors = OnHeapColumnVector.allocateColumns(NativeReader.BATCH_ROWS, schema);
        int count = 0;
        while (count < NativeReader.BATCH_ROWS && !exhausted) {
            exhausted = !rows.next();
            if (!exhausted) {
                converter.convert(rows.get(), vectors);
                count++;
            }
        }
        batch = new ColumnarBatch(vectors, count);
        return count > 0;
    }

    @Override
    public ColumnarBatch get() {
        return batch;
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
