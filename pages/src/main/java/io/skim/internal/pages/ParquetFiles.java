package io.skim.internal.pages;

import io.skim.internal.footer.BadFooterException;
import io.skim.internal.footer.ChunkPlaces;
import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.jspecify.annotations.Nullable;

/** Opens the files of one task, and shares what they have in common. For one thread. */
public final class ParquetFiles {
  private final FooterParser parser = new FooterParser();
  private final Selection selection;
  private final CompressionCodecFactory codecs;
  private final boolean verifiesChecksums;
  private byte[] latestHeader = new byte[0];
  private @Nullable StoredSchema latestSchema;

  /** Opens parquet-java's reader on a file, which costs a parse of the whole footer. */
  @FunctionalInterface
  public interface Library {
    ParquetFileReader open() throws IOException;
  }

  /** Prepares for files of whose footers the statistics of some columns are wanted. */
  public ParquetFiles(
      Selection selection, CompressionCodecFactory codecs, boolean verifiesChecksums) {
    this.selection = selection;
    this.codecs = codecs;
    this.verifiesChecksums = verifiesChecksums;
  }

  /**
   * Parses a file's footer.
   *
   * @param ignored is told why an optional structure was not used
   */
  public ParquetFile open(
      FileTail tail, RangeSource bytes, Library library, Consumer<Exception> ignored)
      throws IOException {
    return new ParquetFile(this, tail, bytes, library, ignored);
  }

  @Nullable Footer parse(FileTail tail, ChunkPlaces places) throws BadFooterException {
    return parser.parse(tail, selection, places);
  }

  @Nullable Footer parse(byte[] footer, ChunkPlaces places) throws BadFooterException {
    return parser.parse(footer, 0, footer.length, selection, places);
  }

  ChunkReader.Handling handling(@Nullable Footer footer) {
    return new ChunkReader.Handling(
        codecs, verifiesChecksums, footer != null && footer.writer().startsPagesAtRows());
  }

  /** parquet-java's form of a schema is made once for a run of files that have the same header. */
  StoredSchema schema(byte[] header) throws IOException {
    if (latestSchema == null || !Arrays.equals(header, latestHeader)) {
      latestSchema =
          new StoredSchema(
              new ParquetMetadataConverter()
                  .fromParquetMetadata(Util.readFileMetaData(new ByteArrayInputStream(header)))
                  .getFileMetaData());
      latestHeader = header;
    }
    return latestSchema;
  }
}
