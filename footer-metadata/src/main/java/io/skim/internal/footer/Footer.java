package io.skim.internal.footer;

import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * What is kept of a file's footer: its row groups, and the raw statistics of some or all of its
 * columns. Immutable, and the same for every query; {@link ColumnSummarizer} says what it proves.
 */
public final class Footer implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int FIELDS_PER_GROUP = 3;

  private final FileSchema schema;
  private final Writer writer;
  private final long fingerprint;
  private final int length;
  private final boolean totalAgrees;
  // Rows, first byte and compressed size of each row group in turn.
  private final long[] groups;
  // The leaves that were decoded, ascending; and where each row group's chunk of each is packed.
  private final int[] leaves;
  private final int[] offsets;
  private final byte[] packed;
  // The schema's weight, if this footer was the first to use it.
  private final int sharedWeight;

  /** The statistics of the decoded leaves, row group by row group. */
  @SuppressWarnings("ArrayRecordComponent") // only carries them to the constructor
  record Chunks(int[] leaves, int[] offsets, byte[] packed) {}

  Footer(
      FileSchema schema,
      Writer writer,
      long fingerprint,
      int length,
      boolean totalAgrees,
      long[] groups,
      Chunks chunks,
      int sharedWeight) {
    this.schema = schema;
    this.writer = writer;
    this.fingerprint = fingerprint;
    this.length = length;
    this.totalAgrees = totalAgrees;
    this.groups = groups;
    this.leaves = chunks.leaves();
    this.offsets = chunks.offsets();
    this.packed = chunks.packed();
    this.sharedWeight = sharedWeight;
  }

  public FileSchema schema() {
    return schema;
  }

  public Writer writer() {
    return writer;
  }

  /** A checksum of the footer's bytes, which tells whether a file is still the one planned on. */
  public long fingerprint() {
    return fingerprint;
  }

  /** The footer's size in the file. */
  public int length() {
    return length;
  }

  public int rowGroups() {
    return groups.length / FIELDS_PER_GROUP;
  }

  /** The rows of a row group. Spark's reader goes by these, and not by the file's total. */
  public long rows(int group) {
    return groups[FIELDS_PER_GROUP * group];
  }

  /** Whether the file's total of rows is that of its row groups. The index does not keep this. */
  public boolean totalAgrees() {
    return totalAgrees;
  }

  public long bytes(int group) {
    return groups[FIELDS_PER_GROUP * group + 2];
  }

  /** The byte that decides which split of the file a row group belongs to. */
  public long midpoint(int group, long fileLength) {
    long middle = groups[FIELDS_PER_GROUP * group + 1] + bytes(group) / 2;
    return Math.max(0, Math.min(middle, fileLength - 1));
  }

  /** Whether the leaf's statistics were decoded. */
  boolean holds(int leaf) {
    return slot(leaf) >= 0;
  }

  /** Moves the view to a chunk of a decoded leaf. */
  void view(int group, int leaf, ChunkStatistics chunk) {
    chunk.unpack(packed, offsets[group * leaves.length + slot(leaf)]);
  }

  private int slot(int leaf) {
    return leaf < leaves.length && leaves[leaf] == leaf ? leaf : Arrays.binarySearch(leaves, leaf);
  }

  /** This footer, with the leaves too that an earlier reading of the same bytes decoded. */
  public Footer with(Footer earlier) {
    if (earlier.fingerprint != fingerprint || leaves.length == schema.leaves().size()) {
      return this;
    }
    int[] both =
        IntStream.concat(Arrays.stream(leaves), Arrays.stream(earlier.leaves))
            .sorted()
            .distinct()
            .toArray();
    int[] merged = new int[rowGroups() * both.length];
    ChunkStatistics chunk = new ChunkStatistics();
    ChunkStatistics.Packer packer = new ChunkStatistics.Packer();
    for (int i = 0; i < merged.length; i++) {
      int leaf = both[i % both.length];
      (holds(leaf) ? this : earlier).view(i / both.length, leaf, chunk);
      merged[i] = packer.add(chunk);
    }
    return new Footer(
        schema,
        writer,
        fingerprint,
        length,
        totalAgrees,
        groups,
        new Chunks(both, merged, packer.toBytes()),
        Math.max(sharedWeight, earlier.sharedWeight));
  }

  /** This footer's row groups with other columns' statistics. */
  Footer with(Chunks chunks) {
    return new Footer(schema, writer, fingerprint, length, totalAgrees, groups, chunks, 0);
  }

  /** About how many bytes of heap the footer takes. */
  public int weight() {
    return 128
        + 8 * groups.length
        + 4 * (leaves.length + offsets.length)
        + packed.length
        + sharedWeight;
  }
}
