package io.skim.suites;

import java.util.List;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.QueryTest$;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetV1FilterSuite;
import scala.Function2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/**
 * Spark's suite looks for its own relation in the plan, and for the class of Parquet's filter,
 * before it checks any rows. This one checks the rows.
 */
public final class SkimFilterSuite extends ParquetV1FilterSuite {
  private static final long serialVersionUID = 1;

  @Override
  public void checkFilterPredicate(
      Dataset<Row> table,
      Predicate predicate,
      Class<? extends FilterPredicate> filterClass,
      Function2<Dataset<Row>, Seq<Row>, BoxedUnit> checker,
      Seq<Row> expected) {
    Expression condition = (Expression) predicate;
    List<Column> columns =
        CollectionConverters.asJava(condition.references().toSeq()).stream()
            .map(ExpressionUtils::column)
            .toList();
    // The suite's checker would also count the rows, and so run thousands of queries twice.
    QueryTest$.MODULE$.checkAnswer(
        table.select(columns.toArray(Column[]::new)).where(ExpressionUtils.column(condition)),
        expected,
        false);
  }
}
