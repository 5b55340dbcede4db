package io.skim.spark.internal.read;

import io.skim.internal.pages.decode.Conversion;
import io.skim.internal.pages.decode.Leaf;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Slots;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetColumn;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Where a scan's columns are in the files of one dialect, and which of them skim's decoder reads.
 * Spark's own classes match the columns, by name or by field id.
 */
final class StoredColumns {
  final FileDialect dialect;

  /** A field for each of the scan's stored columns, whether the files have it or not. */
  final MessageType requested;

  /** Whether skim's decoder may be used. */
  final boolean decodes;

  private final BitSet own = new BitSet();
  private final @Nullable Leaf[] leaves;

  /** For each struct's slot, the definition level below which it is NULL. */
  private final int[] nullBelow;

  private final boolean chainsPages;

  StoredColumns(
      FileDialect dialect, StructType data, Slots slots, Configuration conf, boolean decodes) {
    this.dialect = dialect;
    this.decodes = decodes;
    this.requested = ParquetReadSupport.getRequestedSchema(dialect.schema(), data, conf, true);
    this.leaves = new Leaf[slots.count()];
    this.nullBelow = new int[slots.count()];
    this.chainsPages =
        CorruptDeltaByteArrays.requiresSequentialReads(
            dialect.createdBy(), Encoding.DELTA_BYTE_ARRAY);
    List<ParquetColumn> found =
        Scala.list(
            new ParquetToSparkSchemaConverter(conf)
                .convertParquetColumn(requested, Option.apply(data))
                .children());
    for (int column = 0; decodes && column < data.size(); column++) {
      Slot slot = slots.column(column);
      own.set(column, slot != null && find(slot, found.get(column), false));
    }
  }

  /** Notes the leaves of a slot, and tells whether skim's decoder can read them all. */
  private boolean find(Slot slot, ParquetColumn column, boolean keepsLevels) {
    List<ParquetColumn> children = Scala.list(column.children());
    if (slot.type() instanceof StructType) {
      boolean all =
          column.sparkType() instanceof StructType && children.size() == slot.fields().size();
      for (int field = 0; all && field < children.size(); field++) {
        // The first leaf tells which structs are NULL.
        all = find(slot.fields().get(field), children.get(field), field == 0);
      }
      nullBelow[slot.number()] = all ? dialect.schema().getMaxDefinitionLevel(path(column)) : 0;
      return all;
    }
    boolean isList = slot.type() instanceof ArrayType;
    if (isList && !(column.sparkType() instanceof ArrayType && children.size() == 1)) {
      return false;
    }
    String[] path = path(isList ? children.get(0) : column);
    MessageType file = dialect.schema();
    if (!file.containsPath(path) || file.getMaxRepetitionLevel(path) != (isList ? 1 : 0)) {
      return false;
    }
    ColumnDescriptor stored = file.getColumnDescription(path);
    DataType type = isList ? ((ArrayType) slot.type()).elementType() : slot.type();
    Conversion conversion = Conversions.of(stored.getPrimitiveType(), type, dialect);
    if (conversion != null) {
      leaves[slot.number()] =
          new Leaf(
              stored, conversion, isList ? levelOfEmptyList(path) : 0, keepsLevels, chainsPages);
    }
    return conversion != null;
  }

  private int levelOfEmptyList(String[] path) {
    int depth = 1;
    while (dialect.schema().getMaxRepetitionLevel(Arrays.copyOf(path, depth)) == 0) {
      depth++;
    }
    return dialect.schema().getMaxDefinitionLevel(Arrays.copyOf(path, depth)) - 1;
  }

  private static String[] path(ParquetColumn column) {
    return Scala.<String>list(column.path()).toArray(String[]::new);
  }

  /** Whether skim's decoder reads a top-level column. */
  boolean isOwn(int column) {
    return own.get(column);
  }

  /** Those of some columns that are left to Spark's decoder. */
  BitSet forSpark(BitSet columns) {
    BitSet others = (BitSet) columns.clone();
    others.andNot(own);
    return others;
  }

  /** Whether the files lack a top-level column, so that it has one value throughout. */
  boolean lacks(int column) {
    return !dialect.schema().containsField(requested.getFieldName(column));
  }

  /** The stored column of a slot that is no struct, in a column that {@link #isOwn}. */
  Leaf leaf(Slot slot) {
    return Objects.requireNonNull(leaves[slot.number()]);
  }

  int nullBelow(Slot struct) {
    return nullBelow[struct.number()];
  }

  /** The fields of some top-level columns. */
  MessageType requested(BitSet columns) {
    return columns.cardinality() == requested.getFieldCount()
        ? requested
        : new MessageType(
            requested.getName(), columns.stream().mapToObj(requested::getType).toList());
  }
}
