package io.crampon.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Random changes to a table's schema and partitioning. One that Iceberg refuses is left out. */
final class Alterations {
    private final Dice dice;
    private final RandomTypes types;
    private final Table table;
    private final Set<String> features;

    Alterations(Dice dice, RandomTypes types, Table table, Set<String> features) {
        this.dice = dice;
        this.types = types;
        this.table = table;
        this.features = features;
    }

    void changeSchema() {
        UpdateSchema update = table.updateSchema();
        try {
            String change = switch (dice.between(0, 9)) {
                case 0, 1, 2 -> add(update);
                case 3, 4 -> drop(update);
                case 5 -> rename(update);
                case 6 -> reorder(update);
                case 7 -> relax(update);
                default -> promote(update);
            };
            update.commit();
            if (table.currentSnapshot() != null) {
                features.add(change);
            }
        } catch (ValidationException | IllegalArgumentException refusal) {
            features.add("refused alteration");
        }
    }

    void changePartitioning() {
        UpdatePartitionSpec update = table.updateSpec();
        try {
            List<PartitionField> fields = table.spec().fields();
            if (fields.size() > 2 || !fields.isEmpty() && dice.oneIn(2)) {
                update.removeField(dice.pick(fields).name());
            }
            if (fields.isEmpty() || !dice.oneIn(3)) {
                addPartitionField(update);
            }
            update.commit();
        } catch (ValidationException | IllegalArgumentException refusal) {
            features.add("refused alteration");
        }
    }

    private void addPartitionField(UpdatePartitionSpec update) {
        Transform<?, ?> time = dice.of(Transforms.year(), Transforms.month(), Transforms.day(), Transforms.hour());
        Transform<?, ?> transform = dice.of(
                time,
                time,
                Transforms.identity(),
                Transforms.identity(),
                Transforms.bucket(dice.of(2, 16)),
                Transforms.truncate(dice.of(1, 3, 10, 50)));
        Place source = place(place ->
                !place.isRepeated() && RandomTypes.isOrdered(place.type()) && transform.canTransform(place.type()));
        Term term = Expressions.transform(name(source.id()), transform);
        update.addField("p" + table.specs().size(), term);
    }

    private String add(UpdateSchema update) {
        int version = TableUtil.formatVersion(table);
        Place parent = dice.oneIn(3) ? null : place(place -> place.type().isStructType() && !place.isMapKey());
        String parentName = parent == null ? null : name(parent.id());
        String name = types.name(members(parent == null ? null : parent.field()));
        Type type = types.member(1, version);
        Literal<?> initial = version >= 3 && RandomTypes.isOrdered(type) && !dice.oneIn(3) ? literal(type) : null;
        if (initial != null && dice.oneIn(3)) {
            update.addRequiredColumn(parentName, name, type, initial);
        } else {
            update.addColumn(parentName, name, type, initial);
        }
        List<NestedField> path = new ArrayList<>(parent == null ? List.of() : parent.path());
        path.add(NestedField.optional(0, name, type));
        return (initial == null ? "add " : "default for ") + new Place(path).depth();
    }

    private Literal<?> literal(Type type) {
        Object value = RandomValues.ordinary(dice, type);
        return type.typeId() == Type.TypeID.TIMESTAMP_NANO ? Expressions.nanos((Long) value) : Expressions.lit(value);
    }

    private String drop(UpdateSchema update) {
        // Parquet cannot store a struct that is left with nothing.
        Place dropped = place(place -> place.isMember()
                && siblings(place).stream().anyMatch(other -> other.type().typeId() != Type.TypeID.UNKNOWN));
        update.deleteColumn(name(dropped.id()));
        // Iceberg lets the source of a void partition field go, and then cannot write.
        Schema rest = update.apply();
        ValidationException.check(
                table.spec().fields().stream().allMatch(field -> rest.findField(field.sourceId()) != null),
                "a partition field needs it");
        return "drop " + dropped.depth();
    }

    private String rename(UpdateSchema update) {
        Place renamed = place(Place::isMember);
        List<NestedField> siblings = siblings(renamed);
        if (siblings.isEmpty() || dice.oneIn(2)) {
            update.renameColumn(name(renamed.id()), types.name(members(renamed.parent())));
        } else {
            NestedField other = dice.pick(siblings);
            update.renameColumn(name(renamed.id()), other.name());
            update.renameColumn(name(other.fieldId()), renamed.field().name());
        }
        return "rename " + renamed.depth();
    }

    private String reorder(UpdateSchema update) {
        Place moved = place(place -> place.isMember() && !siblings(place).isEmpty());
        update.moveAfter(name(moved.id()), name(dice.pick(siblings(moved)).fieldId()));
        return "reorder " + moved.depth();
    }

    private String relax(UpdateSchema update) {
        Place relaxed = place(place -> place.field().isRequired() && !place.isMapKey());
        update.makeColumnOptional(name(relaxed.id()));
        return "make optional";
    }

    private String promote(UpdateSchema update) {
        Place promoted = place(place -> !place.isMapKey() && wider(place.type()) != null);
        update.updateColumn(name(promoted.id()), wider(promoted.type()));
        return "promote " + promoted.depth();
    }

    private static Type.PrimitiveType wider(Type type) {
        if (type instanceof Types.DecimalType decimal && decimal.precision() < 38) {
            return Types.DecimalType.of(Math.min(38, decimal.precision() + 9), decimal.scale());
        }
        return switch (type.typeId()) {
            case INTEGER -> Types.LongType.get();
            case FLOAT -> Types.DoubleType.get();
            default -> null;
        };
    }

    private Place place(Predicate<Place> suitable) {
        List<Place> places = Place.all(table.schema()).stream().filter(suitable).toList();
        ValidationException.check(!places.isEmpty(), "no field suits the change");
        return dice.pick(places);
    }

    private List<NestedField> members(NestedField struct) {
        Schema schema = table.schema();
        return struct == null ? schema.columns() : struct.type().asStructType().fields();
    }

    private List<NestedField> siblings(Place place) {
        return members(place.parent()).stream()
                .filter(field -> field.fieldId() != place.id())
                .toList();
    }

    private String name(int id) {
        return table.schema().findColumnName(id);
    }
}
