package io.crampon.bench;

import static io.crampon.bench.StringSets.ROWS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.Collator;
import io.crampon.Collation;
import io.crampon.SearchPattern;
import io.crampon.SortKeys;
import io.crampon.icu4j.Icu4jCollation;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkException;
import org.apache.spark.sql.catalyst.util.CollationFactory;
import org.apache.spark.sql.catalyst.util.CollationSupport;
import org.apache.spark.unsafe.types.UTF8String;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Blackhole;

/** Nanoseconds per row for host-matched collation, and for Spark's and ICU4J's own. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ROWS)
@Warmup(iterations = 4, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 150, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class RowBenchmark {
    @Param({"ascii", "latin", "cyrillic", "cjk", "url"})
    public String set;

    @Param({"UNICODE", "UNICODE_CI"})
    public String collation;

    private Collation ours;
    private CollationFactory.Collation spark;
    private int sparkId;
    private Collator icu4j;
    private Input left;
    private Input right;
    private SearchPattern pattern;
    private UTF8String literal;

    @Setup
    public void prepare(BenchmarkParams parameters) throws SparkException {
        ours = Icu4jCollation.forName(collation);
        sparkId = CollationFactory.collationNameToId(collation);
        spark = CollationFactory.fetchCollation(sparkId);
        // Spark's collator is frozen, and takes a lock that a program with Strings need not.
        icu4j = spark.getCollator() == null ? null : spark.getCollator().cloneAsThawed();
        List<String> strings = StringSets.make(set, 2 * ROWS);
        left = Input.of(strings.subList(0, ROWS));
        right = Input.of(strings.subList(ROWS, 2 * ROWS));
        // From near the end of one row, clear of any number.
        String first = strings.get(0).replaceAll("\\?.*", "");
        literal = UTF8String.fromString(first.substring(first.length() - (set.equals("cjk") ? 2 : 4)));
        pattern = ours.pattern(literal.toString().getBytes(UTF_8));
        checkAnswers(parameters.getBenchmark());
    }

    private void checkAnswers(String benchmark) {
        if (benchmark.contains(".compare")) {
            byte[] orders = compareBatch();
            for (int row = 0; row < ROWS; row++) {
                int expected = Integer.signum(spark.comparator.compare(left.spark()[row], right.spark()[row]));
                boolean single = ours.compare(left.arrays()[row], right.arrays()[row]) == expected;
                Input.agree(orders[row] == expected && single, "order", left.strings()[row]);
            }
        } else if (benchmark.contains(".key")) {
            SortKeys keys = keyBatch();
            for (int row = 0; row < ROWS; row++) {
                byte[] expected = spark.sortKeyFunction.apply(left.spark()[row]);
                boolean single = Arrays.equals(ours.sortKey(left.arrays()[row]), expected);
                Input.agree(Arrays.equals(keys.get(row), expected) && single, "a key", left.strings()[row]);
            }
        } else {
            for (int row = 0; row < ROWS; row++) {
                boolean expected = CollationSupport.Contains.exec(left.spark()[row], literal, sparkId);
                Input.agree(pattern.contains(left.arrays()[row]) == expected, "a search", left.strings()[row]);
            }
        }
    }

    @Benchmark
    public int compareSpark() {
        int sum = 0;
        for (int row = 0; row < ROWS; row++) {
            sum += spark.comparator.compare(left.spark()[row], right.spark()[row]);
        }
        return sum;
    }

    @Benchmark
    public int compareStrings() {
        int sum = 0;
        for (int row = 0; row < ROWS; row++) {
            sum += icu4j.compare(left.strings()[row], right.strings()[row]);
        }
        return sum;
    }

    @Benchmark
    public int compareCall() {
        int sum = 0;
        for (int row = 0; row < ROWS; row++) {
            sum += ours.compare(left.arrays()[row], right.arrays()[row]);
        }
        return sum;
    }

    @Benchmark
    public byte[] compareBatch() {
        return ours.compare(left.batch(), right.batch());
    }

    @Benchmark
    public void keySpark(Blackhole sink) {
        for (UTF8String text : left.spark()) {
            sink.consume(spark.sortKeyFunction.apply(text));
        }
    }

    @Benchmark
    public void keyCall(Blackhole sink) {
        for (byte[] text : left.arrays()) {
            sink.consume(ours.sortKey(text));
        }
    }

    @Benchmark
    public SortKeys keyBatch() {
        return ours.sortKeys(left.batch());
    }

    @Benchmark
    public void containsSpark(Blackhole sink) {
        for (UTF8String text : left.spark()) {
            sink.consume(CollationSupport.Contains.exec(text, literal, sparkId));
        }
    }

    @Benchmark
    public void containsCall(Blackhole sink) {
        for (byte[] text : left.arrays()) {
            sink.consume(pattern.contains(text));
        }
    }
}
