package io.crampon.bench.spark;

import io.crampon.sparktest.Plans;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Queries under UNICODE_CI on two million names in Parquet, a tenth of them in capitals. */
final class CollatedQueries {
    private static final int ROWS = 2_000_000;
    private static final Map<String, String> ICU4J_KEYS = Map.of("spark.crampon.collation.native.enabled", "false");

    private final SparkSession spark;

    CollatedQueries(SparkSession spark, Path folder) {
        this.spark = spark;
        spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
        table(folder, "few", ROWS, "pmod(hash(id), 1000)");
        // Drawing from this many leaves about 40% of the rows distinct.
        table(folder, "many", ROWS, "pmod(hash(id), 900000)");
        table(folder, "lookup", ROWS / 4, "id");
    }

    /** Each number stands for one pair of the JDK's names for languages and countries in five European languages. */
    private void table(Path folder, String name, int rows, String number) {
        Set<String> words = new TreeSet<>();
        for (String tag : new String[] {"en", "de", "fr", "pl", "cs"}) {
            Locale reader = Locale.forLanguageTag(tag);
            Stream.of(Locale.getISOLanguages())
                    .forEach(code -> words.add(Locale.forLanguageTag(code).getDisplayLanguage(reader)));
            Stream.of(Locale.getISOCountries())
                    .forEach(code ->
                            words.add(Locale.forLanguageTag("und-" + code).getDisplayCountry(reader)));
        }
        words.removeIf(word -> !word.matches("[\\p{IsLatin}&&[^ß]]{3,}"));
        String list = words.stream().collect(Collectors.joining("', '", "array('", "')"));
        Path files = folder.resolve(name);
        if (!Files.exists(files)) {
            spark.range(0, rows, 1, 2)
                    .selectExpr("id", number + " AS number")
                    .selectExpr(
                            "id",
                            ("initcap(concat(%s[number %% %d], ' ', %1$s[(number div %2$d + 7 * number) %%"
                                            + " %2$d])) AS name")
                                    .formatted(list, words.size()))
                    .selectExpr("id", "if(id % 10 = 0, upper(name), name) AS name")
                    .write()
                    .parquet(files.toString());
        }
        spark.read().parquet(files.toString()).createOrReplaceTempView(name + "_files");
    }

    void run(Predicate<String> wanted) {
        String groups =
                "SELECT count(*), sum(length(name) * total) FROM (SELECT name, sum(id) AS total FROM %s GROUP BY name)";
        Map<String, String> queries = Map.of(
                "group-few",
                groups.formatted("few"),
                "group-many",
                groups.formatted("many"),
                "join",
                "SELECT count(*), sum(many.id - lookup.id) FROM many JOIN lookup ON many.name = lookup.name"
                        + " AND many.id < 1000000",
                "order-by",
                "SELECT id, name FROM many ORDER BY name",
                "contains",
                "SELECT count(*), sum(id) FROM many WHERE contains(name, 'isch')",
                "in-list",
                "SELECT count(*), sum(id) FROM many WHERE name IN (" + someNames() + ")");
        new TreeSet<>(queries.keySet()).stream().filter(wanted).forEach(name -> measure(name, queries.get(name)));
    }

    private String someNames() {
        return spark.table("many_files").select("name").limit(20).as(Encoders.STRING()).collectAsList().stream()
                .collect(Collectors.joining("', '", "'", "'"));
    }

    private void measure(String name, String sql) {
        Function<String, Dataset<Row>> under = collation -> spark.sql(Stream.of("few", "many", "lookup")
                        .map(table -> "%s AS (SELECT id, name COLLATE %s AS name FROM %1$s_files)"
                                .formatted(table, collation))
                        .collect(Collectors.joining(", ", "WITH ", " "))
                + sql);
        Race.require(Plans.text(under.apply("UNICODE_CI")).contains("crampon_"), name + " does not run natively");
        boolean sorts = name.equals("order-by");
        if (sorts) {
            race(
                            under,
                            query -> query.selectExpr("hash(binary(lower(name)))")
                                    .collectAsList()
                                    .hashCode())
                    .run(1, 0)
                    .checkAgainstStock("crampon", "icu4j_keys");
        }
        Race race = race(under, sorts ? CollatedQueries::discard : Dataset::collectAsList)
                .run(1, 3);
        // The targets are set against 4.1.
        String suffix = spark.version().startsWith("4.1") ? "" : "-newest";
        race.checkAgainstStock("crampon", "icu4j_keys").report(name + suffix, "Spark " + spark.version(), "stock");
    }

    private Race race(Function<String, Dataset<Row>> under, Function<Dataset<Row>, Object> action) {
        return new Race(spark)
                .add("stock", Race.STOCK, () -> action.apply(under.apply("UNICODE_CI")))
                .add("crampon", Map.of(), () -> action.apply(under.apply("UNICODE_CI")))
                .add("icu4j_keys", ICU4J_KEYS, () -> action.apply(under.apply("UNICODE_CI")))
                .add("binary", Race.STOCK, () -> action.apply(under.apply("UTF8_BINARY")));
    }

    private static Object discard(Dataset<Row> query) {
        query.write().format("noop").mode("append").save();
        return "discarded";
    }
}
