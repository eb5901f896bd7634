package io.crampon.bench.planning;

import java.io.File;
import java.nio.file.Path;
import org.apache.iceberg.Files;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/** Lets Iceberg commit to a local folder without Hadoop. The metadata stays in memory until the caller writes it. */
final class LocalOperations implements TableOperations {
    static final FileIO IO = new LocalFiles();

    private TableMetadata metadata;

    LocalOperations(TableMetadata metadata) {
        this.metadata = metadata;
    }

    @Override
    public TableMetadata current() {
        return metadata;
    }

    @Override
    public TableMetadata refresh() {
        return metadata;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        metadata = TableMetadata.buildFrom(next).discardChanges().build();
    }

    @Override
    public FileIO io() {
        return IO;
    }

    @Override
    public String metadataFileLocation(String name) {
        return Path.of(metadata.location(), name).toString();
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(metadata.location(), metadata.properties());
    }

    private static final class LocalFiles implements FileIO {
        private static final long serialVersionUID = 1;

        @Override
        public InputFile newInputFile(String path) {
            return Files.localInput(path);
        }

        @Override
        public OutputFile newOutputFile(String path) {
            return Files.localOutput(path);
        }

        @Override
        public void deleteFile(String path) {
            if (!new File(path).delete()) {
                throw new IllegalStateException("cannot delete " + path);
            }
        }
    }
}
