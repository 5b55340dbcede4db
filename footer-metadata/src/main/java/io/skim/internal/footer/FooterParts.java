package io.skim.internal.footer;

import static io.skim.internal.footer.ThriftReader.BINARY;
import static io.skim.internal.footer.ThriftReader.I32;
import static io.skim.internal.footer.ThriftReader.I64;
import static io.skim.internal.footer.ThriftReader.LIST;
import static io.skim.internal.footer.ThriftReader.STRUCT;

import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a footer apart for storage, and puts it together again. The parts are what the writer
 * wrote, with no trust applied, so that a stored footer is judged by the rules of its reader.
 */
public final class FooterParts {
  private static final int FIELDS_PER_GROUP = 3;
  private static final int LONG_LIST = 0xf0;
  private static final Footer.Chunks NO_CHUNKS =
      new Footer.Chunks(new int[0], new int[0], new byte[0]);

  /**
   * The statistics of one column chunk.
   *
   * @param nulls -1 if absent
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Chunk(
      int leaf, int rowGroup, int flags, long nulls, byte @Nullable [] min, byte @Nullable [] max)
      implements Serializable {}

  private FooterParts() {}

  /**
   * A footer's Thrift bytes as if the file had no rows, and only that key-value metadata which says
   * how it was written. It is the same for all the files of one job. Fields are copied unread, so
   * newer types survive.
   */
  public static byte[] header(FileTail tail) throws BadFooterException {
    ThriftReader in =
        new ThriftReader(tail.bytes(), tail.footerAt(), tail.footerAt() + tail.footerLength());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      int start = in.position();
      int type = id == 1 ? I32 : id == 2 || id == 7 ? LIST : id == 6 ? BINARY : -1;
      if (id == 5 && in.is(LIST)) {
        field(out, id, LIST);
        writerMetadata(in, out);
      } else if (in.is(type)) {
        in.skip();
        field(out, id, type);
        out.write(in.data(), start, in.position() - start);
      } else {
        in.skip();
      }
    }
    field(out, 3, I64);
    out.write(0);
    field(out, 4, LIST);
    out.write(STRUCT);
    out.write(0);
    return out.toByteArray();
  }

  private static void field(ByteArrayOutputStream out, int id, int type) {
    out.write(type);
    out.write(2 * id);
  }

  private static void writerMetadata(ThriftReader in, ByteArrayOutputStream out)
      throws BadFooterException {
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    int count = 0;
    for (int entries = in.beginStructs(); entries > 0; entries--) {
      int start = in.position();
      String key = "";
      for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
        if (id == 1 && in.is(BINARY)) {
          key = in.readString();
        } else {
          in.skip();
        }
      }
      if (key.startsWith("org.apache.spark.") || key.equals("original.created.by")) {
        kept.write(in.data(), start, in.position() - start);
        count++;
      }
    }
    out.write(LONG_LIST | STRUCT);
    for (; count >= 0x80; count >>>= 7) {
      out.write(count | 0x80);
    }
    out.write(count);
    out.writeBytes(kept.toByteArray());
  }

  /** The rows, the middle byte and the compressed size of each row group in turn. */
  public static long[] rowGroups(Footer footer) {
    return IntStream.range(0, footer.rowGroups())
        .mapToObj(
            group ->
                LongStream.of(
                    footer.rows(group),
                    footer.midpoint(group, Long.MAX_VALUE),
                    footer.bytes(group)))
        .flatMapToLong(fields -> fields)
        .toArray();
  }

  /** The chunks of the leaves that were decoded. */
  public static List<Chunk> chunks(Footer footer) {
    List<Chunk> chunks = new ArrayList<>();
    ChunkStatistics view = new ChunkStatistics();
    for (int leaf = 0; leaf < footer.schema().leaves().size(); leaf++) {
      for (int group = 0; footer.holds(leaf) && group < footer.rowGroups(); group++) {
        footer.view(group, leaf, view);
        chunks.add(
            new Chunk(
                leaf,
                group,
                view.flags,
                view.nulls,
                slice(view.data, view.minAt, view.minLength),
                slice(view.data, view.maxAt, view.maxLength)));
      }
    }
    return chunks;
  }

  private static byte @Nullable [] slice(byte[] data, int at, int length) {
    return length == ChunkStatistics.ABSENT ? null : Arrays.copyOfRange(data, at, at + length);
  }

  /**
   * The footer that the parts were taken from, with no column's statistics.
   *
   * @param header the parsed {@link #header}, or another footer with the same header
   */
  public static Footer bare(Footer header, long fingerprint, int length, long[] rowGroups) {
    long[] groups = rowGroups.clone();
    for (int at = 0; at < groups.length; at += FIELDS_PER_GROUP) {
      groups[at + 1] -= groups[at + 2] / 2;
    }
    return new Footer(
        header.schema(), header.writer(), fingerprint, length, false, groups, NO_CHUNKS, 0);
  }

  /**
   * Gives {@link #bare} footers the statistics of some columns. The chunks may come in any order,
   * and are packed as they come into one array, which all the footers share.
   */
  public static final class Assembler {
    private static final int FOOTER_BYTES = 80;

    private final List<Footer> footers;
    private final int[][] leaves;
    private final int[][] offsets;
    private final Set<List<String>> paths = new HashSet<>();
    private final ChunkStatistics view = new ChunkStatistics();
    private final ChunkStatistics.Packer packer = new ChunkStatistics.Packer();
    private long weight;
    private int lastPacked;

    public Assembler(List<Footer> footers, Selection selection) {
      this.footers = footers;
      this.leaves = new int[footers.size()][];
      this.offsets = new int[footers.size()][];
      IdentityHashMap<FileSchema, int[]> selected = new IdentityHashMap<>();
      for (int file = 0; file < footers.size(); file++) {
        Footer footer = footers.get(file);
        leaves[file] =
            selected.computeIfAbsent(footer.schema(), each -> selection.decoded(each, 1));
        offsets[file] = new int[footer.rowGroups() * leaves[file].length];
        weight += FOOTER_BYTES + (long) Integer.BYTES * offsets[file].length;
      }
      selected.forEach(
          (schema, own) ->
              Arrays.stream(own).forEach(leaf -> paths.add(schema.leaves().get(leaf).path())));
      // At offset 0, so that a chunk which is not given proves nothing.
      packer.add(view);
    }

    /** Whether any of the footers has a selected leaf with the path. */
    public boolean wants(List<String> path) {
      return paths.contains(path);
    }

    /** Adds a chunk, as in {@link Chunk}, to the footer with a number. */
    public void add(
        int file,
        int leaf,
        int rowGroup,
        int flags,
        long nulls,
        byte @Nullable [] min,
        byte @Nullable [] max) {
      int slot = Arrays.binarySearch(leaves[file], leaf);
      if (slot < 0) {
        return;
      }
      view.flags = flags;
      view.nulls = nulls;
      view.minLength = min == null ? ChunkStatistics.ABSENT : min.length;
      view.maxLength = max == null ? ChunkStatistics.ABSENT : max.length;
      view.minAt = 0;
      view.maxAt = Math.max(view.minLength, 0);
      int size = view.maxAt + Math.max(view.maxLength, 0);
      view.data = size <= view.data.length ? view.data : new byte[2 * size];
      if (min != null) {
        System.arraycopy(min, 0, view.data, 0, min.length);
      }
      if (max != null) {
        System.arraycopy(max, 0, view.data, view.maxAt, max.length);
      }
      lastPacked = packer.add(view);
      offsets[file][rowGroup * leaves[file].length + slot] = lastPacked;
    }

    /** About how many bytes of heap the footers will take together, beyond the bare ones. */
    public long weight() {
      return weight + lastPacked;
    }

    public List<Footer> finish() {
      byte[] packed = packer.toBytes();
      return IntStream.range(0, footers.size())
          .mapToObj(
              file ->
                  footers.get(file).with(new Footer.Chunks(leaves[file], offsets[file], packed)))
          .toList();
    }
  }
}
