package io.skim.spark.internal.table.reports;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table that the driver works out column by column, when its rows are asked for. */
record Report(int size, List<Column> columns) {
  /** A column, which gives each row's value in Spark's internal form. */
  record Column(String name, DataType type, IntFunction<@Nullable Object> values) {}

  StructType schema() {
    StructType schema = new StructType();
    for (Column column : columns) {
      schema = schema.add(column.name(), column.type());
    }
    return schema;
  }

  Report only(Set<String> names) {
    return new Report(
        size, columns.stream().filter(column -> names.contains(column.name())).toList());
  }

  InternalRow[] rows() {
    InternalRow[] rows = new InternalRow[size];
    Arrays.setAll(
        rows,
        row ->
            new GenericInternalRow(
                columns.stream().map(column -> column.values().apply(row)).toArray()));
    return rows;
  }

  /** A value that is worked out when it is first needed, and only once. */
  static <T> Supplier<T> lazily(Supplier<T> supplier) {
    Map<Boolean, T> value = new ConcurrentHashMap<>();
    return () -> value.computeIfAbsent(true, absent -> supplier.get());
  }
}
