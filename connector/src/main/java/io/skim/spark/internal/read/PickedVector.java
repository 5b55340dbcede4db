package io.skim.spark.internal.read;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Some rows of one of Spark's vectors, side by side. */
final class PickedVector extends ColumnVector {
  private final ColumnVector all;
  private final int[] places;
  private final int count;
  private final Map<Integer, ColumnVector> children = new HashMap<>();

  /** Row i is row {@code places[i]} of another vector. */
  PickedVector(ColumnVector all, int[] places, int count) {
    super(all.dataType());
    this.all = all;
    this.places = places;
    this.count = count;
  }

  @Override
  public boolean hasNull() {
    return all.hasNull() && IntStream.range(0, count).anyMatch(this::isNullAt);
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, count).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return all.isNullAt(places[row]);
  }

  @Override
  public boolean getBoolean(int row) {
    return all.getBoolean(places[row]);
  }

  @Override
  public byte getByte(int row) {
    return all.getByte(places[row]);
  }

  @Override
  public short getShort(int row) {
    return all.getShort(places[row]);
  }

  @Override
  public int getInt(int row) {
    return all.getInt(places[row]);
  }

  @Override
  public long getLong(int row) {
    return all.getLong(places[row]);
  }

  @Override
  public float getFloat(int row) {
    return all.getFloat(places[row]);
  }

  @Override
  public double getDouble(int row) {
    return all.getDouble(places[row]);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return all.getArray(places[row]);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return all.getMap(places[row]);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return all.getDecimal(places[row], precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return all.getUTF8String(places[row]);
  }

  @Override
  public byte[] getBinary(int row) {
    return all.getBinary(places[row]);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children.computeIfAbsent(
        ordinal, at -> new PickedVector(all.getChild(at), places, count));
  }

  @Override
  public void close() {
    // The vector is its decoder's.
  }
}
