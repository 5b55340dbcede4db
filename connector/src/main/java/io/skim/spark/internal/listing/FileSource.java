package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.FooterStore;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** A table as one query sees it: one listing, one set of options, one value of each setting. */
public final class FileSource {
  private final HadoopFsRelation relation;
  private final StorageSource storageSource;
  private final CaseInsensitiveStringMap options;
  private final Settings settings;
  private final Listing listing;
  private @Nullable Storage storage;

  public FileSource(HadoopFsRelation relation, StorageSource storageSource) {
    this.relation = relation;
    this.storageSource = storageSource;
    this.options = new CaseInsensitiveStringMap(Scala.javaMap(relation.options()));
    this.settings = new Settings(SQLConf.get(), options);
    this.listing = Listing.of(relation.location());
  }

  /** The table's schemas, index and options, in the form that Spark has for them. */
  public HadoopFsRelation relation() {
    return relation;
  }

  public SparkSession session() {
    return relation.sparkSession();
  }

  public SQLConf conf() {
    return session().sessionState().conf();
  }

  public Settings settings() {
    return settings;
  }

  public Listing listing() {
    return listing;
  }

  public ParquetOptions parquetOptions() {
    return new ParquetOptions(relation.options(), conf());
  }

  /** Whether files may be passed over, so that a remembered footer proves no row to exist. */
  public boolean ignoresBadFiles() {
    ParquetOptions parquet = parquetOptions();
    return parquet.ignoreCorruptFiles() || parquet.ignoreMissingFiles();
  }

  public synchronized Storage storage() {
    if (storage == null) {
      storage = storageSource.current();
    }
    return storage;
  }

  public FooterStore footers() {
    return new FooterStore(session().sparkContext(), storage(), settings, listing.cacheScope());
  }

  /** Where the table is, for plans. */
  public String location() {
    List<Path> roots = Scala.list(relation.location().rootPaths());
    return Utils.redact(conf().stringRedactionPattern(), describe(roots));
  }

  /** The first of some paths, and how many follow. */
  public static String describe(List<?> paths) {
    String first = paths.isEmpty() ? "no paths" : Storage.display(paths.get(0));
    return paths.size() < 2 ? first : first + " and " + (paths.size() - 1) + " more";
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof FileSource that
            && listing.equals(that.listing)
            && options.equals(that.options)
            && relation.dataSchema().equals(that.relation.dataSchema())
            && relation.partitionSchema().equals(that.relation.partitionSchema()));
  }

  @Override
  public int hashCode() {
    return Objects.hash(listing, options);
  }
}
