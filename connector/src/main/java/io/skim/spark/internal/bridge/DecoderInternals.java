package io.skim.spark.internal.bridge;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.spark.sql.execution.datasources.parquet.SpecificParquetRecordReaderBase;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.jspecify.annotations.Nullable;

/**
 * Sets up the private parts of Spark's vectorized Parquet decoder, whose own set-up would open the
 * file again. A Spark that lacks them gets an error, which ignoreCorruptFiles does not swallow.
 */
public final class DecoderInternals {
  private final Field reader;
  private final List<Field> configurations;
  private final Method checkColumns;

  private DecoderInternals() {
    Class<?> base = SpecificParquetRecordReaderBase.class;
    try {
      reader = base.getDeclaredField("reader");
      checkColumns = VectorizedParquetRecordReader.class.getDeclaredMethod("initializeInternal");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "Cannot use the Parquet decoder of this Spark: it has no " + e.getMessage(), e);
    }
    // Only some lines keep the configuration.
    configurations =
        Arrays.stream(base.getDeclaredFields())
            .filter(field -> field.getType() == Configuration.class)
            .toList();
    reader.setAccessible(true);
    checkColumns.setAccessible(true);
    configurations.forEach(field -> field.setAccessible(true));
  }

  /** Finds the parts, and fails if this Spark lacks any. */
  public static DecoderInternals check() {
    return new DecoderInternals();
  }

  /** Makes a decoder whose schemas are set take each next row group from a supplier. */
  public void initialize(
      VectorizedParquetRecordReader decoder,
      Configuration conf,
      Supplier<@Nullable PageReadStore> rowGroups) {
    Class<?> type = reader.getType();
    try {
      reader.set(
          decoder,
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              (proxy, method, arguments) -> rowGroups.get()));
      for (Field field : configurations) {
        field.set(decoder, conf);
      }
      checkColumns.invoke(decoder);
    } catch (InvocationTargetException e) {
      throw Scala.raise(e.getTargetException());
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot use the Parquet decoder of this Spark", e);
    }
  }
}
