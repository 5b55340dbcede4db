package io.skim.benchmarks.harness;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** Gives DuckDB's answers the form of Spark's, so that they can be compared. */
final class DuckDbRows {
  private DuckDbRows() {}

  static List<Row> read(ResultSet result) throws SQLException {
    int columns = result.getMetaData().getColumnCount();
    List<Row> rows = new ArrayList<>();
    while (result.next()) {
      Object[] values = new Object[columns];
      for (int i = 0; i < columns; i++) {
        values[i] = converted(result.getObject(i + 1));
      }
      rows.add(RowFactory.create(values));
    }
    return rows;
  }

  /** Where Spark averages or divides decimals to a decimal, DuckDB gives a double. */
  static List<Row> roundedLike(List<Row> ofSpark, List<Row> ofDuckDb) {
    Map<Integer, Integer> scales = new HashMap<>();
    for (Row row : ofSpark) {
      for (int i = 0; i < row.length(); i++) {
        if (row.get(i) instanceof BigDecimal decimal) {
          scales.put(i, decimal.scale());
        }
      }
    }
    return ofDuckDb.stream().map(row -> rounded(row, scales)).toList();
  }

  private static Row rounded(Row row, Map<Integer, Integer> scales) {
    Object[] values = new Object[row.length()];
    for (int i = 0; i < values.length; i++) {
      Integer scale = scales.get(i);
      values[i] =
          scale != null && row.get(i) instanceof Double number && Double.isFinite(number)
              ? BigDecimal.valueOf(number).setScale(scale, RoundingMode.HALF_UP)
              : row.get(i);
    }
    return RowFactory.create(values);
  }

  private static @Nullable Object converted(@Nullable Object value) throws SQLException {
    if (value instanceof Struct struct) {
      return RowFactory.create(allConverted(struct.getAttributes()));
    }
    if (value instanceof java.sql.Array array) {
      return scala.Predef.genericWrapArray(allConverted((Object[]) array.getArray()));
    }
    if (value instanceof Timestamp time) {
      // DuckDB gives an INT96 as the time on a clock in UTC, and Spark as an instant.
      return Timestamp.from(time.toLocalDateTime().toInstant(ZoneOffset.UTC));
    }
    return value;
  }

  private static Object[] allConverted(Object[] values) throws SQLException {
    Object[] all = new Object[values.length];
    for (int i = 0; i < all.length; i++) {
      all[i] = converted(values[i]);
    }
    return all;
  }
}
