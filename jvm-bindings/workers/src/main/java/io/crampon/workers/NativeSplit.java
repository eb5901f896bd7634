package io.crampon.workers;

import io.crampon.Batch;
import io.crampon.CramponException;
import io.crampon.Filter;
import io.crampon.Scan;
import io.crampon.SplitReader;
import io.crampon.Storage;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.Supplier;

/** One split as an engine's blocks, of type {@code B}. One thread uses it at a time. */
public final class NativeSplit<B> implements AutoCloseable {
    private final List<Channel<B>> channels;
    private final MeteredStorage storage;
    private final Scans.Query query;
    private Scan scan;
    private SplitReader reader;
    private boolean closed;

    /** A block for each path of the selection. Nothing in them points at native memory. */
    public record Rows<B>(int count, List<B> blocks) {}

    public NativeSplit(
            Scans scans,
            String queryId,
            Storage storage,
            Selection selection,
            Source source,
            BlockKit<B> kit,
            List<Supplier<Filter>> filters) {
        this.channels = selection.places().stream()
                .map(place -> new Channel<>(kit, place))
                .toList();
        this.storage = new MeteredStorage(storage);
        this.query = scans.join(queryId);
        try {
            scan = Scan.create(query.context, this.storage, source.scan(selection));
            tighten(filters);
            reader = scan.open(source.split());
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    /** Drops rows that fail any of these. One that cannot be expressed is left out, since the engine applies it too. */
    public void tighten(List<Supplier<Filter>> filters) {
        for (Supplier<Filter> filter : filters) {
            try {
                scan.tighten(filter.get());
            } catch (CramponException.InvalidArgument
                    | CramponException.Unsupported
                    | IllegalArgumentException
                    | ArithmeticException
                    | DateTimeException outOfRange) {
                continue;
            }
        }
    }

    /** Null at the end, which also closes the split. */
    public Rows<B> next() {
        try (Batch batch = closed ? null : reader.next()) {
            if (batch == null) {
                close();
                return null;
            }
            return new Rows<>(
                    batch.rowCount(),
                    channels.stream().map(channel -> channel.read(batch)).toList());
        }
    }

    public boolean isClosed() {
        return closed;
    }

    public long memory() {
        return closed ? 0 : query.memoryShare();
    }

    public long bytesRead() {
        return storage.bytes;
    }

    public long readNanoseconds() {
        return storage.nanoseconds;
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (reader != null) {
            reader.close();
        }
        if (scan != null) {
            scan.close();
        }
        query.leave();
    }
}
