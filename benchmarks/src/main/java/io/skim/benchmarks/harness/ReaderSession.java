package io.skim.benchmarks.harness;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Spark session in which every table is read by one reader. */
public record ReaderSession(Reader reader, SparkSession spark) {

  /** Makes the Parquet files at a location the view of the given name. */
  public void load(String view, String location) {
    SparkSession.setActiveSession(spark);
    Dataset<Row> table =
        reader == Reader.ICEBERG
            ? importIntoIceberg(view, location)
            : spark.read().format(reader.format()).load(location);
    table.createOrReplaceTempView(view);
  }

  /** Gives skim an index with bloom filters for a column. The other readers have none. */
  public void index(String view, String column, String location) {
    if (reader.usesSkim()) {
      Progress.say("Indexing %s.%s".formatted(view, column));
      spark.conf().set("spark.skim.indexLocation", location);
      rows("ANALYZE TABLE %s COMPUTE STATISTICS FOR COLUMNS %s".formatted(view, column));
    }
  }

  public List<Row> rows(String sql) {
    // Spark's rules read their settings from the active session.
    SparkSession.setActiveSession(spark);
    return spark.sql(sql).collectAsList();
  }

  /** Runs the query, since adaptive execution settles its plan only then. */
  public String executedPlan(String sql) {
    SparkSession.setActiveSession(spark);
    Dataset<Row> query = spark.sql(sql);
    query.collectAsList();
    return query.queryExecution().executedPlan().toString();
  }

  /** Iceberg reads the same files in place, once its manifests list them with their bounds. */
  private Dataset<Row> importIntoIceberg(String name, String location) {
    Dataset<Row> files = spark.read().parquet(location);
    String firstFile = files.inputFiles()[0];
    List<String> partitionColumns =
        List.of(files.columns()).stream()
            .filter(column -> firstFile.contains("/" + column + "="))
            .toList();
    String table = "iceberg.lake." + name;
    spark.sql(
        "CREATE TABLE %s (%s) USING iceberg %s"
            .formatted(
                table,
                files.schema().toDDL(),
                partitionColumns.isEmpty()
                    ? ""
                    : "PARTITIONED BY (" + String.join(", ", partitionColumns) + ")"));
    spark.sql(
        "CALL iceberg.system.add_files(table => '%s', source_table => '`parquet`.`%s`')"
            .formatted(table, location.replace("`", "``").replace("'", "\\'")));
    return spark.table(table);
  }
}
