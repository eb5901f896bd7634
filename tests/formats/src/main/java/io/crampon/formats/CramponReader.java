package io.crampon.formats;

import io.crampon.Batch;
import io.crampon.Context;
import io.crampon.Scan;
import io.crampon.ScanDescription;
import io.crampon.SplitDescription;
import io.crampon.SplitReader;
import java.util.List;

/** Reads a split through Crampon's Java API. */
public final class CramponReader extends RowReader {
    private final Scan scan;
    private final SplitReader reader;
    private Batch batch;

    public CramponReader(Context context, ScanDescription description, SplitDescription split) {
        scan = Scan.create(context, description);
        reader = scan.open(split);
    }

    @Override
    public int advance() {
        if (batch != null) {
            batch.close();
        }
        batch = reader.next();
        return batch == null ? 0 : batch.rowCount();
    }

    @Override
    List<Object> row(int index) {
        return batch.columns().stream().map(column -> column.get(index)).toList();
    }

    @Override
    public void close() {
        if (batch != null) {
            batch.close();
        }
        reader.close();
        scan.close();
    }
}
