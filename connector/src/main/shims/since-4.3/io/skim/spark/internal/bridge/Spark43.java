package io.skim.spark.internal.bridge;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.DataSource$;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.HadoopFSUtils$;

/** What Spark 4.3 changed, as it has been since. */
public final class Spark43 {
  private static final int GLOB_THREADS = 40;

  private Spark43() {}

  /** Which names of files and directories Spark leaves out of a listing. */
  public static Predicate<String> hiddenNames(FileSourceOptions options) {
    Pattern hidden = options.ignoredPathSegmentRegexPattern();
    return name -> HadoopFSUtils$.MODULE$.shouldFilterOutPathName(name, hidden);
  }

  /** The streaming sink of a file format. */
  public static Sink sink(DataSource files, OutputMode mode) {
    // Spark checks the partition columns against a schema, which it does not give to a provider.
    // The sink checks them again with each batch.
    StructType schema = new StructType().add("", DataTypes.StringType);
    for (String column : Scala.<String>list(files.partitionColumns())) {
      schema = schema.add(column, DataTypes.StringType);
    }
    return files.createSink(mode, schema);
  }

  /** Qualifies the paths and expands their globs. It fails on a glob that matches nothing. */
  public static List<Path> paths(
      List<String> paths,
      Configuration conf,
      boolean glob,
      FileSourceOptions options,
      boolean mustExist) {
    return Scala.list(
        DataSource$.MODULE$.checkAndGlobPathIfNecessary(
            Scala.seq(paths),
            conf,
            true,
            mustExist,
            GLOB_THREADS,
            glob,
            options.ignoredPathSegmentRegexPattern()));
  }
}
