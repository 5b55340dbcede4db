package io.skim.suites;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetV1SchemaPruningSuite;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's suite, with the pruned schemas that it expects asked of skim's scan. */
public final class SkimSchemaPruningSuite extends ParquetV1SchemaPruningSuite {
  private static final long serialVersionUID = 1;

  /** The suite's only partition column, which its expected schemas leave out. */
  private static final String PARTITION = "p";

  @Override
  public void checkScanSchemata(Dataset<Row> query, Seq<String> schemas) {
    List<DataType> expected =
        CollectionConverters.asJava(schemas).stream()
            .map(CatalystSqlParser$.MODULE$::parseDataType)
            .toList();
    List<StructType> read =
        SkimScans.in(query.queryExecution().executedPlan(), this).stream()
            .map(SkimSchemaPruningSuite::fromFiles)
            .toList();
    if (read.size() != expected.size()
        || !IntStream.range(0, read.size())
            .allMatch(i -> schemaEquality().areEqual(read.get(i), expected.get(i)))) {
      throw new AssertionError("The scans read " + read + ", and should read " + expected);
    }
  }

  private static StructType fromFiles(SparkPlan scan) {
    return new StructType(
        Arrays.stream(scan.schema().fields())
            .filter(field -> !field.name().equals(PARTITION))
            .toArray(StructField[]::new));
  }
}
