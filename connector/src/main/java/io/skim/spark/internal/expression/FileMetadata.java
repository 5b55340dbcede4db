package io.skim.spark.internal.expression;

import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.storage.OpenFile;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The values of the {@code _metadata} column, as Spark's reader gives them. */
public final class FileMetadata {
  public static final String ROW_INDEX = "row_index";

  private static final Set<String> OF_THE_FILE =
      Set.of("file_path", "file_name", "file_size", "file_modification_time");

  private FileMetadata() {}

  /** Whether the field is known from the listing alone. */
  public static boolean isOfTheFile(String field) {
    return OF_THE_FILE.contains(field);
  }

  /** The fields for a range of a file, with 0 for the row index. */
  public static InternalRow row(StructType fields, FileVersion file, long start, long length) {
    // Through a string, which drops an empty authority as Spark's reader does.
    String uri = new Path(OpenFile.path(file).toString()).toUri().toString();
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      String name = fields.fields()[i].name();
      values[i] =
          switch (name) {
            case "file_path" -> UTF8String.fromString(uri);
            case "file_name" -> UTF8String.fromString(uri.substring(uri.lastIndexOf('/') + 1));
            case "file_size" -> file.length();
            case "file_block_start" -> start;
            case "file_block_length" -> length;
            case "file_modification_time" -> file.modified() * 1_000;
            case ROW_INDEX -> 0L;
            default -> throw new IllegalArgumentException("Cannot read _metadata." + name);
          };
    }
    return new GenericInternalRow(values);
  }
}
