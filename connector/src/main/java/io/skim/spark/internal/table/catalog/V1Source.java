package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.SparkLine;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableDefinition;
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

/**
 * The format as Spark's first source API sees it. The session catalog reads tables through that
 * API, and every write that DataSourceV2 does not take ends up here, to be refused.
 *
 * <p>It is a {@link FileFormat} only because Spark fails on {@code skim.`path`} otherwise. Spark
 * tries each of the other interfaces first, so it never uses it as one.
 */
public abstract class V1Source
    implements RelationProvider,
        SchemaRelationProvider,
        CreatableRelationProvider,
        StreamSourceProvider,
        StreamSinkProvider,
        FileFormat {
  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> options) {
    if (!options.contains("path")) {
      // For skim.`path` Spark keeps the path to itself. Only this exception makes it leave the name
      // unresolved, for skim's rule to take.
      throw Scala.raise(
          new ClassNotFoundException("Cannot use skim without a path or a LOCATION."));
    }
    return relation(context, options, null);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    return relation(context, options, schema);
  }

  private static BaseRelation relation(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      @Nullable StructType schema) {
    SparkLine.check();
    TableDefinition definition = TableDefinition.of(TableDefinition.asGiven(options), schema);
    return new SkimRelation(new SkimTable(context.sparkSession(), definition));
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> data) {
    throw SkimTable.onlyReads();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    throw SkimTable.onlyReads();
  }

  /** What Spark calls on Scala 2.12. Its own file sink would start a log among the data. */
  @SuppressWarnings("MissingOverride")
  public Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.Seq<String> partitions,
      OutputMode mode) {
    throw SkimTable.onlyReads();
  }

  /** What Spark calls on Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public Sink createSink(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.immutable.Seq<String> partitions,
      OutputMode mode) {
    throw SkimTable.onlyReads();
  }

  /** What Spark calls on Scala 2.12, and only for a stream. */
  @SuppressWarnings("MissingOverride")
  public Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.Seq<FileStatus> files) {
    throw noStreams();
  }

  /** What Spark calls on Scala 2.13, and only for a stream. */
  @SuppressWarnings("MissingOverride")
  public Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.immutable.Seq<FileStatus> files) {
    throw noStreams();
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> options) {
    throw noStreams();
  }

  @Override
  public Source createSource(
      SQLContext context,
      String checkpoint,
      Option<StructType> schema,
      String provider,
      scala.collection.immutable.Map<String, String> options) {
    throw noStreams();
  }

  private static UnsupportedOperationException noStreams() {
    return new UnsupportedOperationException(
        "Cannot stream with skim: it reads in batches. Stream with format(\"parquet\").");
  }
}
