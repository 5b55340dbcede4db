package io.skim.spark.internal.expression;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Numbers the columns that a scan's filters, aggregates and sort order look at. */
public final class ScanColumns {
  /** From {@link #number}: statistics can say nothing of the expression. */
  public static final int NONE = -1;

  /** Marks a field that Spark makes up for a path into a variant. No file has such a column. */
  public static final String VARIANT_PATH = "__VARIANT_METADATA_KEY";

  private final ReadSchema schema;
  private final Matching matching;
  private final List<ScanColumn> columns = new ArrayList<>();
  private final List<Expression> expressions = new ArrayList<>();
  private final Map<Object, Integer> numbers = new HashMap<>();

  private int longestList;

  /**
   * How a query's columns are found in files.
   *
   * @param modernCalendar whether old dates are read as stored in a file that names no calendar
   */
  public record Matching(boolean caseSensitive, boolean byFieldId, boolean modernCalendar) {}

  public ScanColumns(ReadSchema schema, Matching matching) {
    this.schema = schema;
    this.matching = matching;
  }

  public ReadSchema schema() {
    return schema;
  }

  /** The columns so far, by number. */
  public List<ScanColumn> list() {
    return List.copyOf(columns);
  }

  public ScanColumn get(int number) {
    return columns.get(number);
  }

  public Key.Kind kind(int number) {
    return get(number).type().kind();
  }

  /** How many values the longest IN list has that the filters test a column against. */
  public int longestList() {
    return longestList;
  }

  void noteList(int values) {
    longestList = Math.max(longestList, values);
  }

  /** The bound expression that a column stands for. */
  public Expression expression(int number) {
    return expressions.get(number);
  }

  /** The number of the column that a bound expression is, or {@link #NONE}. */
  public int number(Expression expression) {
    ValueType type = Keys.typeOf(expression.dataType());
    ScanColumn column = type == null ? null : column(expression, type);
    return column == null ? NONE : number(column, expression);
  }

  int number(ScanColumn column, Expression expression) {
    Object identity = column instanceof ScanColumn.FileValue ? new Object() : column;
    return numbers.computeIfAbsent(
        identity,
        absent -> {
          columns.add(column);
          expressions.add(expression);
          return columns.size() - 1;
        });
  }

  private @Nullable ScanColumn column(Expression expression, ValueType type) {
    if (Reach.of(expression, schema) != Reach.ROW) {
      return new ScanColumn.FileValue(type);
    }
    if (Reach.isMetadataField(expression, schema)) {
      boolean rowIndex = Reach.metadataField(expression, schema).equals(FileMetadata.ROW_INDEX);
      return rowIndex ? new ScanColumn.RowIndex() : null;
    }
    List<Integer> ordinals = ordinals(expression);
    if (ordinals == null) {
      return null;
    }
    List<ColumnRequest.Step> path = new ArrayList<>();
    StructField field = null;
    boolean hasDefault = false;
    for (int ordinal : ordinals) {
      field = (field == null ? schema.data() : (StructType) field.dataType()).fields()[ordinal];
      if (field.metadata().contains(VARIANT_PATH)) {
        return null;
      }
      // A struct's default gives values to its fields too.
      hasDefault |= field.getExistenceDefaultValue().isDefined();
      boolean hasId = matching.byFieldId() && ParquetUtils.hasFieldId(field);
      path.add(
          new ColumnRequest.Step(
              field.name(), hasId ? ParquetUtils.getFieldId(field) : ColumnRequest.Step.NO_ID));
    }
    return new ScanColumn.Data(
        new ColumnRequest(
            List.copyOf(path),
            type,
            matching.caseSensitive(),
            !hasDefault,
            matching.modernCalendar()),
        ordinals);
  }

  /** The way to a data column or a field nested in its structs, or null for anything else. */
  @Nullable List<Integer> ordinals(Expression expression) {
    List<Integer> ordinals = new ArrayList<>();
    Expression node = expression;
    for (; node instanceof GetStructField field; node = field.child()) {
      if (!(field.child().dataType() instanceof StructType)) {
        return null;
      }
      ordinals.add(0, field.ordinal());
    }
    if (!(node instanceof BoundReference column) || column.ordinal() >= schema.data().size()) {
      return null;
    }
    ordinals.add(0, column.ordinal());
    return List.copyOf(ordinals);
  }
}
