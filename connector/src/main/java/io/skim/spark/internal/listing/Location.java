package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark43;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.layout.TableLocation;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.execution.datasources.DataSource$;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A table's paths and options, as layouts are shown them.
 *
 * @param globbed whether any of the paths came from a glob
 */
public record Location(
    SparkSession session,
    List<Path> paths,
    boolean globbed,
    CaseInsensitiveStringMap options,
    Optional<StructType> schema,
    Configuration hadoopConf)
    implements TableLocation {

  /** Qualifies the paths and expands their globs. Whether the others exist is not asked. */
  public static Location of(
      SparkSession session,
      List<String> given,
      CaseInsensitiveStringMap options,
      @Nullable StructType schema,
      Configuration conf) {
    boolean glob = options.getBoolean(DataSource$.MODULE$.GLOB_PATHS_KEY(), true);
    FileSourceOptions forSpark = new FileSourceOptions(Scala.options(options.asCaseSensitiveMap()));
    return new Location(
        session,
        List.copyOf(Spark43.paths(given, conf, glob, forSpark, false)),
        glob && given.stream().map(Path::new).anyMatch(SparkHadoopUtil.get()::isGlobPath),
        options,
        Optional.ofNullable(schema),
        conf);
  }

  @Override
  public Optional<Path> root() {
    return paths.size() == 1 && !globbed ? Optional.of(paths.get(0)) : Optional.empty();
  }

  /** Leaves out the options, which may hold credentials. */
  @Override
  public String toString() {
    return Storage.describe(paths);
  }
}
