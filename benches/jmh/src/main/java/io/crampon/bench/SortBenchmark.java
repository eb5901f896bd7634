package io.crampon.bench;

import io.crampon.Collation;
import io.crampon.icu4j.Icu4jCollation;
import java.util.Arrays;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkException;
import org.apache.spark.sql.catalyst.util.CollationFactory;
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
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Nanoseconds per row to sort a million strings. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(SortBenchmark.ROWS)
@Warmup(iterations = 0)
@Measurement(iterations = 3)
@Fork(
        value = 1,
        jvmArgs = {"-Xms3g", "-Xmx3g"})
public class SortBenchmark {
    static final int ROWS = 1_000_000;

    @Param({"ascii", "latin", "cyrillic", "cjk", "url"})
    public String set;

    @Param({"UNICODE", "UNICODE_CI"})
    public String collation;

    private Collation ours;
    private Comparator<UTF8String> comparator;
    private Input input;
    private UTF8String[] sorted;

    @Setup
    public void prepare() throws SparkException {
        ours = Icu4jCollation.forName(collation);
        comparator = CollationFactory.fetchCollation(collation).comparator;
        input = Input.of(StringSets.make(set, ROWS));
        // A smaller sort is enough to have the comparator compiled.
        Arrays.sort(Arrays.copyOf(input.spark(), ROWS / 20), comparator);
    }

    /** Both sorts are stable, so they must give the very same rows. */
    @TearDown
    public void checkAnswers() {
        if (sorted != null) {
            int[] order = sortBatch();
            for (int at = 0; at < ROWS; at++) {
                Input.agree(sorted[at] == input.spark()[order[at]], "a place in the sort", sorted[at]);
            }
        }
    }

    @Benchmark
    public UTF8String[] sortSpark() {
        sorted = input.spark().clone();
        Arrays.sort(sorted, comparator);
        return sorted;
    }

    @Benchmark
    public int[] sortBatch() {
        return ours.sort(input.batch());
    }
}
