package io.crampon;

import java.io.Serializable;
import java.util.Objects;

/** What the splits of a scan have in common, as versioned JSON. It holds no credentials. {@link Scan} checks it. */
public record ScanDescription(String json) implements Serializable {
    public ScanDescription {
        Objects.requireNonNull(json, "json");
    }

    /** Starts from the table's schema, in Iceberg's JSON form. */
    public static Builder builder(String schemaJson) {
        return new Builder(schemaJson);
    }

    /** Schemas, specs and mappings are given as Iceberg's parsers write them, such as {@code SchemaParser.toJson}. */
    public static final class Builder {
        private final JsonObject scan = new JsonObject().set("version", 1);

        private Builder(String schemaJson) {
            scan.set("schema", schemaJson);
        }

        /** The columns to return, in order. By default, all of the table's. */
        public Builder projection(String schemaJson) {
            scan.set("projection", schemaJson);
            return this;
        }

        /** Adds another schema of the table, oldest first, in which dropped equality keys are looked up. */
        public Builder addOtherSchema(String schemaJson) {
            scan.add("other-schemas", schemaJson);
            return this;
        }

        /** Adds a partition spec that splits may refer to. */
        public Builder addPartitionSpec(String specJson) {
            scan.add("partition-specs", specJson);
            return this;
        }

        /** Gives field ids to files that have none. */
        public Builder nameMapping(String mappingJson) {
            scan.set("name-mapping", mappingJson);
            return this;
        }

        /** Replaces a prefix of the paths in splits and inside delete files. */
        public Builder relocate(String from, String to) {
            scan.addRelocation(from, to);
            return this;
        }

        /** The most rows in a batch. */
        public Builder batchSize(int rows) {
            scan.set("batch-size", rows);
            return this;
        }

        public ScanDescription build() {
            return new ScanDescription(scan.toString());
        }
    }
}
