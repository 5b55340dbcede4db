package io.skim.spark.internal.bridge;

import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.SchemaRelationProvider;
import org.apache.spark.sql.sources.StreamSinkProvider;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Map;

/**
 * A read-only format as Spark's first source API sees it. The session catalog reads tables through
 * that API, and every write that DataSourceV2 does not take ends up here, to be refused.
 *
 * <p>It is a {@link FileFormat} only because Spark fails on {@code skim.`path`} otherwise, before
 * any rule of skim's runs. Spark tries the other interfaces first, so it never uses it as one.
 * Methods that take a {@code Seq} come in pairs: Scala 2.12's signature, then Scala 2.13's.
 */
@SuppressWarnings("MissingOverride")
public abstract class V1Provider
    implements RelationProvider,
        SchemaRelationProvider,
        CreatableRelationProvider,
        StreamSourceProvider,
        StreamSinkProvider,
        FileFormat {
  /** The relation for some read options, with a schema or with null to infer it. */
  protected abstract BaseRelation relation(
      SparkSession session, Map<String, String> options, @Nullable StructType schema);

  /** The error for any attempt to write. */
  protected abstract RuntimeException noWrites();

  @Override
  public BaseRelation createRelation(SQLContext context, Map<String, String> options) {
    if (!options.contains("path")) {
      // For skim.`path` Spark keeps the path to itself. Only this exception makes it leave the name
      // unresolved, for skim's rule to take.
      throw Scala.raise(
          new ClassNotFoundException("Cannot use skim without a path or a LOCATION."));
    }
    return relation(context.sparkSession(), options, null);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, Map<String, String> options, StructType schema) {
    return relation(context.sparkSession(), options, schema);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, SaveMode mode, Map<String, String> options, Dataset<Row> data) {
    throw noWrites();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    throw noWrites();
  }

  /** Without this, Spark's own file sink would start a log among the data. */
  public Sink createSink(
      SQLContext context,
      Map<String, String> options,
      scala.collection.Seq<String> partitions,
      OutputMode mode) {
    throw noWrites();
  }

  public Sink createSink(
      SQLContext context,
      Map<String, String> options,
      scala.collection.immutable.Seq<String> partitions,
      OutputMode mode) {
    throw noWrites();
  }

  public Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, scala.collection.Seq<FileStatus> files) {
    throw noStreams();
  }

  public Option<StructType> inferSchema(
      SparkSession session,
      Map<String, String> options,
      scala.collection.immutable.Seq<FileStatus> files) {
    throw noStreams();
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context, Option<StructType> schema, String provider, Map<String, String> options) {
    throw noStreams();
  }

  @Override
  public Source createSource(
      SQLContext context,
      String checkpoint,
      Option<StructType> schema,
      String provider,
      Map<String, String> options) {
    throw noStreams();
  }

  private static UnsupportedOperationException noStreams() {
    return new UnsupportedOperationException(
        "Cannot stream with skim: it reads in batches. Stream with format(\"parquet\").");
  }
}
