package io.skim.internal.footer;

import static io.skim.internal.footer.ChunkStatistics.ABSENT;
import static io.skim.internal.footer.ThriftReader.BINARY;
import static io.skim.internal.footer.ThriftReader.I64;
import static io.skim.internal.footer.ThriftReader.LIST;
import static io.skim.internal.footer.ThriftReader.STRUCT;
import static io.skim.internal.footer.ThriftReader.TRUE;
import static io.skim.internal.footer.ThriftReader.corrupt;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a footer's list of RowGroup. Field numbers are those of parquet.thrift. */
final class RowGroupParser {
  /** The least that a row group or a column chunk takes, given the fields that it must have. */
  private static final int MIN_STRUCT_BYTES = 3;

  private static final int ROW_GROUP_FIELDS = ThriftReader.fields(1, 2, 3);
  private static final int META_DATA_FIELDS = ThriftReader.fields(1, 2, 3, 4, 5, 6, 7, 9);

  private final ThriftReader in;
  private final FileSchema schema;
  private final @Nullable ChunkPlaces places;
  private final int[] leaves;
  private final long[] groups;
  private final int[] offsets;
  private final boolean[] contradicted;
  private final long[] values;
  private final ChunkStatistics chunk = new ChunkStatistics();
  private final ChunkStatistics.Packer packer = new ChunkStatistics.Packer();
  private byte[] packed = new byte[0];
  private long total;

  // Of the column chunk being read.
  private long valueCount;
  private long dataOffset;
  private long dictionaryOffset;
  private long compressedSize;

  RowGroupParser(
      ThriftReader in,
      FileSchema schema,
      Selection selection,
      int footerLength,
      @Nullable ChunkPlaces places)
      throws BadFooterException {
    this.in = in;
    this.schema = schema;
    int count = in.beginStructs();
    if ((long) count * (schema.leaves().size() + 1) * MIN_STRUCT_BYTES > footerLength) {
      throw corrupt("it is too short for its row groups");
    }
    this.places = places;
    if (places != null) {
      places.expect(schema, count);
    }
    this.leaves = selection.decoded(schema, count);
    this.groups = new long[3 * count];
    this.offsets = new int[count * leaves.length];
    this.contradicted = new boolean[offsets.length];
    this.values = new long[leaves.length];
  }

  void parse() throws BadFooterException {
    for (int group = 0; group < groups.length / 3; group++) {
      rowGroup(group);
      total += groups[3 * group];
      if (total < 0) {
        throw corrupt("its row counts overflow");
      }
    }
    packed = packer.toBytes();
    for (int i = 0; i < offsets.length; i++) {
      if (contradicted[i]) {
        packed[offsets[i]] |= (byte) ChunkStatistics.CONTRADICTED;
      }
    }
  }

  /** The rows of all the row groups. */
  long total() {
    return total;
  }

  long[] groups() {
    return groups;
  }

  Footer.Chunks chunks() {
    return new Footer.Chunks(leaves, offsets, packed);
  }

