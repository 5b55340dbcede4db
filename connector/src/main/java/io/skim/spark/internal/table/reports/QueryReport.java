package io.skim.spark.internal.table.reports;

import io.skim.spark.internal.plan.explain.Account;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.table.reports.Report.Column;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A table with a row for each of a query's scans. The query runs when the rows are first needed.
 */
public final class QueryReport extends ReportTable {
  private final Supplier<List<Account>> scans;

  /** A report on the scans that a supplier runs. */
  public QueryReport(Supplier<List<Account>> run) {
    this.scans = Report.lazily(run);
  }

  @Override
  public String name() {
    return "skim_explain";
  }

  @Override
  Report report() {
    return new Report(
        () -> scans.get().size(),
        List.of(
            text("location", Account::location),
            count("files_kept", Metric.FILES_KEPT),
            count("files_total", Metric.FILES_TOTAL),
            count("bytes_read", Metric.BYTES_READ),
            count("bytes_total", Metric.BYTES_TOTAL),
            text("index", Account::index),
            text("why", scan -> scan.notes().isEmpty() ? null : String.join("; ", scan.notes())),
            text("advice", scan -> scan.advice() == null ? null : scan.advice().toString()),
            Column.ofStatements(row -> scans.get().get(row).advice())));
  }

  private Column text(String name, Function<Account, @Nullable String> value) {
    return new Column(
        name,
        DataTypes.StringType,
        row -> UTF8String.fromString(value.apply(scans.get().get(row))));
  }

  private Column count(String name, Metric metric) {
    return new Column(name, DataTypes.LongType, row -> scans.get().get(row).counts().get(metric));
  }
}
