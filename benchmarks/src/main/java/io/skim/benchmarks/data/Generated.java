package io.skim.benchmarks.data;

import io.skim.benchmarks.harness.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.commons.io.file.PathUtils;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Writes a table unless it is there. An interrupted run never leaves half a table in its place. */
final class Generated {
  private Generated() {}

  interface Generator {
    void writeTo(Path directory) throws IOException;
  }

  static void once(Path table, Generator generator) throws IOException {
    if (Files.exists(table)) {
      return;
    }
    Progress.say("Generating " + table);
    Path unfinished = table.resolveSibling(table.getFileName() + ".unfinished");
    if (Files.exists(unfinished)) {
      PathUtils.deleteDirectory(unfinished);
    }
    Files.createDirectories(table.getParent());
    generator.writeTo(unfinished);
    Files.move(unfinished, table, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Spark's own writer, with timestamps that have bounds. */
  static DataFrameWriter<Row> writer(Dataset<Row> rows) {
    rows.sparkSession().conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    return defaultWriter(rows);
  }

  /** Spark's own writer as it comes, in a session that {@link #writer} has not changed. */
  static DataFrameWriter<Row> defaultWriter(Dataset<Row> rows) {
    return rows.write()
        .option("fs.file.impl", NoChmodFileSystem.class.getName())
        .option("fs.file.impl.disable.cache", "true");
  }

  /** Without its native library, Hadoop starts a chmod process for each file that it creates. */
  static final class NoChmodFileSystem extends LocalFileSystem {
    NoChmodFileSystem() {
      super(
          new RawLocalFileSystem() {
            @Override
            public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
          });
    }
  }
}
