package io.crampon.differential;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Files;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/** A table in a local folder, without Hadoop. Commits stay in memory until {@link #publish}. */
final class FolderOperations implements TableOperations {
    private final Dice dice;
    private TableMetadata current;

    FolderOperations(TableMetadata first, Dice dice) {
        this.dice = dice;
        current = TableMetadata.buildFrom(first).discardChanges().build();
    }

    void publish() {
        TableMetadataParser.overwrite(current, io().newOutputFile(metadataFileLocation("v1.metadata.json")));
    }

    /** Takes up what another writer has committed since {@link #publish}. */
    void reload() throws IOException {
        String version = java.nio.file.Files.readString(Path.of(metadataFileLocation("version-hint.text")));
        current = TableMetadataParser.read(io(), metadataFileLocation("v" + version + ".metadata.json"));
    }

    @Override
    public TableMetadata current() {
        return current;
    }

    @Override
    public TableMetadata refresh() {
        return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
        // Until it is parsed again, a truncate transform stays bound to the type that its column had.
        current = metadata.currentSchemaId() == base.currentSchemaId()
                ? TableMetadata.buildFrom(metadata).discardChanges().build()
                : TableMetadataParser.fromJson(TableMetadataParser.toJson(metadata));
    }

    @Override
    public FileIO io() {
        return new LocalFiles();
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return current.location() + "/metadata/" + fileName;
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(current.location(), current.properties());
    }

    @Override
    public long newSnapshotId() {
        return dice.positiveLong();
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
            new File(path).delete();
        }
    }
}
