package io.crampon.spark.collation

import io.crampon.spark.Fallbacks
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateExpression, Count}
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils
import org.apache.spark.sql.types.StringType

/** Groups and counts distinct strings by key. */
private[collation] object KeyedAggregate {
  def apply(original: Aggregate, keys: Keys): LogicalPlan = {
    val aggregate = countKeys(original, keys)
    val (strings, others) =
      aggregate.groupingExpressions.partition(group => Collated.is(group) && group.deterministic && !group.foldable)
    if (!others.forall(group => UnsafeRowUtils.isBinaryStable(group.dataType))) {
      Fallbacks.record("grouping by a struct, array or map that holds collated strings")
      aggregate
    } else if (strings.isEmpty) aggregate
    else if (functions(aggregate).exists(_.aggregateFunction.isInstanceOf[PythonFuncExpression])) {
      Fallbacks.record("a collated aggregate with a Python function")
      aggregate
    } else groupByKeys(aggregate, strings.distinctBy(_.canonicalized), keys)
  }

  def functions(aggregate: Aggregate): Seq[AggregateExpression] =
    aggregate.aggregateExpressions.flatMap(_.collect { case function: AggregateExpression => function })

  /** All distinct functions of one aggregate must take the same arguments, and only a count can do with keys. */
  private def countKeys(aggregate: Aggregate, keys: Keys): Aggregate = {
    val distinct = functions(aggregate).filter(_.isDistinct)
    val strings = distinct.flatMap(_.aggregateFunction.children).filter(Collated.is)
    val isCount = (function: AggregateExpression) =>
      function.aggregateFunction.isInstanceOf[Count] && function.filter.isEmpty
    if (strings.isEmpty || !strings.forall(_.deterministic) || !distinct.forall(isCount)) aggregate
    else {
      val (child, keyOf) = keys.add(aggregate.child, strings)
      val results = aggregate.aggregateExpressions.map(_.transformDown {
        case count: AggregateExpression if count.isDistinct =>
          val arguments = count.aggregateFunction.children.map(other => if (Collated.is(other)) keyOf(other) else other)
          count.copy(aggregateFunction = Count(arguments))
      }.asInstanceOf[NamedExpression])
      aggregate.copy(aggregateExpressions = results, child = child)
    }
  }

  /** Only Spark's own strategy can plan distinct functions and session windows, and normalize floating-point groups. */
  private def canGroupByBytesFirst(aggregate: Aggregate): Boolean =
    RowOrder.isIgnoredBy(aggregate) && !functions(aggregate).exists(_.isDistinct) &&
      aggregate.groupingExpressions.forall(group =>
        RowOrder.isExact(group.dataType) || group.dataType.isInstanceOf[StringType]
      )

  private def groupByKeys(aggregate: Aggregate, strings: Seq[Expression], keys: Keys): LogicalPlan = {
    val byBytesFirst = canGroupByBytesFirst(aggregate)
    val (keyed, keyOf) = keys.add(aggregate.child, if (byBytesFirst) Nil else strings)
    val bytes = strings.map(string => string.canonicalized -> Alias(CramponRetype(string, StringType), "bytes")()).toMap
    val spellings = bytes.view.mapValues(alias => CramponSpelling(alias.toAttribute).toAggregateExpression()).toMap

    val groups = aggregate.groupingExpressions.map { group =>
      bytes.get(group.canonicalized).fold(group) { alias =>
        if (byBytesFirst) Collated.key(group).copy(child = alias.toAttribute) else keyOf(group)
      }
    }

    def respell(expression: Expression): Expression = expression match {
      case function: AggregateExpression => function
      case string if spellings.contains(string.canonicalized) =>
        CramponRetype(spellings(string.canonicalized), string.dataType)
      case group if groups.exists(_.semanticEquals(group)) => group
      case other => other.mapChildren(respell)
    }

    val results = aggregate.aggregateExpressions.map {
      case column: Attribute if spellings.contains(column.canonicalized) =>
        Alias(respell(column), column.name)(column.exprId, column.qualifier, Some(column.metadata))
      case column: Attribute => column
      case alias => alias.mapChildren(respell).asInstanceOf[NamedExpression]
    }
    aggregate.copy(groups, results, Project(keyed.output ++ strings.map(string => bytes(string.canonicalized)), keyed))
  }
}
