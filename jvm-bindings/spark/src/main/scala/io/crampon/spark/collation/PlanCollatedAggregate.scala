package io.crampon.spark.collation

import io.crampon.spark.Settings
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression
import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, NamedExpression}
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, LogicalPlan}
import org.apache.spark.sql.execution.aggregate.{AggUtils, BaseAggregateExec, SortAggregateExec}
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan, SparkStrategy}

/** Plans the aggregates that [[KeyedAggregate]] has rewritten. */
final class PlanCollatedAggregate(session: SparkSession) extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case aggregate: Aggregate if aggregate.groupingExpressions.exists(_.isInstanceOf[CramponKey]) =>
      Settings.Aggregates.attempt(Seq.empty[SparkPlan]) {
        PhysicalAggregation.unapply(aggregate).toSeq.map { case (groups, functions, results, child) =>
          byBytesThenKeys(groups, functions, results, planLater(child))
        }
      }
    case aggregate: Aggregate if aggregate.references.exists(Keys.isKey) && !RowOrder.isIgnoredBy(aggregate) =>
      Settings.Aggregates.attempt(Seq.empty[SparkPlan])(
        session.sessionState.planner.Aggregation(aggregate).map(sorting)
      )
    case _ => Nil
  }

  /** Spark groups collated strings by sorting. Doing the same with keys brings the rows together in the same order. */
  private def sorting(plan: SparkPlan): SparkPlan = plan.transformUp {
    case step: BaseAggregateExec if step.groupingExpressions.exists(Keys.isKey) =>
      SortAggregateExec(
        step.requiredChildDistributionExpressions,
        step.isStreaming,
        step.numShufflePartitions,
        step.groupingExpressions,
        step.aggregateExpressions,
        step.aggregateAttributes,
        step.initialInputBufferOffset,
        step.resultExpressions,
        step.child
      )
  }

  /**
   * The partial step groups by bytes, in Spark's fastest hash table, so that a key is made for each spelling and not
   * for each row. The final step merges the spellings of a group.
   */
  private def byBytesThenKeys(
      groups: Seq[NamedExpression],
      functions: Seq[AggregateExpression],
      results: Seq[NamedExpression],
      child: SparkPlan
  ): SparkPlan = {
    val whole = AggUtils.planAggregateWithoutDistinct(groups, functions, results, child).head
    val byBytes = groups.map {
      case Alias(CramponKey(bytes: Attribute, _, _), _) => bytes
      case other => other
    }
    val (spellings, others) = functions.partition(_.aggregateFunction.isInstanceOf[CramponSpelling])
    val partial = AggUtils.planAggregateWithoutDistinct(byBytes, others, Nil, child).head.children.head

    val keys = groups.collect { case key @ Alias(_: CramponKey, _) => key }
    val buffers = spellings.map(_.aggregateFunction).map { spelling =>
      Alias(spelling.children.head, "spelling")(spelling.inputAggBufferAttributes.head.exprId)
    }
    val computed = (keys ++ buffers).map(alias => alias.exprId -> alias).toMap
    val columns = whole.children.head.output.map(column => computed.getOrElse(column.exprId, column))
    whole.withNewChildren(Seq(ProjectExec(columns, partial)))
  }
}
