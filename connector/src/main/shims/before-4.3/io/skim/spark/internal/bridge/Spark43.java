package io.skim.spark.internal.bridge;

import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.DataSource$;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.util.HadoopFSUtils$;

/** What Spark 4.3 changed, as it was before. */
public final class Spark43 {
  private static final int GLOB_THREADS = 40;

  private Spark43() {}

  /** Which names of files and directories Spark leaves out of a listing. */
  public static Predicate<String> hiddenNames(FileSourceOptions options) {
    return HadoopFSUtils$.MODULE$::shouldFilterOutPathName;
  }

  /** The streaming sink of a file format. */
  public static Sink sink(DataSource files, OutputMode mode) {
    return files.createSink(mode);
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
            Scala.seq(paths), conf, true, mustExist, GLOB_THREADS, glob));
  }
}
