package io.crampon.spark.collation

import io.crampon.spark.Settings
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern.LIKE_FAMLIY
import org.apache.spark.sql.catalyst.util.CollationFactory
import org.apache.spark.sql.types.{NullType, StringType}

/** Resolves LIKE under a locale, before Spark's analyzer would reject it. */
object ResolveCollatedLike extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!plan.containsPattern(LIKE_FAMLIY) || !Settings.Collation.isOn) plan
    else
      Settings.Like.attempt(plan) {
        plan.resolveExpressionsWithPruning(_.containsPattern(LIKE_FAMLIY)) {
          case stock: Like if stock.childrenResolved => like(stock.left, stock.right, stock.escapeChar).getOrElse(stock)
          case stock: LikeAny if stock.childrenResolved => each(stock, stock.patterns)(_.reduce(Or))
          case stock: LikeAll if stock.childrenResolved => each(stock, stock.patterns)(_.reduce(And))
          case stock: NotLikeAny if stock.childrenResolved => each(stock, stock.patterns)(_.map(Not).reduce(Or))
          case stock: NotLikeAll if stock.childrenResolved => each(stock, stock.patterns)(_.map(Not).reduce(And))
        }
      }

  private def each(stock: UnaryExpression, patterns: Seq[Any])(combine: Seq[Expression] => Expression): Expression = {
    val tests = patterns.flatMap(pattern => like(stock.child, Literal(pattern, StringType), '\\'))
    if (tests.isEmpty || !stock.child.deterministic) stock else combine(tests)
  }

  /** Spark's own error stays for operands of two collations, and for a collation that has no search. */
  private def like(text: Expression, pattern: Expression, escape: Char): Option[Expression] =
    Seq(text, pattern).map(_.dataType).filter(other => other != StringType && other != NullType).distinct match {
      case Seq(collated: StringType) if searches(collated.collationId) =>
        def typed(operand: Expression): Expression =
          if (operand.dataType == NullType) Cast(operand, collated) else operand
        Some(CramponLike(typed(text), typed(pattern), escape, new Collator(collated.collationId, true)))
      case _ => None
    }

  private def searches(id: Int): Boolean =
    id > 0 && CollationFactory.fetchCollation(id).provider == CollationFactory.PROVIDER_ICU &&
      (CollationFactory.isCaseInsensitive(id) || !CollationFactory.isAccentInsensitive(id))
}
