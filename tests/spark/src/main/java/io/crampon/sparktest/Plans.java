package io.crampon.sparktest;

import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** What a query ran as. */
public final class Plans {
    private Plans() {}

    public static String text(Dataset<?> query) {
        return query.queryExecution().executedPlan().toString();
    }

    /** The sum of a SQL metric over all operators. */
    public static long metric(Dataset<?> query, String name) {
        return nodes(query)
                .filter(node -> node.metrics().contains(name))
                .mapToLong(node -> node.metrics().apply(name).value())
                .sum();
    }

    public static Stream<SparkPlan> nodes(Dataset<?> query) {
        return nodes(query.queryExecution().executedPlan());
    }

    private static Stream<SparkPlan> nodes(SparkPlan plan) {
        Stream<SparkPlan> inner;
        if (plan instanceof AdaptiveSparkPlanExec adaptive) {
            inner = Stream.of(adaptive.executedPlan());
        } else if (plan instanceof QueryStageExec stage) {
            inner = Stream.of(stage.plan());
        } else if (plan instanceof CommandResultExec command) {
            inner = Stream.of(command.commandPhysicalPlan());
        } else {
            inner = Stream.concat(stream(plan.children()), stream(plan.subqueries()));
        }
        return Stream.concat(Stream.of(plan), inner.flatMap(Plans::nodes));
    }

    private static Stream<SparkPlan> stream(Seq<SparkPlan> plans) {
        return CollectionConverters.asJava(plans).stream();
    }
}
