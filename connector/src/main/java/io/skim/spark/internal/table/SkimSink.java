package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark43;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.write.ClusterColumns;
import io.skim.spark.internal.write.SkimFileFormat;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.streaming.OutputMode;
import scala.Option;
import scala.collection.immutable.Map;

/** Spark's streaming file sink, whose batches skim's tables see at once. */
final class SkimSink implements Sink {
  private final SparkSession session;
  private final Path root;
  private final Sink files;

  private SkimSink(SparkSession session, Path root, Sink files) {
    this.session = session;
    this.root = root;
    this.files = files;
  }

  static Sink open(
      SparkSession session, Map<String, String> options, List<String> partitions, OutputMode mode) {
    if (!options.contains("path")) {
      throw new IllegalArgumentException("Cannot stream to skim without a path.");
    }
    if (!ClusterColumns.of(Scala.javaMap(options)).isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot use clusterBy in a stream's sink. Write each batch with it in foreachBatch.");
    }
    // Spark's sink starts its log among the data as soon as it is made.
    WriteTarget target =
        WriteTarget.of(session, new Path(options.apply("path")), Scala.asGiven(options));
    target.refuseForeign();
    DataSource parquet =
        CaseClasses.construct(
            DataSource.class,
            session,
            SkimFileFormat.class.getName(),
            Scala.nil(),
            Option.empty(),
            Scala.seq(partitions),
            Option.empty(),
            options,
            Option.empty());
    return new SkimSink(session, target.directory(), Spark43.sink(parquet, mode));
  }

  @Override
  public void addBatch(long batch, Dataset<Row> rows) {
    files.addBatch(batch, rows);
    Reads.outdateViews(session, root);
    session.catalog().refreshByPath(root.toString());
  }

  @Override
  public String toString() {
    return files.toString();
  }
}
