package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.Footer;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The footers that an index can give to schema inference, with no data file opened. */
public final class IndexedSchemas {
  private final IndexSnapshot index;
  private final boolean coarse;
  private final Map<Footer, ParquetMetadata> parsed = new HashMap<>();

  private IndexedSchemas(IndexSnapshot index, boolean coarse) {
    this.index = index;
    this.coarse = coarse;
  }

  /** Null if the table has no index that can be used. */
  public static @Nullable IndexedSchemas of(
      FileIndex files, CaseInsensitiveStringMap options, Configuration conf) {
    IndexSnapshot index = IndexDirectory.current(files, options, () -> Storage.of(conf, null));
    return index == null
        ? null
        : new IndexedSchemas(index, !Listing.of(files).cacheScope().isEmpty());
  }

  /** A file's footer without its row groups, or null. Files with equal ones mostly share it. */
  public @Nullable ParquetMetadata footer(FileStatus file) {
    IndexSnapshot.Entry entry = index.find(OpenFile.version(file), coarse);
    return entry == null
        ? null
        : parsed.computeIfAbsent(entry.header(), absent -> parse(entry.file().header()));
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
