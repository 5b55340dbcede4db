package io.skim.spark.internal.read;

import io.skim.internal.pages.RowGroup;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Slot;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/** Some columns of a row group, from Spark's decoder, which gives batches of its own choosing. */
final class SparkColumns {
  private final BatchDecoder decoder;
  private final int[] columns;
  private final PrimitiveIterator.OfLong rowsToCome;

  /** The number in the row group of each row of the decoder's batch. */
  private final long[] numbers;

  private final int[] places;
  private int count;
  private int aligned;

  /** Starts a decoder on some of the scan's columns, which ascend. */
  SparkColumns(BatchDecoder decoder, int[] columns, RowGroup.Pages pages, int batchRows) {
    this.decoder = decoder;
    this.columns = columns;
    this.rowsToCome = pages.rows().rows();
    this.numbers = new long[(int) Math.min(batchRows, pages.rows().count())];
    this.places = new int[numbers.length];
    decoder.load(pages.store());
  }

  int[] columns() {
    return columns;
  }

  /**
   * Decodes as far as one of some rows, and tells how many of them, from that one on, are in the
   * same batch.
   */
  int align(Rows rows, int from) {
    long first = rows.first + rows.positions[from];
    while (count == 0 || numbers[count - 1] < first) {
      decode();
    }
    int found = 0;
    int at = Arrays.binarySearch(numbers, 0, count, first);
    for (int i = from;
        i < rows.count && rows.first + rows.positions[i] <= numbers[count - 1];
        i++) {
      while (numbers[at] < rows.first + rows.positions[i]) {
        at++;
      }
      places[found++] = at;
    }
    aligned = found;
    return found;
  }

  private void decode() {
    try {
      if (!decoder.decode()) {
        throw new IllegalStateException("a row is wanted that was not fetched");
      }
    } catch (IOException e) {
      throw Scala.raise(e);
    }
    count = decoder.resultBatch().numRows();
    for (int i = 0; i < count; i++) {
      numbers[i] = rowsToCome.nextLong();
    }
  }

  /** A column of the rows that were last aligned. */
  ColumnVector vector(int column) {
    return places[aligned - 1] == aligned - 1
        ? decoded(column)
        : new PickedVector(decoded(column), places, aligned);
  }

  private ColumnVector decoded(int column) {
    return decoder.resultBatch().column(Arrays.binarySearch(columns, column));
  }

  /** Copies some rows of some top-level slots into their values. */
  void copy(List<Slot> slots, Rows rows, Function<Slot, Values> values) {
    slots.stream().flatMap(Slot::all).forEach(slot -> begin(slot, values.apply(slot), rows.span()));
    for (int from = 0; from < rows.count; ) {
      int found = align(rows, from);
      for (Slot slot : slots) {
        ColumnarBatchRow row = new ColumnarBatchRow(new ColumnVector[] {vector(slot.column())});
        Copier copier = copier(slot, values);
        for (row.rowId = 0; row.rowId < found; row.rowId++) {
          copier.copy(row, 0, rows.positions[from + row.rowId]);
        }
      }
      from += found;
    }
    slots.stream().flatMap(Slot::all).forEach(slot -> finish(slot, values.apply(slot), rows));
  }

  /** A plain column that the file lacks, as a dictionary of its one value. */
  Values constant(Slot slot, int batchRows) {
    if (count == 0) {
      decode();
    }
    ColumnarBatchRow row = new ColumnarBatchRow(new ColumnVector[] {decoded(slot.column())});
    return Form.constant(row, 0, slot.type(), batchRows);
  }

  private static void begin(Slot slot, Values out, int span) {
    if (slot.type() instanceof ArrayType list) {
      out.clear(false).reserveNulls(span).reserveRanges(span);
      out.elements().clear(Form.of(list.elementType()).isBytes()).size = 0;
    } else if (slot.isPlain()) {
      out.clear(Form.of(slot.type()).isBytes()).reserve(span);
    } else {
      out.clear(false).reserveNulls(span);
    }
  }

  private static void finish(Slot slot, Values out, Rows rows) {
    if (slot.type() instanceof ArrayType list) {
      Form.of(list.elementType()).finish(out.elements(), Rows.all(out.elements().size));
    } else if (slot.isPlain()) {
      Form.of(slot.type()).finish(out, rows);
    }
  }

  /** Copies a field to a position. With no row, it is NULL. */
  @FunctionalInterface
  private interface Copier {
    void copy(@Nullable InternalRow row, int ordinal, int at);
  }

  private static Copier copier(Slot slot, Function<Slot, Values> values) {
    Values out = values.apply(slot);
    if (slot.isPlain()) {
      Form form = Form.of(slot.type());
      return (row, ordinal, at) -> {
        if (row == null) {
          out.putNull(at);
        } else {
          form.put(out, at, row, ordinal, slot.type());
        }
      };
    } else if (slot.type() instanceof ArrayType list) {
      return listCopier(list.elementType(), out);
    }
    List<Copier> fields = slot.fields().stream().map(field -> copier(field, values)).toList();
    return (row, ordinal, at) -> {
      InternalRow struct =
          row == null || row.isNullAt(ordinal) ? null : row.getStruct(ordinal, fields.size());
      out.nulls[at] = struct == null;
      out.hasNulls |= struct == null;
      for (int field = 0; field < fields.size(); field++) {
        fields.get(field).copy(struct, field, at);
      }
    };
  }

  private static Copier listCopier(DataType type, Values out) {
    Form form = Form.of(type);
    Values elements = out.elements();
    return (row, ordinal, at) -> {
      ArrayData list = row == null || row.isNullAt(ordinal) ? null : row.getArray(ordinal);
      out.nulls[at] = list == null;
      out.hasNulls |= list == null;
      out.starts[at] = elements.size;
      out.lengths[at] = list == null ? 0 : list.numElements();
      elements.reserve(elements.size + out.lengths[at]);
      for (int i = 0; list != null && i < list.numElements(); i++) {
        form.put(elements, elements.size++, list, i, type);
      }
    };
  }
}
