package io.crampon.trino;

import io.crampon.Storage;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import java.io.IOException;
import java.util.OptionalLong;

/** Reads through the catalog's file system, with its credentials and cache. */
record FileSystemStorage(TrinoFileSystem fileSystem) implements Storage {
    @Override
    public File open(String path, OptionalLong lengthHint) throws IOException {
        Location location = Location.of(path);
        TrinoInputFile file = lengthHint.isPresent()
                ? fileSystem.newInputFile(location, lengthHint.getAsLong())
                : fileSystem.newInputFile(location);
        long length = file.length();
        TrinoInput input = file.newInput();
        return new File() {
            @Override
            public long length() {
                return length;
            }

            @Override
            public void read(long offset, byte[] buffer) throws IOException {
                input.readFully(offset, buffer, 0, buffer.length);
            }

            @Override
            public void close() throws IOException {
                input.close();
            }
        };
    }
}
