package io.skim.spark.internal.read;

import io.skim.internal.pages.RowGroup;
import io.skim.internal.pages.decode.ColumnReader;
import io.skim.internal.pages.decode.Page;
import io.skim.internal.pages.decode.PageBuffer;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.Window;
import io.skim.spark.internal.expression.ReadSchema;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The columns of the row group that a task is reading, at the window that it has got to. Each is
 * decoded when it is first asked for, for the rows that are wanted by then. The arrays serve all of
 * the task's row groups.
 */
final class GroupColumns implements Window {
  /** The values of some slots in one window, which are kept while later windows are decoded. */
  record Held(Rows rows, Map<Integer, Values> values) {
    long heapBytes() {
      return values.values().stream().mapToLong(Values::heapBytes).sum();
    }
  }

  /** Columns from Spark's decoder, and whether it moves on before all have been asked for. */
  private record FromSpark(SparkColumns columns, boolean together) {}

  private final Slots slots;
  private final ReadSchema schema;
  private final Decoders decoders;
  private final int batchRows;
  private final Tally tally;
  private final @Nullable Values[] values;
  private final @Nullable PageBuffer[] buffers;
  private final @Nullable ColumnReader[] readers;
  private final @Nullable FromSpark[] fromSpark;
  private final BitSet loaded = new BitSet();

  /** Values that hold for a whole file or row group, by slot. */
  private final Map<Integer, Values> constants = new HashMap<>();

  private InternalRow partitionValues = InternalRow.empty();
  private @Nullable StoredColumns stored;
  private Rows rows = new Rows(0);

  GroupColumns(Slots slots, ReadSchema schema, Decoders decoders, int batchRows, Tally tally) {
    this.slots = slots;
    this.schema = schema;
    this.decoders = decoders;
    this.batchRows = batchRows;
    this.tally = tally;
    this.values = new Values[slots.count()];
    this.buffers = new PageBuffer[slots.count()];
    this.readers = new ColumnReader[slots.count()];
    this.fromSpark = new FromSpark[schema.data().size()];
  }

  /** Lets go of the last row group's pages, and starts on another. */
  void start(@Nullable StoredColumns columns, InternalRow partition) {
    stored = columns;
    partitionValues = partition;
    constants.clear();
    Arrays.fill(readers, null);
    Arrays.fill(fromSpark, null);
  }

  /** The dictionary of a slot, or null unless all its values will be ids into it. */
  @Nullable Values dictionary(Slot slot, RowGroup group) {
    if (!stored().isOwn(slot.column())) {
      return null;
    }
    Page page = group.dictionaryPage(stored().leaf(slot).column());
    return page == null ? null : reader(slot).dictionary(page);
  }

  /**
   * Takes the pages of some top-level columns.
   *
   * @param tested whether they are for a filter, which asks for whole windows
   */
  void attach(BitSet columns, RowGroup.Pages pages, boolean tested) throws IOException {
    BitSet others = stored().forSpark(columns);
    slotsOf(columns)
        .filter(slot -> !others.get(slot.column()) && slot.fields().isEmpty())
        .forEach(slot -> reader(slot).start(pages.of(stored().leaf(slot).column())));
    if (!others.isEmpty()) {
      StructField[] fields = schema.data().fields();
      StructType struct = ReadSchema.struct(others.stream().mapToObj(at -> fields[at]).toList());
      BatchDecoder decoder = decoders.get(stored().dialect, struct);
      FromSpark source =
          new FromSpark(
              new SparkColumns(decoder, others.stream().toArray(), pages, batchRows), tested);
      others.stream().forEach(column -> fromSpark[column] = source);
    }
  }

  /** What gives a column that is not tested, if that is Spark's decoder. */
  @Nullable SparkColumns untestedFromSpark(int column) {
    FromSpark source = fromSpark[column];
    return source == null || source.together() ? null : source.columns();
  }

  private Stream<Slot> slotsOf(BitSet columns) {
    return columns.stream().mapToObj(slots::column).filter(Objects::nonNull).flatMap(Slot::all);
  }

  /** The numbers of the slots in some top-level columns. */
  BitSet slotNumbers(BitSet columns) {
    BitSet numbers = new BitSet();
    slotsOf(columns).forEach(slot -> numbers.set(slot.number()));
    return numbers;
  }

