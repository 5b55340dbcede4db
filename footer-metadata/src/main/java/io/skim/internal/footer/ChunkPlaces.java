package io.skim.internal.footer;

import static io.skim.internal.footer.ThriftReader.I32;
import static io.skim.internal.footer.ThriftReader.I64;
import static io.skim.internal.footer.ThriftReader.LIST;
import static io.skim.internal.footer.ThriftReader.STRUCT;

import java.io.ByteArrayOutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notes where the parts of a footer lie while {@link FooterParser} passes over it. A task then
 * decodes only the column chunks that it reads. Field numbers are those of parquet.thrift.
 */
public final class ChunkPlaces {
  /** A larger chunk does not suit one array. */
  private static final int MAX_CHUNK_BYTES = 1 << 30;

  private static final int PLAIN_DICTIONARY = 1 << 2;
  private static final int RLE_DICTIONARY = 1 << 8;
  private static final int OF_LEVELS = 1 << 3 | 1 << 4;
  private static final int DATA_PAGE = 0;
  private static final int DATA_PAGE_V2 = 3;

  private final ByteArrayOutputStream header = new ByteArrayOutputStream();
  private byte[] data = new byte[0];
  private int end;
  private int copied;
  private List<FileSchema.Leaf> leaves = List.of();
  private int[] chunks = new int[0];

  void begin(byte[] bytes, int start, int length) {
    data = bytes;
    copied = start;
    end = start + length;
  }

  /** Notes a value that {@link #header} replaces with one byte. */
  void blank(int from, int to, int replacement) {
    header.write(data, copied, from - copied);
    header.write(replacement);
    copied = to;
  }

  void expect(FileSchema schema, int rowGroups) {
    leaves = schema.leaves();
    chunks = new int[rowGroups * leaves.size()];
  }

  void note(int group, int leaf, int position) {
    chunks[group * leaves.size() + leaf] = position;
  }

  /** The footer's Thrift bytes as if the file had no rows. The files of one job share them. */
  public byte[] header() {
    header.write(data, copied, end - copied);
    copied = end;
    return header.toByteArray();
  }

  /** A chunk, or null if it is not the leaf's or is described in no regular way. */
  public @Nullable ColumnChunk chunk(int group, int leaf) {
    ThriftReader in = new ThriftReader(data, chunks[group * leaves.size() + leaf], end);
    Fields outer = new Fields();
    Fields meta = new Fields();
    try {
      for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
        if (id == 3 && in.is(STRUCT)) {
          metaData(in, meta, leaf);
        } else {
          outer.read(in, id);
        }
      }
    } catch (BadFooterException irregular) {
      return null;
    }
    long firstData = meta.numbers[9];
    long start =
        meta.numbers[11] > 0 && meta.numbers[11] < firstData ? meta.numbers[11] : firstData;
    ByteRange pages = range(start, meta.numbers[7], 1);
    if (!meta.inPlace || pages == null) {
      return null;
    }
    return new ColumnChunk(
        (int) meta.numbers[4],
        meta.encodings,
        meta.usesOnlyDictionary(),
        meta.numbers[5],
        meta.numbers[6],
        pages,
        firstData - start < pages.length() ? (int) (firstData - start) : 0,
        range(outer.numbers[4], outer.numbers[5], 1),
        range(outer.numbers[6], outer.numbers[7], 1),
        range(meta.numbers[14], meta.numbers[15], 0));
  }

  private static @Nullable ByteRange range(long offset, long length, int leastLength) {
    return offset > 0 && length >= leastLength && length <= MAX_CHUNK_BYTES
        ? new ByteRange(offset, (int) length)
        : null;
  }

  private void metaData(ThriftReader in, Fields meta, int leaf) throws BadFooterException {
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      if (id == 2 && in.is(LIST)) {
        for (int left = in.beginList(I32); left > 0; left--) {
          meta.encodings |= bit(in.readInt());
        }
      } else if (id == 3 && in.is(LIST)) {
        meta.inPlace = RowGroupParser.pathIs(in, leaves.get(leaf).path());
      } else if (id == 13 && in.is(LIST)) {
        meta.countsPages = true;
        for (int left = in.beginStructs(); left > 0; left--) {
          Fields pages = new Fields();
          for (int field = in.nextField(0); field != 0; field = in.nextField(field)) {
            pages.read(in, field);
          }
          if (pages.numbers[1] == DATA_PAGE || pages.numbers[1] == DATA_PAGE_V2) {
            meta.ofDataPages |= bit(pages.numbers[2]);
          }
        }
      } else {
        meta.read(in, id);
      }
    }
  }

  /** Encodings that are too new to have a bit of their own share the last. */
  private static int bit(long encoding) {
    return 1 << (encoding >= 0 && encoding < Integer.SIZE ? encoding : Integer.SIZE - 1);
  }

  /** What has been read of one struct. */
  private static final class Fields {
    // Its integers by field number, with 0 for those that are absent.
    final long[] numbers = new long[16];
    int encodings;
    int ofDataPages;
    boolean countsPages;
    boolean inPlace;

    void read(ThriftReader in, int id) throws BadFooterException {
      if (id > 0 && id < numbers.length && (in.is(I32) || in.is(I64))) {
        numbers[id] = in.readLong();
      } else {
        in.skip();
      }
    }

    boolean usesOnlyDictionary() {
      // The list of encodings does not tell whether PLAIN is for the dictionary or for data pages
      // that overflowed it. Only the oldest encoding of dictionaries has a name of its own.
      return countsPages
          ? ofDataPages != 0 && (ofDataPages & ~(PLAIN_DICTIONARY | RLE_DICTIONARY)) == 0
          : (encodings & ~OF_LEVELS) == PLAIN_DICTIONARY;
    }
  }
}
