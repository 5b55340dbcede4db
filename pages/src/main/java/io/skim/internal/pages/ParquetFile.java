package io.skim.internal.pages;

import io.skim.internal.footer.BadFooterException;
import io.skim.internal.footer.ChunkPlaces;
import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.Footer;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.parquet.crypto.InternalFileDecryptor;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * An open Parquet file. Its footer is parsed once, and its pages are fetched by the places noted
 * then. parquet-java opens it only to decrypt its footer, or if it is not regular. For one thread.
 */
public final class ParquetFile implements Closeable {
  /**
   * A row group, by its number in the file.
   *
   * @param firstRow the number in the file of its first row
   */
  public record Group(int number, long firstRow, long rows) {}

  private final ParquetFiles shared;
  private final RangeSource bytes;
  private final long fileLength;
  private final ParquetFiles.Library opener;
  private final Consumer<Exception> ignored;
  private final @Nullable Footer plainFooter;
  private boolean toDecrypt;
  private ChunkPlaces places = new ChunkPlaces();
  private @Nullable Footer footer;
  private @Nullable StoredSchema schema;
  private ChunkReader.@Nullable Handling handling;
  private @Nullable ParquetFileReader library;

  ParquetFile(
      ParquetFiles shared,
      FileTail tail,
      RangeSource bytes,
      ParquetFiles.Library opener,
      Consumer<Exception> ignored)
      throws IOException {
    this.shared = shared;
    this.bytes = bytes;
    this.fileLength = tail.fileLength();
    this.opener = opener;
    this.ignored = ignored;
    try {
      footer = shared.parse(tail, places);
      toDecrypt = footer == null && tail.footerLength() <= FileTail.MAX_FOOTER_BYTES;
    } catch (BadFooterException e) {
      // parquet-java, which Spark's reader goes by, has the last word on what is readable.
      try {
        library();
      } catch (IOException | RuntimeException alike) {
        e.addSuppressed(alike);
        throw e;
      }
    }
    this.plainFooter = footer;
  }

  /** Whether the footer is the one with a fingerprint. */
  public boolean hasFingerprint(long fingerprint) {
    return plainFooter != null && plainFooter.fingerprint() == fingerprint;
  }

  /** The row groups that hold rows, and whose midpoints lie in a range of the file's bytes. */
  public List<Group> groups(long start, long end) throws IOException {
    List<BlockMetaData> blocks = plainFooter == null ? library().getRowGroups() : List.of();
    List<Group> groups = new ArrayList<>();
    long firstRow = 0;
    for (int group = 0;
        group < (plainFooter == null ? blocks.size() : plainFooter.rowGroups());
        group++) {
      long rows = plainFooter == null ? blocks.get(group).getRowCount() : plainFooter.rows(group);
      // Encrypted columns hide their offsets, so their row groups are taken to be of one size.
      long midpoint =
          plainFooter == null
              ? (long) ((group + 0.5) / blocks.size() * fileLength)
              : plainFooter.midpoint(group, fileLength);
      if (rows > 0 && midpoint >= start && midpoint < end) {
        groups.add(new Group(group, firstRow, rows));
      }
      firstRow += rows;
    }
    return groups;
  }

  public StoredSchema schema() throws IOException {
    if (schema == null) {
      schema =
          plainFooter == null
              ? new StoredSchema(library().getFileMetaData())
              : shared.schema(places.header());
    }
    return schema;
  }

  /** The footer if it is plain, and otherwise null until {@link #decrypt} has run. */
  public @Nullable Footer footer() {
    return footer;
  }

  /** Whether the file is encrypted, and has no {@link #footer} yet. */
  public boolean needsDecrypting() {
    return toDecrypt;
  }

  /**
   * Gives an encrypted file a {@link #footer}, with statistics of the columns that a scan reads.
   */
  public void decrypt(MessageType scanned) throws IOException {
    toDecrypt = false;
    places = new ChunkPlaces();
    byte[] plain = DecryptedFooter.of(library().getFooter(), schema(), schema().leavesOf(scanned));
    try {
      footer = shared.parse(plain, places);
    } catch (BadFooterException e) {
      ignored.accept(e);
    }
  }

  /** A row group. An encrypted file must have been {@linkplain #decrypt decrypted}. */
  public RowGroup rowGroup(Group group) throws IOException {
    StoredSchema own = schema();
    boolean regular = footer != null && own.hasDistinctLeaves(footer.schema().leaves().size());
    int number = group.number();
    Chunks chunks = new Chunks(regular ? places : null, number, group.rows(), ciphers(number));
    if (handling == null) {
      handling = shared.handling(footer);
    }
    FetchedRanges fetched = new FetchedRanges(bytes);
    return new RowGroup(
        own,
        chunks,
        new ChunkIndexes(fetched, fileLength, own, chunks),
        new ChunkReader(fetched, fileLength, own, chunks, handling),
        columns -> {
          library().setRequestedSchema(columns);
          return library().readRowGroup(number);
        },
        ignored);
  }

  private IntFunction<ChunkCipher> ciphers(int group) throws IOException {
    if (plainFooter != null) {
      return leaf -> ChunkCipher.NONE;
    }
    InternalFileDecryptor keys = library().getFileMetaData().getFileDecryptor();
    BlockMetaData block = library().getRowGroups().get(group);
    return leaf -> ChunkCipher.of(keys, block, leaf);
  }

  private ParquetFileReader library() throws IOException {
    if (library == null) {
      library = opener.open();
    }
    return library;
  }

  @Override
  public void close() throws IOException {
    if (library != null) {
      library.close();
    }
  }
}
