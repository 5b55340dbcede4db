package io.skim.spark.internal.table.reports;

import io.skim.spark.internal.plan.explain.Advice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A table that the driver works out column by column, when its rows are asked for. */
record Report(IntSupplier size, List<Column> columns) {
  /**
   * A column, which gives each row's value in Spark's internal form.
   *
   * @param order if given, the order that the rows come in when this column is asked for
   */
  record Column(
      String name,
      DataType type,
      IntFunction<@Nullable Object> values,
      @Nullable Comparator<Integer> order) {
    Column(String name, DataType type, IntFunction<@Nullable Object> values) {
      this(name, type, values, null);
    }

    /** The SQL of each row's advice. */
    static Column ofStatements(IntFunction<@Nullable Advice> advice) {
      return new Column(
          "statements",
          DataTypes.createArrayType(DataTypes.StringType),
          row -> {
            Advice own = advice.apply(row);
            List<String> statements = own == null ? List.of() : own.statements();
            return new GenericArrayData(statements.stream().map(UTF8String::fromString).toArray());
          });
    }

    Column inOrder(Comparator<Integer> rows) {
      return new Column(name, type, values, rows);
    }
  }

  Report(int size, List<Column> columns) {
    this(() -> size, columns);
  }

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
    List<Integer> rows = new ArrayList<>(IntStream.range(0, size.getAsInt()).boxed().toList());
    columns.stream().map(Column::order).filter(Objects::nonNull).findFirst().ifPresent(rows::sort);
    return rows.stream()
        .map(
            row ->
                new GenericInternalRow(
                    columns.stream().map(column -> column.values().apply(row)).toArray()))
        .toArray(InternalRow[]::new);
  }

  /** A value that is worked out when it is first needed, and only once. */
  static <T> Supplier<T> lazily(Supplier<T> supplier) {
    Map<Boolean, T> value = new ConcurrentHashMap<>();
    return () -> value.computeIfAbsent(true, absent -> supplier.get());
  }
}
