package io.crampon.spark.collation

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/** Shows in the SQL metrics how many rows projections and filters have collated, since an expression has none. */
object CountCollatedRows extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case node @ (_: ProjectExec | _: FilterExec) if !node.children.head.isInstanceOf[CramponCollationExec] =>
      val collators = node.expressions.flatMap(_.collect { case collating: Collating => collating.collator })
      collators.headOption.fold(node)(collator => node.mapChildren(CramponCollationExec(collator, _)))
  }
}

/** Counts the rows on their way to the operator above it. */
case class CramponCollationExec(collator: Collator, child: SparkPlan) extends UnaryExecNode with CodegenSupport {
  override lazy val metrics: Map[String, SQLMetric] = Map(
    "nativeRows" -> SQLMetrics.createMetric(sparkContext, "rows collated natively"),
    "fallbackRows" -> SQLMetrics.createMetric(sparkContext, "rows collated by ICU4J")
  )

  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override protected def doExecute(): RDD[InternalRow] = {
    val (nativeRows, fallbackRows, answerer) = (longMetric("nativeRows"), longMetric("fallbackRows"), collator)
    child
      .execute()
      .mapPartitions(
        rows => rows.tapEach(_ => (if (answerer.isNative) nativeRows else fallbackRows).add(1)),
        preservesPartitioning = true
      )
  }

  override def usedInputs: AttributeSet = AttributeSet.empty
  override def inputRDDs(): Seq[RDD[InternalRow]] = child.asInstanceOf[CodegenSupport].inputRDDs()
  override protected def doProduce(context: CodegenContext): String =
    child.asInstanceOf[CodegenSupport].produce(context, this)

  override def doConsume(context: CodegenContext, input: Seq[ExprCode], row: ExprCode): String = {
    val isNative = s"${context.addReferenceObj("collator", collator)}.isNative()"
    val choice = s"$isNative ? ${metricTerm(context, "nativeRows")} : ${metricTerm(context, "fallbackRows")}"
    val metric = context.addMutableState(classOf[SQLMetric].getName, "rows", name => s"$name = $choice;")
    s"$metric.add(1);\n${consume(context, input)}"
  }

  override protected def withNewChildInternal(next: SparkPlan): SparkPlan = copy(child = next)
}
