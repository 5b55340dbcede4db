package io.skim.benchmarks.harness;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.apache.spark.sql.Row;

/** DuckDB on two threads of this JVM, reading Parquet files in place. */
public final class DuckDb implements AutoCloseable {
  private final Connection connection;

  public DuckDb() {
    Properties settings = new Properties();
    settings.setProperty("threads", "2");
    // The Parquet reader is built in. Any other extension would be fetched from the network.
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    try {
      connection = DriverManager.getConnection("jdbc:duckdb:", settings);
    } catch (SQLException e) {
      throw failure("start", e);
    }
  }

  /** Makes the Parquet files under a directory the view of the given name. */
  public void load(String view, Path directory) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE VIEW %s AS FROM read_parquet('%s/**/*.parquet')"
              .formatted(view, directory.toString().replace("'", "''")));
    } catch (SQLException e) {
      throw failure("load " + directory + " in", e);
    }
  }

  /** Runs a query written for Spark. DuckDB's own hash stands in for xxhash64, which it lacks. */
  public List<Row> rows(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql.replace("xxhash64(", "hash("))) {
      return DuckDbRows.read(result);
    } catch (SQLException e) {
      throw failure("run " + sql + " in", e);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure("close", e);
    }
  }

  private static BenchmarkException failure(String action, SQLException cause) {
    return new BenchmarkException(
        "Cannot %s DuckDB: %s".formatted(action, cause.getMessage()), cause);
  }
}
