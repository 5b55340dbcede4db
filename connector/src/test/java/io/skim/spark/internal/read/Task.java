package io.skim.spark.internal.read;

import io.skim.internal.filters.Predicate;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.ScanFilter;
import io.skim.spark.internal.compute.filter.Term;
import io.skim.spark.internal.compute.filter.Terms;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.reflect.ClassTag$;

/** Reads files as a task does, with no session. */
final class Task {
  /** The Hadoop configuration. */
  final Map<String, String> conf =
      new HashMap<>(
          Map.of(
              "fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem",
              "fs.file.impl.disable.cache", "true",
              "spark.sql.caseSensitive", "false",
              "spark.sql.parquet.binaryAsString", "false",
              "spark.sql.parquet.int96AsTimestamp", "true",
              "spark.sql.parquet.inferTimestampNTZ.enabled", "true",
              "spark.sql.legacy.parquet.nanosAsLong", "false"));

  final Map<String, String> options = new HashMap<>();

  Configuration configuration() {
    return Storage.restore(new Held(conf));
  }

  FileVersion version(Path file) throws IOException {
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(file.toUri());
    return OpenFile.version(path.getFileSystem(configuration()).getFileStatus(path));
  }

  /**
   * Reads some files under filters that it may use and need not, as it does with the rules off.
   * Gives the task's metrics.
   */
  Map<String, Long> read(
      List<FileVersion> files,
      ReadSchema schema,
      List<Expression> filters,
      Consumer<InternalRow> each)
      throws IOException {
    ScanColumns columns = new ScanColumns(schema, new ScanColumns.Matching(false, false, true));
    Settings settings = new Settings(new SQLConf(), new CaseInsensitiveStringMap(options));
    Predicate predicate = new Translator(columns, 10).translate(filters);
    List<Term> terms =
        filters.stream()
            .filter(filter -> settings.isOn(Setting.LATE_MATERIALIZATION))
            .map(new Terms(columns, settings)::optional)
            .toList();
    ReadPlan plan =
        new ReadPlan(
            schema,
            new ScanFilter(predicate, columns.list(), columns.longestList()),
            RowWork.of(terms),
            settings,
            new Held(conf),
            new ReadPlan.Decoding(true, false, 4_096, "CORRECTED", "CORRECTED", false),
            false,
            false,
            null);
    List<FileSplit> splits =
        files.stream()
            .map(
                file ->
                    new FileSplit(
                        file, 0, file.length(), InternalRow.empty(), null, Map.of(), null))
            .toList();
    try (PartitionReader<ColumnarBatch> reader = SkimReaderFactory.batches(plan, splits)) {
      while (reader.next()) {
        reader.get().rowIterator().forEachRemaining(each);
      }
      return Arrays.stream(reader.currentMetricsValues())
          .collect(Collectors.toMap(CustomTaskMetric::name, CustomTaskMetric::value));
    }
  }

  /** A broadcast of the Hadoop configuration that needs no Spark. */
  private static final class Held extends Broadcast<String[]> {
    private static final long serialVersionUID = 1;

    private final String[] pairs;

    Held(Map<String, String> conf) {
      super(0, ClassTag$.MODULE$.apply(String[].class));
      this.pairs =
          conf.entrySet().stream()
              .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
              .toArray(String[]::new);
    }

    @Override
    public String[] getValue() {
      return pairs;
    }

    @Override
    public void doUnpersist(boolean blocking) {}

    @Override
    public void doDestroy(boolean blocking) {}
  }
}
