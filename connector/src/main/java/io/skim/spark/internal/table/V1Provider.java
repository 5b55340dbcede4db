package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.write.SkimFileFormat;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.BaseRelation;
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
 * The format as Spark's first source API sees it. The session catalog reads tables through that
 * API, and all writes and streams go through it.
 *
 * <p>Spark tries the other interfaces before that of a file format, so it uses this as one only to
 * write. Methods that take a {@code Seq} come in pairs: Scala 2.12's signature, then Scala 2.13's.
 */
@SuppressWarnings("MissingOverride")
public abstract class V1Provider extends SkimFileFormat
    implements RelationProvider, SchemaRelationProvider, StreamSourceProvider, StreamSinkProvider {
  private static final long serialVersionUID = 1;

  /** The relation for some read options, with a schema or with null to infer it. */
  protected abstract BaseRelation relation(
      SparkSession session, Map<String, String> options, @Nullable StructType schema);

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

  public Sink createSink(
      SQLContext context,
      Map<String, String> options,
      scala.collection.Seq<String> partitions,
      OutputMode mode) {
    return SkimSink.open(context.sparkSession(), options, Scala.list(partitions), mode);
  }

  public Sink createSink(
      SQLContext context,
      Map<String, String> options,
      scala.collection.immutable.Seq<String> partitions,
      OutputMode mode) {
    return SkimSink.open(context.sparkSession(), options, Scala.list(partitions), mode);
  }

  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context, Option<StructType> schema, String provider, Map<String, String> options) {
    var source = parquet(context, schema, options).sourceInfo();
    return new Tuple2<>(source.name(), source.schema());
  }

  @Override
  public Source createSource(
      SQLContext context,
      String checkpoint,
      Option<StructType> schema,
      String provider,
      Map<String, String> options) {
    return parquet(context, schema, options).createSource(checkpoint);
  }

  /** A stream's source is Spark's own, so either name carries on from the other's checkpoint. */
  private static DataSource parquet(
      SQLContext context, Option<StructType> schema, Map<String, String> options) {
    return CaseClasses.construct(
        DataSource.class,
        context.sparkSession(),
        "parquet",
        Scala.nil(),
        schema,
        Scala.nil(),
        Option.empty(),
        options,
        Option.empty());
  }
}
