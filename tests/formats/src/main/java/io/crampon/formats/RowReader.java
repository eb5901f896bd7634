package io.crampon.formats;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One library's reader of a file. Values are boxed as {@link io.crampon.Column#get} boxes them, to be compared. */
public abstract class RowReader implements Closeable {
    private int size;
    private int position;

    /** Decodes the next batch and returns its number of rows, or 0 at the end. */
    public abstract int advance() throws IOException;

    abstract List<Object> row(int index);

    /** Null at the end. */
    public final List<Object> next() throws IOException {
        if (position == size) {
            size = advance();
            position = 0;
        }
        return size == 0 ? null : row(position++);
    }

    /** Reads to the end, and closes. */
    public final List<List<Object>> all() throws IOException {
        try (this) {
            List<List<Object>> rows = new ArrayList<>();
            for (List<Object> row; (row = next()) != null; ) {
                rows.add(row);
            }
            return rows;
        }
    }
}
