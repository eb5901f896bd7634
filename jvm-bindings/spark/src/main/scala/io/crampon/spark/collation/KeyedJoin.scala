package io.crampon.spark.collation

import io.crampon.spark.Fallbacks
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, Project}

/** Compares the two sides of a join by key. */
private[collation] object KeyedJoin extends PredicateHelper {
  def apply(join: Join, keys: Keys): LogicalPlan = join.condition.fold[LogicalPlan](join) { condition =>
    def isFrom(side: LogicalPlan)(string: Expression): Boolean =
      string.references.nonEmpty && string.references.subsetOf(side.outputSet)

    val conjuncts = splitConjunctivePredicates(condition)

    // Spark evaluates the keys of an equi-join for every row. Any other expression could fail on a row that the rest
    // of the condition keeps from it.
    def operands(comparison: BinaryComparison): Option[Seq[Expression]] = {
      val isEquiKey = Equality.unapply(comparison).isDefined && conjuncts.contains(comparison)
      Some(comparison.children.map(withoutKey)).filter { strings =>
        Seq(join.left, join.right).forall(side => strings.count(isFrom(side)) == 1) && strings.forall { string =>
          Collated.is(string) && string.deterministic && (isEquiKey || Collated.column(string).isDefined)
        }
      }
    }

    val strings = condition.collect { case comparison: BinaryComparison => operands(comparison) }.flatten.flatten
    if (strings.isEmpty) join
    else if (feedsPruning(join)) {
      Fallbacks.record("a collated join whose broadcast also prunes partitions")
      join
    } else {
      val (left, leftKey) = keys.add(join.left, strings.filter(isFrom(join.left)))
      val (right, rightKey) = keys.add(join.right, strings.filter(isFrom(join.right)))
      val keyed = condition.transformDown { case comparison: BinaryComparison =>
        operands(comparison).fold[Expression](comparison) { pair =>
          comparison.withNewChildren(
            pair.map(string => if (isFrom(join.left)(string)) leftKey(string) else rightKey(string))
          )
        }
      }
      Project(join.output, join.copy(left, right, condition = Some(keyed)))
    }
  }

  private def withoutKey(expression: Expression): Expression = expression match {
    case key: CollationKey => key.child
    case other => other
  }

  /** Dynamic partition pruning works only while its copy of the build side and keys is the same as the join's. */
  private def feedsPruning(join: Join): Boolean = join.exists(_.expressions.exists(_.exists {
    case pruning: DynamicPruningSubquery =>
      pruning.buildKeys.exists(key => Collated.is(withoutKey(key)) && key.references.subsetOf(join.references))
    case _ => false
  }))
}
