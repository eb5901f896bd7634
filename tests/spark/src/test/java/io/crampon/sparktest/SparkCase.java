package io.crampon.sparktest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;

/** Runs each query with Crampon off and on. */
abstract class SparkCase {
    static SparkSession spark;

    @AfterAll
    static void stop() {
        if (spark != null) {
            spark.stop();
        }
    }

    static void run(String... statements) {
        Stream.of(statements).forEach(statement -> Sessions.stock(spark, () -> spark.sql(statement)));
    }

    /** The rows as text, which tells apart strings that a collation does not. A final ORDER BY makes order count. */
    static List<String> rows(Dataset<Row> query, String sql) {
        Stream<String> rows = query.collectAsList().stream().map(Row::toString);
        return (sql.matches("(?s).*ORDER BY[^()]*") ? rows : rows.sorted()).toList();
    }

    static Dataset<Row> agree(String sql) {
        Dataset<Row> query = spark.sql(sql);
        List<String> actual = rows(query, sql);
        List<String> expected = Sessions.stock(spark, () -> {
            Dataset<Row> stock = spark.sql(sql);
            List<String> rows = rows(stock, sql);
            assertFalse(
                    Plans.text(stock).toLowerCase(Locale.ROOT).matches("(?s).*crampon(_|scan|coll).*"),
                    Plans.text(stock));
            assertEquals(stock.schema(), query.schema());
            return rows;
        });
        assertFalse(expected.isEmpty(), "no rows to compare for " + sql);
        for (int row = 0; row < Math.min(expected.size(), actual.size()); row++) {
            assertEquals(expected.get(row), actual.get(row), () -> sql + "\n" + Plans.text(query));
        }
        assertEquals(expected.size(), actual.size(), sql);
        return query;
    }

    static Dataset<Row> agreeNatively(String sql, String metric, String... inPlan) {
        Dataset<Row> query = agree(sql);
        assertTrue(Plans.metric(query, metric) > 0, () -> "no " + metric + " in\n" + Plans.text(query));
        assertEquals(0, Plans.metric(query, "cramponFallbackSplits") + Plans.metric(query, "fallbackRows"), sql);
        for (String part : inPlan) {
            assertTrue(Plans.text(query).contains(part), () -> "no " + part + " in\n" + Plans.text(query));
        }
        return query;
    }

    static void under(Map<String, String> settings, Runnable work) {
        Sessions.under(spark, settings, () -> {
            work.run();
            return null;
        });
    }

    static String fallbacks() {
        return spark.sql("SELECT array_join(crampon_fallbacks(), '\\n')").head().getString(0);
    }
}
