package io.skim.spark.internal.write;

import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/** Spark's Parquet writer, with timestamps that have bounds. The rules know a write by it. */
public class SkimFileFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1;
  private static final String TIMESTAMP_TYPE = "spark.sql.parquet.outputTimestampType";

  @Override
  public String shortName() {
    return "skim";
  }

  @Override
  public String toString() {
    return shortName();
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    OutputWriterFactory writers = super.prepareWrite(session, job, options, schema);
    if (!options.contains(TIMESTAMP_TYPE) && !choseTimestamps(session.sessionState().conf())) {
      job.getConfiguration().set(TIMESTAMP_TYPE, "TIMESTAMP_MICROS");
    }
    return writers;
  }

  /** A job that sets the calendar of INT96 alone would get another, or fail, with another type. */
  private static boolean choseTimestamps(SQLConf conf) {
    return conf.contains(TIMESTAMP_TYPE)
        || !conf.getConfString("spark.sql.parquet.int96RebaseModeInWrite")
            .equalsIgnoreCase(conf.getConfString("spark.sql.parquet.datetimeRebaseModeInWrite"));
  }
}
