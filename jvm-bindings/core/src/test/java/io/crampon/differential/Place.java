package io.crampon.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** A field at any depth, with the fields that lead to it. */
record Place(List<NestedField> path) {
    /** Every field but those inside map keys, which can be neither changed nor selected in part. */
    static List<Place> all(Schema schema) {
        List<Place> places = new ArrayList<>();
        schema.columns().forEach(column -> new Place(List.of(column)).collect(places));
        return places;
    }

    /** The primitive fields that have one value in each row, and so can be keys, partitions or filtered on. */
    static List<Place> scalars(Schema schema) {
        return all(schema).stream()
                .filter(place -> !place.isRepeated() && RandomTypes.isOrdered(place.type()))
                .toList();
    }

    private void collect(List<Place> places) {
        places.add(this);
        if (type().isNestedType() && !isMapKey()) {
            for (NestedField child : type().asNestedType().fields()) {
                List<NestedField> longer = new ArrayList<>(path);
                longer.add(child);
                new Place(longer).collect(places);
            }
        }
    }

    NestedField field() {
        return path.get(path.size() - 1);
    }

    int id() {
        return field().fieldId();
    }

    Type type() {
        return field().type();
    }

    /** The field around this one, or null for a column. */
    NestedField parent() {
        return path.size() == 1 ? null : path.get(path.size() - 2);
    }

    boolean isMember() {
        return parent() == null || parent().type().isStructType();
    }

    boolean isMapKey() {
        return !isMember() && field().name().equals("key");
    }

    boolean isRepeated() {
        return path.stream()
                .limit(path.size() - 1)
                .anyMatch(field -> !field.type().isStructType());
    }

    String depth() {
        return parent() == null ? "column" : isRepeated() ? "field in a list or map" : "field in a struct";
    }

    /** As Crampon spells it. */
    String columnPath() {
        return path.stream()
                .map(field -> field.name().contains(".") ? '"' + field.name() + '"' : field.name())
                .collect(Collectors.joining("."));
    }

    /** The value of a field that is not repeated. The row may have any schema. */
    Object valueIn(Record row) {
        Object value = row;
        for (NestedField field : path) {
            value = value == null ? null : Plain.member((Record) value, field.fieldId());
        }
        return value;
    }

    @Override
    public String toString() {
        return columnPath();
    }
}