  /** Goes on to a window. Its rows may yet be narrowed in place. */
  void moveTo(Rows window) {
    rows = window;
    loaded.clear();
  }

  /** Goes on to a part of the window, for which some slots are still to be decoded. */
  void moveWithin(Rows part, BitSet undecoded) {
    rows = part;
    loaded.andNot(undecoded);
  }

  /** Decodes all of some top-level columns for the window. */
  void load(BitSet columns) {
    slotsOf(columns).forEach(this::values);
  }

  /** Takes away the window's values of some top-level columns. */
  Held hold(BitSet columns) {
    load(columns);
    Map<Integer, Values> taken = new HashMap<>();
    slotNumbers(columns).stream()
        .filter(loaded::get)
        .forEach(
            number -> {
              taken.put(number, Objects.requireNonNull(values[number]));
              values[number] = null;
            });
    loaded.clear();
    return new Held(new Rows(batchRows).select(rows), taken);
  }

  /** A slot's values in a window that is held. */
  Values valuesIn(Held window, Slot slot) {
    return Objects.requireNonNull(
        window.values().getOrDefault(slot.number(), constants.get(slot.number())));
  }

  /** Goes back to a window that was held. */
  void moveTo(Held window) {
    moveTo(window.rows());
    window
        .values()
        .forEach(
            (number, own) -> {
              values[number] = own;
              loaded.set(number);
            });
  }

  @Override
  public Values values(Slot slot) {
    if (loaded.get(slot.number())) {
      return room(slot);
    } else if (!slots.isStored(slot)) {
      int field = slot.column() - schema.data().size();
      return constants.computeIfAbsent(
          slot.number(), absent -> Form.constant(partitionValues, field, slot.type(), batchRows));
    }
    FromSpark source = fromSpark[slot.column()];
    if (source != null && slot.equals(slots.column(slot.column())) && isConstant(slot)) {
      return constants.computeIfAbsent(
          slot.number(), absent -> source.columns().constant(slot, batchRows));
    } else if (source != null) {
      copy(source, slot.column());
    } else if (slot.fields().isEmpty()) {
      reader(slot).read(rows, room(slot));
      tally.valuesDecoded += rows.count;
    } else {
      findNullStructs(slot);
    }
    loaded.set(slot.number());
    return room(slot);
  }

  private boolean isConstant(Slot column) {
    return column.isPlain() && stored().lacks(column.column());
  }

  private void copy(FromSpark source, int column) {
    List<Slot> copied =
        (source.together() ? Arrays.stream(source.columns().columns()) : IntStream.of(column))
            .mapToObj(each -> Objects.requireNonNull(slots.column(each)))
            .filter(slot -> !isConstant(slot))
            .toList();
    source.columns().copy(copied, rows, this::room);
    copied.stream().flatMap(Slot::all).forEach(slot -> loaded.set(slot.number()));
  }

  private void findNullStructs(Slot struct) {
    Slot first = struct;
    while (!first.fields().isEmpty()) {
      first = first.fields().get(0);
    }
    Values leaf = values(first);
    Values out = room(struct).clear(false).reserveNulls(rows.span());
    int nullBelow = stored().nullBelow(struct);
    for (int i = 0; i < rows.count; i++) {
      int at = rows.positions[i];
      out.nulls[at] = leaf.levels[at] < nullBelow;
      out.hasNulls |= out.nulls[at];
    }
  }

  private Values room(Slot slot) {
    Values own = values[slot.number()];
    if (own == null) {
      own = new Values();
      values[slot.number()] = own;
    }
    return own;
  }

  private ColumnReader reader(Slot slot) {
    ColumnReader reader = readers[slot.number()];
    if (reader == null) {
      PageBuffer buffer = Objects.requireNonNullElseGet(buffers[slot.number()], PageBuffer::new);
      reader = ColumnReader.of(stored().leaf(slot), buffer);
      buffers[slot.number()] = buffer;
      readers[slot.number()] = reader;
    }
    return reader;
  }

  private StoredColumns stored() {
    return Objects.requireNonNull(stored);
  }
}
