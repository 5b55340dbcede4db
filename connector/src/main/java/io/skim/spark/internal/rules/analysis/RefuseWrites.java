package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.catalog.SkimOnly;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Fails, before they run, the statements that would make a skim table to write to. Spark would drop
 * a table that is to be replaced first, and find out only then that skim does not write.
 */
public final class RefuseWrites extends AbstractFunction1<LogicalPlan, BoxedUnit> {
  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    if ((plan instanceof CreateTableAsSelect create && isSkim(create.name(), create.tableSpec()))
        || (plan instanceof ReplaceTableAsSelect replace
            && isSkim(replace.name(), replace.tableSpec()))) {
      throw SkimTable.onlyReads();
    }
    // From 4.1, this is saveAsTable over a table that exists. Before, no rule sees that.
    if (plan.nodeName().equals("SaveAsV1TableCommand")
        && plan.productElement(0) instanceof CatalogTable table
        && "skim".equalsIgnoreCase(Scala.orNull(table.provider()))) {
      throw SkimTable.onlyReads();
    }
    // Spark would take such a table's directory for its own, and delete it with the table.
    if ((plan instanceof CreateTable create && lacksLocation(create.name(), create.tableSpec()))
        || (plan instanceof ReplaceTable replace
            && lacksLocation(replace.name(), replace.tableSpec()))) {
      throw SkimTable.needsLocation();
    }
    return BoxedUnit.UNIT;
  }

  private static boolean lacksLocation(LogicalPlan name, TableSpecBase table) {
    return isSkim(name, table) && table.location().isEmpty();
  }

  private static boolean isSkim(LogicalPlan name, TableSpecBase table) {
    return "skim".equalsIgnoreCase(Scala.orNull(table.provider()))
        || (name instanceof ResolvedIdentifier resolved && resolved.catalog() instanceof SkimOnly);
  }
}
