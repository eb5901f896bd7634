package io.crampon.writes;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.crampon.Command;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.util.JsonUtil;

/** Changes that the command makes to the table, and their effect on the model. */
record CramponSteps(Model model, String table) {
    void create(int version) {
        String spec = model.pick(
                List.of("region", "bucket(id, 3)", "truncate(price, 5000), region", "truncate(info.note, 1)"));
        Command.succeed(
                lines(model.insert(40)),
                "create",
                table,
                "--from",
                "-",
                "--schema",
                Model.COLUMNS,
                "--partition-by",
                spec,
                "--format-version",
                Integer.toString(version),
                "--property",
                "commit.manifest.min-count-to-merge=5",
                "--property",
                "write.parquet.page-row-limit=8",
                "--property",
                "write.parquet.row-group-size-bytes=600");
    }

    void insert() {
        Command.succeed(lines(model.insert(40)), "insert", table, "-");
    }

    void delete() {
        Model.Condition one = model.condition();
        Model.Condition other = model.condition();
        int before = model.rows.size();
        model.rows.values().removeIf(one.test().and(other.test()));
        String said = Command.succeed("", "delete", table, "--where", one.sql() + " AND " + other.sql());
        assertTrue(said.startsWith("Deleted " + (before - model.rows.size()) + " row"), said);
    }

    void update() {
        Model.Condition condition = model.condition();
        Object region = model.value("region");
        String number = model.pick(model.numbers());
        for (Map<String, Object> row :
                model.rows.values().stream().filter(condition.test()).toList()) {
            row.put("region", region);
            row.computeIfPresent("price", (leaf, price) -> ((BigDecimal) price).add(new BigDecimal("0.25")));
            row.computeIfPresent(number, (leaf, value) -> 1 - (Long) value);
        }
        String set = "region = '%s', price = price + 0.25, %s = 1 - %s".formatted(region, number, number);
        Command.succeed("", "update", table, "--set", set, "--where", condition.sql());
    }

    /** The source lacks {@code price}, which updated rows keep. */
    void merge() {
        List<Map<String, Object>> source = new ArrayList<>();
        for (long id : List.copyOf(model.rows.keySet())) {
            if (model.random.nextInt(5) == 0) {
                Map<String, Object> row = model.row(id);
                row.put("price", model.rows.put(id, row).get("price"));
                source.add(row);
            }
        }
        model.insert(8).forEach(row -> {
            row.put("price", null);
            source.add(row);
        });
        source.replaceAll(HashMap::new);
        source.forEach(row -> row.remove("price"));
        Command.succeed(lines(source), "merge", table, "-", "--on", "id");
    }

    void alter() {
        List<String> actions = new ArrayList<>();
        for (int left = model.random.nextInt(1, 4); left > 0; left--) {
            String leaf = model.pick(model.numbers());
            switch (model.random.nextInt(model.numbers().size() > 1 ? 4 : 3)) {
                case 0 -> {
                    String name = model.freeName(model.random.nextBoolean());
                    actions.add("ADD COLUMN " + name + " integer");
                    model.add(name);
                }
                case 1 -> {
                    String name = model.freeName(leaf.startsWith("info."));
                    actions.add("RENAME COLUMN " + leaf + " TO " + name.replace("info.", ""));
                    model.rename(leaf, name);
                }
                case 2 -> actions.add("ALTER COLUMN " + leaf + " SET DATA TYPE bigint");
                default -> {
                    actions.add("DROP COLUMN " + leaf);
                    model.drop(leaf);
                }
            }
        }
        Command.succeed("", "alter", table, String.join(", ", actions));
    }

    void compact() {
        Command.succeed("", "compact", table);
    }

    void expire() {
        Command.succeed("", "expire", table, "--keep", Integer.toString(model.random.nextInt(1, 4)));
    }

    private static String lines(List<Map<String, Object>> rows) {
        return rows.stream().map(CramponSteps::line).collect(Collectors.joining("\n"));
    }

    private static String line(Map<String, Object> row) {
        Map<String, Object> info = new HashMap<>();
        Map<String, Object> columns = new HashMap<>(Map.of("info", info));
        row.forEach((leaf, value) -> (leaf.startsWith("info.") ? info : columns).put(leaf.replace("info.", ""), value));
        return JsonUtil.mapper().valueToTree(columns).toString();
    }
}
