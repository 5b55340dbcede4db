package io.skim.spark.internal.bridge;

import java.io.FileNotFoundException;
import org.apache.spark.SparkException;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.execution.datasources.SchemaColumnConvertNotSupportedException;
import scala.Option;

/** The errors that Spark 3.5 raises for a file that it cannot read. */
public final class ReadErrors {
  private ReadErrors() {}

  /** Spark's error for the cause, with a text of ours in its message. */
  public static Throwable of(String path, Throwable cause, String text) {
    if (cause instanceof FileNotFoundException) {
      return QueryExecutionErrors.readCurrentFileNotFoundError(new FileNotFoundException(text));
    }
    return withText(
        cause instanceof SchemaColumnConvertNotSupportedException e
            ? QueryExecutionErrors.unsupportedSchemaColumnConvertError(
                path, e.getColumn(), e.getLogicalType(), e.getPhysicalType(), e)
            : QueryExecutionErrors.cannotReadFilesError(cause, path),
        text);
  }

  /** The same SparkException, with the text after its message. */
  public static Throwable withText(Throwable error, String text) {
    SparkException spark = (SparkException) error;
    return new SparkException(
        spark.getMessage() + " " + text,
        spark.getCause(),
        Option.apply(spark.getErrorClass()),
        Scala.map(spark.getMessageParameters()),
        spark.getQueryContext());
  }
}
