package io.skim.suites;

import io.skim.spark.internal.scan.SkimScanExec;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetV1SchemaPruningSuite;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's suite, with the pruned schemas that it expects asked of skim's scan. */
public final class SkimSchemaPruningSuite extends ParquetV1SchemaPruningSuite {
  private static final long serialVersionUID = 1;

  @Override
  public void checkScanSchemata(Dataset<Row> query, Seq<String> schemas) {
    List<DataType> expected =
        CollectionConverters.asJava(schemas).stream()
            .map(CatalystSqlParser$.MODULE$::parseDataType)
            .toList();
    List<StructType> read =
        SkimScans.in(query.queryExecution().executedPlan(), this).stream()
            .map(scan -> ((SkimScanExec) scan).spec().schema().data())
            .toList();
    if (read.size() != expected.size()
        || !IntStream.range(0, read.size())
            .allMatch(i -> schemaEquality().areEqual(read.get(i), expected.get(i)))) {
      throw new AssertionError("The scans read " + read + ", and should read " + expected);
    }
  }
}
