package io.crampon.workers;

import io.crampon.ScanDescription;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The columns and struct fields that an engine asks for, and where each is in the batches. */
public final class Selection {
    private static final int BATCH_ROWS = 8192;

    private final Schema schema;
    private final Schema projection;
    private final List<List<Integer>> paths;

    /** One wanted field: its index in the batch, then in each struct on the way down. */
    record Place(int[] indexes, Type type) {}

    /** Each path has the id of a column, and then those of any struct fields below it. */
    public Selection(Schema schema, List<List<Integer>> paths) {
        this.schema = schema;
        this.paths = paths;
        Set<Integer> ids = paths.stream().map(path -> path.get(path.size() - 1)).collect(Collectors.toSet());
        projection = TypeUtil.select(schema, ids);
    }

    List<Place> places() {
        List<Place> places = new ArrayList<>();
        for (List<Integer> path : paths) {
            int[] indexes = new int[path.size()];
            Type type = projection.asStruct();
            for (int depth = 0; depth < indexes.length; depth++) {
                Types.NestedField field = type.asStructType().field(path.get(depth));
                if (field == null) {
                    throw new UnsupportedOperationException("the table's schema has no field " + path.get(depth));
                }
                indexes[depth] = type.asStructType().fields().indexOf(field);
                type = field.type();
            }
            places.add(new Place(indexes, type));
        }
        return places;
    }

    /**
     * There is no name mapping, so that files without field ids go to the stock reader, which has its own ways to match
     * their names.
     */
    ScanDescription.Builder describe() {
        ScanDescription.Builder scan = ScanDescription.builder(SchemaParser.toJson(schema))
                .projection(SchemaParser.toJson(projection))
                .batchSize(BATCH_ROWS);
        projection.columns().stream()
                .filter(column -> column.type().typeId() == Type.TypeID.STRING)
                .forEach(column -> scan.addDictionaryColumn(column.fieldId()));
        return scan;
    }
}