  private void rowGroup(int group) throws BadFooterException {
    long rows = -1;
    boolean hasColumns = false;
    int seen = 0;
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      seen = ThriftReader.see(seen, id);
      if (id == 1 && in.is(LIST)) {
        columns(group);
        hasColumns = true;
      } else if (id == 3 && in.is(I64)) {
        rows = in.readLong();
      } else {
        in.skip();
      }
    }
    ThriftReader.require(seen, ROW_GROUP_FIELDS, "a row group");
    if (rows < 0 || !hasColumns) {
      throw corrupt("a row group has no row count or no columns");
    }
    groups[3 * group] = rows;
    for (int slot = 0; slot < leaves.length; slot++) {
      // Outside lists, a column has one value or NULL for each row.
      contradicted[group * leaves.length + slot] = values[slot] != rows;
    }
  }

  private void columns(int group) throws BadFooterException {
    int count = in.beginStructs();
    if (count != schema.leaves().size()) {
      throw corrupt("a row group's columns do not match its schema");
    }
    int slot = 0;
    for (int leaf = 0; leaf < count; leaf++) {
      if (places != null) {
        places.note(group, leaf, in.position());
      }
      boolean wanted = slot < leaves.length && leaves[slot] == leaf;
      valueCount = -1;
      dataOffset = 0;
      dictionaryOffset = 0;
      compressedSize = 0;
      chunk.clear();
      int seen = 0;
      for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
        seen = ThriftReader.see(seen, id);
        if (id == 3 && in.is(STRUCT)) {
          columnMetaData(leaf, wanted);
        } else {
          in.skip();
        }
      }
      if (leaf == 0) {
        boolean dictionaryFirst = dictionaryOffset > 0 && dictionaryOffset < dataOffset;
        groups[3 * group + 1] = dictionaryFirst ? dictionaryOffset : dataOffset;
      }
      groups[3 * group + 2] += Math.max(compressedSize, 0);
      if (wanted) {
        chunk.flags |= dictionaryOffset > 0 ? 0 : ChunkStatistics.NO_DICTIONARY;
        values[slot] = valueCount;
        offsets[group * leaves.length + slot++] = packer.add(chunk);
      }
    }
  }

  private void columnMetaData(int leaf, boolean wanted) throws BadFooterException {
    boolean inPlace = false;
    int seen = 0;
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      seen = ThriftReader.see(seen, id);
      if (in.is(I64)) {
        long value = in.readLong();
        switch (id) {
          case 5 -> valueCount = value;
          case 7 -> compressedSize = value;
          case 9 -> dataOffset = value;
          case 11 -> dictionaryOffset = value;
          default -> {}
        }
      } else if (wanted && id == 3 && in.is(LIST)) {
        inPlace = pathIs(in, schema.leaves().get(leaf).path());
      } else if (wanted && id == 12 && in.is(STRUCT)) {
        statistics();
      } else {
        in.skip();
      }
    }
    ThriftReader.require(seen, META_DATA_FIELDS, "a column chunk");
    if (!inPlace) {
      // Readers find a chunk by its path, so one out of the schema's order is another column's.
      valueCount = -1;
    }
  }

  /** Passes over a list of names, and tells whether it is the path. */
  static boolean pathIs(ThriftReader in, List<String> path) throws BadFooterException {
    int size = in.beginList(BINARY);
    boolean same = size == path.size();
    for (int step = 0; step < size; step++) {
      int length = in.passBinary();
      if (same) {
        byte[] name = path.get(step).getBytes(StandardCharsets.UTF_8);
        same =
            Arrays.equals(name, 0, name.length, in.data(), in.position() - length, in.position());
      }
    }
    return same;
  }

  private void statistics() throws BadFooterException {
    chunk.clear();
    chunk.data = in.data();
    int oldMinAt = 0;
    int oldMinLength = ABSENT;
    int oldMaxAt = 0;
    int oldMaxLength = ABSENT;
    int seen = 0;
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      seen = ThriftReader.see(seen, id);
      if (in.is(BINARY)) {
        int length = in.passBinary();
        int at = in.position() - length;
        if (id == 1) {
          oldMaxAt = at;
          oldMaxLength = length;
        } else if (id == 2) {
          oldMinAt = at;
          oldMinLength = length;
        } else if (id == 5) {
          chunk.maxAt = at;
          chunk.maxLength = length;
        } else if (id == 6) {
          chunk.minAt = at;
          chunk.minLength = length;
        }
      } else if (id == 3 && in.is(I64)) {
        chunk.nulls = Math.max(in.readLong(), ABSENT);
      } else if (id == 7 && in.isBoolean()) {
        chunk.flags |= in.is(TRUE) ? ChunkStatistics.MAX_EXACT : ChunkStatistics.MAX_INEXACT;
      } else if (id == 8 && in.isBoolean()) {
        chunk.flags |= in.is(TRUE) ? ChunkStatistics.MIN_EXACT : ChunkStatistics.MIN_INEXACT;
      } else if (id == 9 && in.is(I64)) {
        chunk.flags |= in.readLong() == 0 ? ChunkStatistics.NO_NAN : ChunkStatistics.SOME_NAN;
      } else {
        in.skip();
      }
    }
    if (!chunk.hasBounds()) {
      chunk.flags |= ChunkStatistics.DEPRECATED;
      chunk.minAt = oldMinAt;
      chunk.minLength = oldMinLength;
      chunk.maxAt = oldMaxAt;
      chunk.maxLength = oldMaxLength;
    }
  }
}
