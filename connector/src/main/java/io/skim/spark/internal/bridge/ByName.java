package io.skim.spark.internal.bridge;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.collection.immutable.Map;

/** Calls what cannot be named in source: parts of Spark that differ by release, and plug-ins. */
public final class ByName {
  private static final String STREAMING = "org.apache.spark.sql.execution.streaming.";

  private ByName() {}

  /** A new instance of a class in one of the user's jars. */
  public static <T> T instance(String name, Class<T> type) throws ReflectiveOperationException {
    ClassLoader loader = Utils.getContextOrSparkClassLoader();
    return Class.forName(name, true, loader).asSubclass(type).getConstructor().newInstance();
  }

  /** Spark's reader of the streaming file sink's log. */
  public static PartitioningAwareFileIndex sinkLog(
      SparkSession session, Path root, Map<String, String> options, Option<StructType> schema) {
    try {
      return (PartitioningAwareFileIndex) sinkLog().newInstance(session, root, options, schema);
    } catch (ReflectiveOperationException e) {
      throw Scala.raise(e instanceof InvocationTargetException own ? own.getTargetException() : e);
    }
  }

  /** Spark 4.1 moved the class to another package. */
  static Constructor<?> sinkLog() throws ReflectiveOperationException {
    Class<?> type;
    try {
      type = Class.forName(STREAMING + "runtime.MetadataLogFileIndex");
    } catch (ClassNotFoundException beforeItMoved) {
      type = Class.forName(STREAMING + "MetadataLogFileIndex");
    }
    return type.getConstructor(SparkSession.class, Path.class, Map.class, Option.class);
  }
}
