package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of {@link Values}, side by side, as Spark reads a column. Nothing is copied: row i is
 * the value at {@code index[i]} of the plain values, or of their dictionary.
 */
public final class ValuesVector extends ColumnVector {
  private final ValuesVector[] children;
  private Values base = new Values();
  private int[] index = {};
  private int count;
  private boolean hasNulls;
  private boolean coded;
  private boolean inOrder;

  // Those of the base, to save a load for each value.
  private long[] numbers = {};
  private boolean[] nulls = {};

  private int[] ownIndex = {};
  private long[] ownNumbers = {};
  private boolean[] ownNulls = {};
  private final Rows everyRow = new Rows(0);

  public ValuesVector(DataType type) {
    super(type);
    Stream<DataType> inner =
        type instanceof StructType struct
            ? Arrays.stream(struct.fields()).map(StructField::dataType)
            : type instanceof ArrayType list ? Stream.of(list.elementType()) : Stream.empty();
    children = inner.map(ValuesVector::new).toArray(ValuesVector[]::new);
  }

  /** Shows some rows of a slot, and of all that is inside it. */
  public ValuesVector show(Window window, Slot slot, Rows rows) {
    for (int field = 0; field < slot.fields().size(); field++) {
      children[field].show(window, slot.fields().get(field), rows);
    }
    Values values = window.values(slot);
    if (type instanceof ArrayType) {
      children[0].show(values.elements(), values.elements().size);
    }
    return show(values, rows);
  }

  /** Shows the first so many values. */
  public ValuesVector show(Values values, int rows) {
    if (values.dictionary != null) {
      return showEntries(values.dictionary, values.ids, rows, values.hasNulls);
    }
    if (everyRow.count < rows) {
      everyRow.selectAll(rows);
    }
    set(values, everyRow.positions, rows, values.hasNulls, false);
    inOrder = true;
    return this;
  }

  /** Shows the values at some positions. */
  public ValuesVector show(Values values, Rows rows) {
    int[] positions = rows.positions;
    if (values.dictionary == null) {
      set(values, positions, rows.count, values.hasNulls, false);
      inOrder = rows.isDense();
      return this;
    } else if (rows.isDense()) {
      return show(values, rows.count);
    }
    int[] ids = values.ids;
    int[] chosen = ownIndex.length < rows.count ? new int[positions.length] : ownIndex;
    for (int i = 0; i < rows.count; i++) {
      chosen[i] = ids[positions[i]];
    }
    ownIndex = chosen;
    return showEntries(values.dictionary, chosen, rows.count, values.hasNulls);
  }

  /** Shows the entry of a dictionary for each of some ids. */
  public ValuesVector showEntries(Values dictionary, int[] ids, int rows, boolean mayBeNull) {
    set(dictionary, ids, rows, mayBeNull, true);
    return this;
  }

  private void set(Values values, int[] places, int rows, boolean mayBeNull, boolean areIds) {
    base = values;
    numbers = values.numbers;
    nulls = values.nulls;
    index = places;
    count = rows;
    hasNulls = mayBeNull;
    coded = areIds;
    inOrder = false;
  }

  /** The plain values or the dictionary that the rows refer to. */
  public Values base() {
    return base;
  }

  /** Each row's place in the {@link #base}. */
  public int[] index() {
    return index;
  }

  public int count() {
    return count;
  }

  /** Whether the base is a dictionary, whose entries keep their ids for as long as it lasts. */
  public boolean isCoded() {
    return coded;
  }

  /**
   * Each row's number, side by side. That of a NULL is any number.
   *
   * @throws ArithmeticException if the values are decimals that are too wide for that
   */
  public long[] numbers() {
    if (base.isBytes) {
      throw new ArithmeticException("A decimal does not fit a long");
    } else if (inOrder) {
      return numbers;
    }
    long[] gathered = ownNumbers.length < count ? new long[index.length] : ownNumbers;
    long[] from = numbers;
    int[] places = index;
    if (coded && base.size == 1) {
      Arrays.fill(gathered, 0, count, from[0]);
    } else {
      for (int i = 0, end = count; i < end; i++) {
        gathered[i] = from[places[i]];
      }
    }
    ownNumbers = gathered;
    return gathered;
  }

  /** Whether each row is NULL, side by side, or null if none is. */
  public boolean @Nullable [] nulls() {
    if (!hasNulls || inOrder) {
      return hasNulls ? nulls : null;
    }
    boolean[] gathered = ownNulls.length < count ? new boolean[index.length] : ownNulls;
    boolean[] from = nulls;
    int[] places = index;
    for (int i = 0; i < count; i++) {
      gathered[i] = from[places[i]];
    }
    ownNulls = gathered;
    return gathered;
  }

  @Override
  public boolean hasNull() {
    for (int row = 0; hasNulls && row < count; row++) {
      if (isNullAt(row)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int numNulls() {
    boolean[] own = nulls();
    int found = 0;
    for (int row = 0; own != null && row < count; row++) {
      found += own[row] ? 1 : 0;
    }
    return found;
  }

  @Override
  public boolean isNullAt(int row) {
    return hasNulls && nulls[index[row]];
  }

  @Override
  public boolean getBoolean(int row) {
    return getLong(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) getLong(row);
  }

  @Override
  public short getShort(int row) {
    return (short) getLong(row);
  }

  @Override
  public int getInt(int row) {
    return (int) getLong(row);
  }

  @Override
  public long getLong(int row) {
    return numbers[index[row]];
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(getInt(row));
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(getLong(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    } else if (base.isBytes) {
      BigInteger unscaled = new BigInteger(base.bytes(index[row]));
      return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
    }
    return precision <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(getLong(row), precision, scale)
        : Decimal.apply(BigDecimal.valueOf(getLong(row), scale), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    int at = index[row];
    return hasNulls && nulls[at]
        ? null
        : UTF8String.fromBytes(base.data, base.starts[at], base.lengths[at]);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : base.bytes(index[row]);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    int at = index[row];
    return isNullAt(row) ? null : new ColumnarArray(children[0], base.starts[at], base.lengths[at]);
  }

  @Override
  public ColumnarMap getMap(int row) {
    throw new UnsupportedOperationException("A " + type.catalogString() + " is no map");
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public void close() {
    // It holds nothing but heap.
  }
}
