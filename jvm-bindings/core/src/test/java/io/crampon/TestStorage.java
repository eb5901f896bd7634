package io.crampon;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;

/** Local files through the callbacks, with a hook that runs before each call but removal. */
final class TestStorage implements Storage {
    interface Hook {
        void run() throws IOException;
    }

    final AtomicInteger openFiles = new AtomicInteger();
    volatile Hook hook = () -> {};

    @Override
    public OutputStream create(String path) throws IOException {
        hook.run();
        OutputStream stream = new FileOutputStream(path) {
            @Override
            public void write(byte[] bytes) throws IOException {
                hook.run();
                super.write(bytes);
            }

            @Override
            public void close() throws IOException {
                openFiles.decrementAndGet();
                super.close();
                hook.run();
            }
        };
        openFiles.incrementAndGet();
        return stream;
    }

    @Override
    public void remove(String path) throws IOException {
        Files.delete(Path.of(path));
    }

    @Override
    public File open(String path, OptionalLong lengthHint) throws IOException {
        hook.run();
        RandomAccessFile file = new RandomAccessFile(path.replaceFirst("^file:", ""), "r");
        openFiles.incrementAndGet();
        return new File() {
            @Override
            public long length() throws IOException {
                hook.run();
                return file.length();
            }

            @Override
            public void read(long offset, byte[] buffer) throws IOException {
                hook.run();
                file.seek(offset);
                file.readFully(buffer);
            }

            @Override
            public void close() throws IOException {
                openFiles.decrementAndGet();
                file.close();
            }
        };
    }
}
