package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.table.SkimTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedPartitionSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ShowPartitions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.AlterTableAddColumnsCommand;
import org.apache.spark.sql.execution.command.AlterTableAddPartitionCommand;
import org.apache.spark.sql.execution.command.AlterTableDropPartitionCommand;
import org.apache.spark.sql.execution.command.AlterTableRenamePartitionCommand;
import org.apache.spark.sql.execution.command.AlterTableSetLocationCommand;
import org.apache.spark.sql.execution.command.DescribeTableCommand;
import org.apache.spark.sql.execution.command.RepairTableCommand;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.execution.command.ShowPartitionsCommand;
import org.apache.spark.sql.execution.command.TruncateTableCommand;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.PartitioningUtils;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The commands for which Spark asks its catalog about a table's partitions or columns. Of a skim
 * table the catalog may know neither, so they are answered from the listing.
 */
public final class TableCommands extends Rule<LogicalPlan> {
  private final SparkSession session;

  public TableCommands(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof ShowPartitions show
        && show.table() instanceof ResolvedTable name
        && name.table() instanceof SkimTable table) {
      return partitions(
          plan,
          table,
          Scala.orNull(show.pattern()) instanceof UnresolvedPartitionSpec only
              ? only.spec()
              : null);
    }
    if (plan instanceof ShowPartitionsCommand show) {
      CatalogTable table = SessionTables.skim(session, show.tableName());
      return table == null
          ? plan
          : partitions(plan, SessionTables.load(session, table), Scala.orNull(show.spec()));
    }
    if (plan instanceof DescribeTableCommand describe && describe.partitionSpec().isEmpty()) {
      return describe(describe);
    }
    if (plan instanceof AlterTableAddColumnsCommand add) {
      return addColumns(add);
    }
    if (plan instanceof TruncateTableCommand truncate) {
      return onDirectories(truncate.tableName(), truncate);
    }
    if (plan instanceof AlterTableDropPartitionCommand drop) {
      return onDirectories(drop.tableName(), drop);
    }
    if (plan instanceof AlterTableRenamePartitionCommand rename) {
      return onDirectories(rename.tableName(), rename);
    }
    if (plan instanceof AlterTableAddPartitionCommand add
        && add.partitionSpecsAndLocs().exists(partition -> partition._2().isDefined())) {
      refuseLocation(add.tableName());
    }
    if (plan instanceof AlterTableSetLocationCommand move && move.partitionSpec().isDefined()) {
      refuseLocation(move.tableName());
    }
    return plan;
  }

  private LogicalPlan partitions(
      LogicalPlan show,
      SkimTable table,
      scala.collection.immutable.@Nullable Map<String, String> only) {
    StructType columns = table.relation().partitionSchema();
    if (columns.isEmpty()) {
      return show;
    }
    Map<String, String> wanted =
        only == null
            ? Map.of()
            : Scala.javaMap(
                PartitioningUtils.normalizePartitionSpec(
                    only, columns, table.name(), session.sessionState().conf().resolver()));
    Listing listing = Listing.of(table.fileIndex());
    Set<String> names = new TreeSet<>();
    for (int partition = 0; partition < listing.partitions(); partition++) {
      InternalRow values = listing.partitionValues(partition);
      StringJoiner name = new StringJoiner("/");
      boolean matches = true;
      for (int i = 0; i < columns.size(); i++) {
        StructField column = columns.fields()[i];
        String value = text(new Literal(values.get(i, column.dataType()), column.dataType()));
        name.add(ExternalCatalogUtils.getPartitionPathString(column.name(), value));
        if (wanted.containsKey(column.name())) {
          Expression given = Literal.create(wanted.get(column.name()), DataTypes.StringType);
          matches &= Objects.equals(value, text(cast(given, column.dataType())));
        }
      }
      if (matches) {
        names.add(name.toString());
      }
    }
    return rows(show, names.stream().map(name -> RowFactory.create(name)).toList());
  }

  private @Nullable String text(Expression value) {
    return Objects.toString(cast(value, DataTypes.StringType).eval(null), null);
  }

  private Expression cast(Expression value, DataType type) {
    return new Cast(
        value, type, Option.apply(session.sessionState().conf().sessionLocalTimeZone()));
  }

  private LogicalPlan describe(DescribeTableCommand describe) {
    CatalogTable table =
        session.sessionState().catalog().isTempView(describe.table())
            ? null
            : SessionTables.skim(session, describe.table());
    if (table == null || table.partitionColumnNames().nonEmpty()) {
      return describe;
    }
    StructType columns = SessionTables.load(session, table).relation().partitionSchema();
    if (columns.isEmpty()) {
      return describe;
    }
    List<Row> section = new ArrayList<>();
    section.add(RowFactory.create("# Partition Information", "", ""));
    section.add(RowFactory.create("# col_name", "data_type", "comment"));
    for (StructField column : columns.fields()) {
      section.add(
          RowFactory.create(
              column.name(), column.dataType().simpleString(), Scala.orNull(column.getComment())));
    }
    List<Row> rows = Scala.list(describe.run(session));
    // The rows that are no column's have no type.
    rows.addAll((int) rows.stream().takeWhile(row -> !"".equals(row.get(1))).count(), section);
    return rows(describe, rows);
  }

  private static LogicalPlan rows(LogicalPlan command, List<Row> rows) {
    return LocalRelation.fromExternalRows(command.output(), Scala.seq(rows));
  }

  /** A schema that has been inferred at each load would become the new columns alone. */
  private LogicalPlan addColumns(AlterTableAddColumnsCommand add) {
    CatalogTable table = SessionTables.skim(session, add.table());
    if (table == null || !table.schema().isEmpty()) {
      return add;
    }
    List<StructField> columns = Scala.list(SessionTables.load(session, table).schema());
    columns.addAll(Scala.list(add.colsToAdd()));
    AlterTableAddColumnsCommand all = CaseClasses.with(add, "colsToAdd", Scala.seq(columns));
    return SessionTables.steps("ADD COLUMNS " + table.identifier(), () -> all.run(session));
  }

  /** A command that deletes or moves a managed table's partitions, once the catalog has them. */
  private LogicalPlan onDirectories(TableIdentifier name, RunnableCommand command) {
    LogicalPlan plan = (LogicalPlan) command;
    CatalogTable table = SessionTables.skim(session, name);
    if (table == null) {
      return plan;
    }
    if (!table.tableType().equals(CatalogTableType.MANAGED())) {
      if (command instanceof TruncateTableCommand) {
        return plan;
      }
      throw new UnsupportedOperationException(
          "Cannot drop or rename a partition of %s: it has a LOCATION, and each directory there is a partition. Delete or move the directory, and run REFRESH TABLE."
              .formatted(name));
    }
    return table.partitionColumnNames().isEmpty()
        ? plan
        : SessionTables.steps(
            plan.nodeName() + " " + name,
            () -> {
              new RepairTableCommand(name, true, true, plan.nodeName()).run(session);
              command.run(session);
            });
  }

  private void refuseLocation(TableIdentifier name) {
    if (SessionTables.skim(session, name) != null) {
      throw new UnsupportedOperationException(
          "Cannot give a partition of %s a LOCATION: a skim table's partitions are the directories under its own."
              .formatted(name));
    }
  }
}
