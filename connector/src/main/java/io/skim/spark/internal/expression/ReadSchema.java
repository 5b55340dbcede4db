package io.skim.spark.internal.expression;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The columns that a scan gives, in order: those read from files, every partition column, and then
 * {@code _metadata} if it is asked for. A scan's expressions are bound to positions in this order.
 */
public record ReadSchema(StructType data, StructType partitions, @Nullable StructField metadata)
    implements Serializable {

  /** All the columns of a table. */
  public static ReadSchema of(HadoopFsRelation table) {
    return of(table, List.of(table.schema().fields()));
  }

  /** Sorts the columns that a query needs of a table by where they come from. */
  public static ReadSchema of(HadoopFsRelation table, List<StructField> needed) {
    List<StructField> data = new ArrayList<>();
    StructField metadata = null;
    for (StructField field : needed) {
      if (table.partitionSchema().getFieldIndex(field.name()).isDefined()) {
        continue;
      }
      Option<Object> index = table.dataSchema().getFieldIndex(field.name());
      if (index.isEmpty()) {
        metadata = field;
      } else {
        // The table's own field has the id and the default value.
        StructField declared = table.dataSchema().fields()[(Integer) index.get()];
        data.add(new StructField(field.name(), field.dataType(), true, declared.metadata()));
      }
    }
    return new ReadSchema(struct(data), table.partitionSchema(), metadata);
  }

  public static StructType struct(List<StructField> fields) {
    return new StructType(fields.toArray(StructField[]::new));
  }

  public StructType all() {
    List<StructField> fields = new ArrayList<>(Arrays.asList(data.fields()));
    fields.addAll(Arrays.asList(partitions.fields()));
    if (metadata != null) {
      fields.add(metadata);
    }
    return struct(fields);
  }

  /** The fields of {@code _metadata} that are asked for. */
  public StructType metadataFields() {
    return metadata == null ? new StructType() : (StructType) metadata.dataType();
  }

  /** The bound expression for a column or a nested field, or null if there is none. */
  public @Nullable Expression reference(List<String> path) {
    Expression result = column(path.get(0));
    for (String name : path.subList(1, path.size())) {
      if (result == null
          || !(result.dataType() instanceof StructType struct)
          || struct.getFieldIndex(name).isEmpty()) {
        return null;
      }
      result = new GetStructField(result, struct.fieldIndex(name), Option.apply(name));
    }
    return result;
  }

  private @Nullable Expression column(String name) {
    int ordinal =
        data.getFieldIndex(name).isDefined()
            ? data.fieldIndex(name)
            : data.size()
                + (partitions.getFieldIndex(name).isDefined()
                    ? partitions.fieldIndex(name)
                    : partitions.size());
    StructField field = field(ordinal);
    return field != null && field.name().equals(name)
        ? new BoundReference(ordinal, field.dataType(), true)
        : null;
  }

  /** The column at a position, or null if there is none. */
  public @Nullable StructField field(int ordinal) {
    int partition = ordinal - data.size();
    return partition < 0
        ? data.fields()[ordinal]
        : partition < partitions.size() ? partitions.fields()[partition] : metadata;
  }

  /** The names that lead to a bound column or nested field, or null for any other expression. */
  public @Nullable List<String> path(Expression bound) {
    if (bound instanceof BoundReference column) {
      return List.of(Objects.requireNonNull(field(column.ordinal())).name());
    }
    if (!(bound instanceof GetStructField field)) {
      return null;
    }
    List<String> parent = path(field.child());
    return parent == null
        ? null
        : Stream.concat(
                parent.stream(), Stream.of(field.childSchema().fields()[field.ordinal()].name()))
            .toList();
  }
}
