package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.index.IndexedFile;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.IdentityHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The footers that an index can give to schema inference, with no data file opened. */
public final class IndexedSchemas {
  private final LoadedIndex index;
  private final IdentityHashMap<byte[], ParquetMetadata> parsed = new IdentityHashMap<>();

  private IndexedSchemas(LoadedIndex index) {
    this.index = index;
  }

  /** Null if the table has no index that can be used. */
  public static @Nullable IndexedSchemas of(
      FileIndex files, CaseInsensitiveStringMap options, Configuration conf) {
    IndexPlaces places = IndexPlaces.of(files, options, SQLConf.get());
    if (places.isEmpty() || !Settings.isOn(Setting.INDEX, SQLConf.get(), options)) {
      return null;
    }
    FactCache cache = FactCache.of(Storage.of(conf, null), SQLConf.get(), options);
    LoadedIndex index = LoadedIndex.of(places, conf, cache);
    return index == null || FactCache.hasMisled(Listing.of(files))
        ? null
        : new IndexedSchemas(index);
  }

  /** A file's footer without its row groups, or null. Files with equal ones mostly share it. */
  public @Nullable ParquetMetadata footer(FileStatus file) {
    FileVersion version = OpenFile.version(file);
    IndexedFile entry = version.isAmbiguous() ? null : index.find(version);
    return entry == null ? null : parsed.computeIfAbsent(entry.header(), IndexedSchemas::parse);
  }

  private static @Nullable ParquetMetadata parse(byte[] header) {
    try {
      // Not readParquetMetadata, which fails in Parquet 1.17.0 unless it is given read options.
      return new ParquetMetadataConverter()
          .fromParquetMetadata(Util.readFileMetaData(new ByteArrayInputStream(header)));
    } catch (IOException | RuntimeException reportedFromTheFileItself) {
      return null;
    }
  }
}
