package io.skim.internal.pages.decode;

import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Reads the values of one page that are not NULL, from first to last. */
interface ValueDecoder {
  /** Puts the next values at consecutive positions, for which there is room. */
  void read(Values out, int at, int count);

  void skip(int count);

  /** Makes the part of a {@link PageCheck} that this encoding needs. No value can be read after. */
  default void check(int count) {}

  /**
   * The decoder for values that are in no dictionary.
   *
   * @param before the decoder of the page before, if that was read to its end
   */
  static ValueDecoder of(
      PrimitiveType type, Encoding encoding, Input in, @Nullable ValueDecoder before) {
    PrimitiveTypeName name = type.getPrimitiveTypeName();
    int width = width(type);
    boolean bytes = isBytes(type);
    boolean integers = name == PrimitiveTypeName.INT32 || name == PrimitiveTypeName.INT64;
    if (name == PrimitiveTypeName.BOOLEAN) {
      if (encoding == Encoding.PLAIN || encoding == Encoding.RLE) {
        return new Booleans(in, encoding == Encoding.RLE);
      }
    } else if (encoding == Encoding.PLAIN) {
      return width == 0 ? new PlainBytes(in) : new PlainFixed(in, width, bytes);
    } else if (encoding == Encoding.DELTA_BINARY_PACKED && integers) {
      return new Deltas(in, width);
    } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && width == 0) {
      return new DeltaBytes(in, false, 0, null);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY && bytes) {
      return new DeltaBytes(in, true, width, before instanceof DeltaBytes last ? last : null);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT && width > 0) {
      return new SplitStreams(in, width, bytes);
    }
    throw new DamagedPageException("its encoding " + encoding + " is none for " + name);
  }

  /** Whether values of a type are decoded to bytes, and not to numbers. */
  static boolean isBytes(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> true;
      default -> false;
    };
  }

  /** How many bytes each value of a type takes, or 0 if that varies or is less than one. */
  static int width(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> Long.BYTES + Integer.BYTES;
      case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
      case BINARY, BOOLEAN -> 0;
    };
  }
}
