package io.crampon;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;

/**
 * A data file or a byte range of one, with the deletes that apply to it, as versioned JSON. It holds no credentials.
 * {@link Scan#open} checks it.
 */
public record SplitDescription(String json) implements Serializable {
    public SplitDescription {
        Objects.requireNonNull(json, "json");
    }

    /** Starts from a whole data file with no partition and no deletes. */
    public static Builder builder(String path, FileFormat format, long fileSize) {
        return new Builder(path, format, fileSize);
    }

    /** The byte of a Parquet row group that decides which range it belongs to. */
    public enum RowGroupAnchor {
        /** As in Iceberg Java and Spark, and by default. */
        MIDDLE,
        /** As in Trino. */
        FIRST_PAGE,
        /** As in Presto. */
        FIRST_DATA_PAGE
    }

    /**
     * Paths and file sizes are given as the manifests record them; a negative size means that it is not known. Every
     * delete that is added is applied: matching by sequence number and partition is the planner's job.
     */
    public static final class Builder {
        private final JsonObject split;
        private final JsonObject partition = new JsonObject();

        private Builder(String path, FileFormat format, long fileSize) {
            split = file(path, format, fileSize).set("version", 1).set("partition", partition);
        }

        /** Reads only a byte range. Ranges that tile the file return each row exactly once. */
        public Builder range(long start, long length) {
            split.set("start", start).set("length", length);
            return this;
        }

        /** Must match any other reader that takes some of this file's ranges. */
        public Builder rowGroupAnchor(RowGroupAnchor anchor) {
            String name = Objects.requireNonNull(anchor, "anchor").name();
            split.setString("row-group-anchor", name.toLowerCase(Locale.ROOT).replace('_', '-'));
            return this;
        }

        /** Which of the scan's partition specs the partition values follow. */
        public Builder specId(int specId) {
            split.set("spec-id", specId);
            return this;
        }

        /** A partition value as {@code SingleValueParser.toJson} writes it, which is {@code "null"} for null. */
        public Builder partitionValue(int partitionFieldId, String valueJson) {
            partition.set(Integer.toString(partitionFieldId), Objects.requireNonNull(valueJson, "valueJson"));
            return this;
        }

        /** The file's first row id, from which {@code _row_id} counts. Leave it out if the file has none. */
        public Builder firstRowId(long firstRowId) {
            split.set("first-row-id", firstRowId);
            return this;
        }

        /** The file's data sequence number, for {@code _last_updated_sequence_number}. */
        public Builder dataSequenceNumber(long sequenceNumber) {
            split.set("data-sequence-number", sequenceNumber);
            return this;
        }

        public Builder addPositionDeletes(String path, FileFormat format, long fileSize) {
            return addDeletes("position", file(path, format, fileSize));
        }

        public Builder addEqualityDeletes(String path, FileFormat format, long fileSize, int... equalityIds) {
            String ids = Arrays.toString(Objects.requireNonNull(equalityIds, "equalityIds"));
            return addDeletes("equality", file(path, format, fileSize).set("equality-ids", ids));
        }

        /** {@code offset} and {@code length} are the manifest's content offset and content size. */
        public Builder addDeletionVector(String path, long fileSize, long offset, long length) {
            return addDeletes(
                    "deletion-vector",
                    file(path, fileSize).set("offset", offset).set("length", length));
        }

        public SplitDescription build() {
            return new SplitDescription(split.toString());
        }

        private Builder addDeletes(String kind, JsonObject file) {
            split.add("deletes", file.setString("kind", kind));
            return this;
        }

        private static JsonObject file(String path, FileFormat format, long fileSize) {
            String name = Objects.requireNonNull(format, "format").name().toLowerCase(Locale.ROOT);
            return file(path, fileSize).setString("format", name);
        }

        private static JsonObject file(String path, long fileSize) {
            JsonObject file = new JsonObject().setString("path", path);
            return fileSize < 0 ? file : file.set("file-size", fileSize);
        }
    }
}
