package io.skim.spark.internal.plan;

import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.StoredType;
import io.skim.internal.footer.StoredType.Meaning;
import io.skim.internal.footer.StoredType.Physical;
import io.skim.internal.footer.Writer;
import io.skim.spark.internal.expression.ScanColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a footer whether a file holds some columns under their very names and types, and in
 * the modern calendar. A reader then has nothing to match, fill in, widen or rebase, which is where
 * readers differ.
 */
final class StoredAsRead {
  private static final int MICROSECOND_DIGITS = 6;

  private static final Map<DataType, Physical> PLAIN =
      Map.of(
          DataTypes.BooleanType, Physical.BOOLEAN,
          DataTypes.IntegerType, Physical.INT32,
          DataTypes.LongType, Physical.INT64,
          DataTypes.FloatType, Physical.FLOAT,
          DataTypes.DoubleType, Physical.DOUBLE,
          DataTypes.StringType, Physical.BYTE_ARRAY,
          DataTypes.BinaryType, Physical.BYTE_ARRAY);

  private record Wanted(List<String> path, DataType type, boolean repeated) {}

  private record Shape(FileSchema schema, Writer writer) {}

  private final List<Wanted> wanted = new ArrayList<>();
  private final boolean modernUnlessStated;
  private final Map<Shape, Optional<String>> obstacles = new HashMap<>();

  StoredAsRead(StructType columns, ScanColumns.Matching matching) {
    this.modernUnlessStated = matching.modernCalendar();
    want(List.of(), columns, false);
  }

  /** Lists and maps are expected in the standard form, with three levels. */
  private void want(List<String> path, DataType type, boolean repeated) {
    if (type instanceof StructType struct && !struct.isEmpty()) {
      for (StructField field : struct.fields()) {
        want(under(path, field.name()), field.dataType(), repeated);
      }
    } else if (type instanceof ArrayType list) {
      want(under(path, "list", "element"), list.elementType(), true);
    } else if (type instanceof MapType map) {
      want(under(path, "key_value", "key"), map.keyType(), true);
      want(under(path, "key_value", "value"), map.valueType(), true);
    } else {
      wanted.add(new Wanted(path, type, repeated));
    }
  }

  private static List<String> under(List<String> path, String... names) {
    return Stream.concat(path.stream(), Stream.of(names)).toList();
  }

  /** What a reader might take otherwise than Spark does, or null if there is nothing. */
  @Nullable String obstacle(Footer footer) {
    return obstacles
        .computeIfAbsent(
            new Shape(footer.schema(), footer.writer()), shape -> Optional.ofNullable(find(shape)))
        .orElse(null);
  }

  private @Nullable String find(Shape shape) {
    if (!shape.writer().isCommon()) {
      return "a file is from a writer that is not known well";
    }
    Map<List<String>, List<FileSchema.Leaf>> leaves =
        shape.schema().leaves().stream().collect(Collectors.groupingBy(leaf -> fold(leaf.path())));
    for (Wanted column : wanted) {
      List<FileSchema.Leaf> alike = leaves.getOrDefault(fold(column.path()), List.of());
      String name = String.join(".", column.path());
      FileSchema.Leaf leaf = alike.size() == 1 ? alike.get(0) : null;
      if (leaf == null
          || !leaf.path().equals(column.path())
          || leaf.repeated() != column.repeated()) {
        return "a file has no column of just the name " + name;
      } else if (!isSameType(leaf.type(), column.type())) {
        return "a file's " + name + " has to be converted";
      } else if (!isModern(leaf.type(), shape.writer())) {
        return "a file's " + name + " may be in the old calendar";
      }
    }
    return null;
  }

  private static List<String> fold(List<String> path) {
    return path.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  /** What is kept of a footer tells neither how wide a small integer is, nor a timestamp's zone. */
  private static boolean isSameType(StoredType stored, DataType type) {
    if (type instanceof DecimalType decimal) {
      return stored.meaning() == Meaning.DECIMAL
          && stored.physical() != Physical.BYTE_ARRAY
          && stored.precision() == decimal.precision()
          && stored.scale() == decimal.scale();
    } else if (type.equals(DataTypes.DateType)) {
      return stored.meaning() == Meaning.DATE;
    } else if (type.equals(DataTypes.TimestampType)) {
      return stored.physical() == Physical.INT96
          || (stored.meaning() == Meaning.TIMESTAMP && stored.scale() == MICROSECOND_DIGITS);
    }
    return stored.meaning() == Meaning.PLAIN && stored.physical() == PLAIN.get(type);
  }

  private boolean isModern(StoredType stored, Writer writer) {
    if (stored.physical() == Physical.INT96) {
      return writer.modernInt96();
    }
    return (stored.meaning() != Meaning.DATE && stored.meaning() != Meaning.TIMESTAMP)
        || writer.calendar() == Writer.Calendar.MODERN
        || (writer.calendar() == Writer.Calendar.UNSTATED && modernUnlessStated);
  }
}
