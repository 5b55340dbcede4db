package io.skim.benchmarks.harness;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** What two readers' answers to a query must have in common. */
public enum Agreement {
  /** The same rows, as often each, in any order. */
  SAME_ROWS,
  SAME_ROWS_IN_ORDER,
  /** For a LIMIT with no ORDER BY, which may return any of the rows. */
  SAME_ROW_COUNT,
  /** For a function that only Spark has. DuckDB uses another, and need only give as many rows. */
  SAME_ROWS_WITHIN_SPARK;

  // A sum of floating-point numbers depends on how the rows were split among tasks.
  private static final double TOLERANCE = 1e-9;

  /** Throws unless the answers agree. */
  public void require(
      String query, Reader first, List<Row> expected, Reader second, List<Row> actual) {
    Optional<String> difference =
        second == Reader.DUCKDB
            ? differenceOfDuckDb(expected, actual)
            : difference(expected, actual);
    if (difference.isPresent()) {
      throw new BenchmarkException(
          "%s and %s disagree on %s: %s"
              .formatted(first.label(), second.label(), query, difference.get()));
    }
  }

  /** The first difference, in words. */
  public Optional<String> difference(List<Row> expected, List<Row> actual) {
    if (expected.size() != actual.size()) {
      return Optional.of(expected.size() + " rows against " + actual.size());
    }
    if (this == SAME_ROW_COUNT) {
      return Optional.empty();
    }
    List<FlatRow> left = flatten(expected);
    List<FlatRow> right = flatten(actual);
    for (int i = 0; i < left.size(); i++) {
      if (!left.get(i).matches(right.get(i))) {
        return Optional.of(left.get(i).row + " against " + right.get(i).row);
      }
    }
    return Optional.empty();
  }

  private Optional<String> differenceOfDuckDb(List<Row> expected, List<Row> actual) {
    return this == SAME_ROWS_WITHIN_SPARK
        ? SAME_ROW_COUNT.difference(expected, actual)
        : difference(expected, DuckDbRows.roundedLike(expected, actual));
  }

  private List<FlatRow> flatten(List<Row> rows) {
    List<FlatRow> flat = rows.stream().map(FlatRow::new).toList();
    return this == SAME_ROWS_IN_ORDER ? flat : flat.stream().sorted(FlatRow.ORDER).toList();
  }

  /** A row as the text of what must be equal, and the floating-point numbers that must be near. */
  private static final class FlatRow {
    static final Comparator<FlatRow> ORDER =
        Comparator.<FlatRow, String>comparing(flat -> flat.exact)
            .thenComparing(FlatRow::compareFloats);

    private final Row row;
    private final String exact;
    private final List<Double> floats = new ArrayList<>();

    FlatRow(Row row) {
      this.row = row;
      StringBuilder text = new StringBuilder();
      append(row, text);
      this.exact = text.toString();
    }

    private void append(@Nullable Object value, StringBuilder text) {
      text.append('(');
      if (value instanceof Double || value instanceof Float) {
        floats.add(((Number) value).doubleValue());
        text.append('~');
      } else if (value instanceof Row struct) {
        for (int i = 0; i < struct.length(); i++) {
          append(struct.get(i), text);
        }
      } else if (value instanceof scala.collection.Iterable<?> elements) {
        for (var each = elements.iterator(); each.hasNext(); ) {
          append(each.next(), text);
        }
      } else if (value instanceof scala.Tuple2<?, ?> entry) {
        append(entry._1(), text);
        append(entry._2(), text);
      } else if (value == null) {
        text.append("null");
      } else {
        String atom = value instanceof byte[] raw ? HexFormat.of().formatHex(raw) : "" + value;
        text.append(atom.length()).append(':').append(atom);
      }
      text.append(')');
    }

    boolean matches(FlatRow other) {
      return exact.equals(other.exact)
          && IntStream.range(0, floats.size())
              .allMatch(i -> near(floats.get(i), other.floats.get(i)));
    }

    private static boolean near(double left, double right) {
      return Double.compare(left, right) == 0
          || (Double.isFinite(left - right)
              && Math.abs(left - right) <= TOLERANCE * Math.max(Math.abs(left), Math.abs(right)));
    }

    /** Only for rows of equal text, which hold equally many numbers. */
    private int compareFloats(FlatRow other) {
      for (int i = 0; i < floats.size(); i++) {
        int order = Double.compare(floats.get(i), other.floats.get(i));
        if (order != 0) {
          return order;
        }
      }
      return 0;
    }
  }
}
