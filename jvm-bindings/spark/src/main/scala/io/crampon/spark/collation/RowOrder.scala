package io.crampon.spark.collation

import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.logical.Aggregate
import org.apache.spark.sql.types._

/** Tells whether the order in which a group's rows meet can show in the results, even by rounding. */
private[collation] object RowOrder {
  private val SmallIntegers: Set[DataType] = Set(ByteType, ShortType, IntegerType)

  /** Values that are equal are also identical, and add up without rounding. */
  def isExact(dataType: DataType): Boolean = dataType match {
    case _: DecimalType | BooleanType | LongType | DateType | TimestampType | TimestampNTZType | StringType => true
    case other => SmallIntegers(other)
  }

  def isIgnoredBy(aggregate: Aggregate): Boolean = KeyedAggregate.functions(aggregate).map(_.aggregateFunction).forall {
    case _: Count | _: BitAggregate | _: CramponSpelling => true
    case function @ (_: Sum | _: Min | _: Max) => isExact(function.dataType)
    case average: Average => isExact(average.dataType) || SmallIntegers(average.child.dataType)
    case _ => false
  }
}
