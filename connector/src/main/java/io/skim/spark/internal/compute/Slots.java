package io.skim.spark.internal.compute;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Numbers the {@link Slot}s of a scan. Any other column is left to Spark, whole. */
public final class Slots {
  private final List<@Nullable Slot> columns = new ArrayList<>();
  private final int stored;
  private int count;

  public Slots(ReadSchema schema) {
    this.stored = schema.data().size();
    for (StructField field : schema.data().fields()) {
      columns.add(fits(field) ? slot(field.dataType()) : null);
    }
    for (StructField field : schema.partitions().fields()) {
      columns.add(Form.isPlain(field.dataType()) ? slot(field.dataType()) : null);
    }
  }

  private static boolean fits(StructField field) {
    if (field.metadata().contains(ScanColumns.VARIANT_PATH)) {
      return false;
    } else if (field.dataType() instanceof StructType struct) {
      return struct.nonEmpty() && Arrays.stream(struct.fields()).allMatch(Slots::fits);
    }
    return Form.isPlain(
        field.dataType() instanceof ArrayType list ? list.elementType() : field.dataType());
  }

  private Slot slot(DataType type) {
    List<Slot> fields = new ArrayList<>();
    if (type instanceof StructType struct) {
      Arrays.stream(struct.fields()).forEach(field -> fields.add(slot(field.dataType())));
    }
    return new Slot(count++, columns.size(), type, List.copyOf(fields));
  }

  public int count() {
    return count;
  }

  /** The slot of a top-level column, if it has one. */
  public @Nullable Slot column(int ordinal) {
    return ordinal < columns.size() ? columns.get(ordinal) : null;
  }

  /** The slot that a bound expression is, or null if it is anything else. */
  public @Nullable Slot of(Expression bound) {
    if (bound instanceof GetStructField field) {
      Slot struct = of(field.child());
      return struct == null ? null : struct.fields().get(field.ordinal());
    }
    return bound instanceof BoundReference column ? column(column.ordinal()) : null;
  }

  /** Whether a slot is read from files, and so is no partition column. */
  public boolean isStored(Slot slot) {
    return slot.column() < stored;
  }

  /** The distinct slots that an expression reads, or null unless each of its inputs is plain. */
  public @Nullable List<Slot> inputs(Expression bound) {
    Set<Slot> inputs = new LinkedHashSet<>();
    for (Expression node :
        Trees.topmost(bound, each -> each instanceof BoundReference || of(each) != null)) {
      Slot slot = of(node);
      if (slot == null || !slot.isPlain()) {
        return null;
      }
      inputs.add(slot);
    }
    return List.copyOf(inputs);
  }

  /** How many stored slots an expression reads, or -1 unless each of its inputs is plain. */
  public long storedInputs(Expression bound) {
    List<Slot> inputs = inputs(bound);
    return inputs == null ? -1 : inputs.stream().filter(this::isStored).count();
  }
}
