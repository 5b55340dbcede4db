package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A warehouse with an index that an earlier skim wrote. Every later one must read it, so the sample
 * is never written again: a new format version gets a sample of its own.
 */
@Tag("every-line")
class StoredFormatsTest {
  @Test
  void readsTheCatalogAndIndexOfFormatVersion1() throws Exception {
    Path sample = Path.of(Objects.requireNonNull(getClass().getResource("/formats/v1")).toURI());
    Path data = Lake.directory();
    for (Path file : Sql.files(sample.resolve("data"))) {
      Files.setLastModifiedTime(
          Files.copy(file, data.resolve(file.getFileName())),
          FileTime.fromMillis(1_700_000_000_000L));
    }
    // The sample names its files by a URI that is the same on every machine.
    Sql sql =
        new Sql(
            new Lake()
                .set("fs.viewfs.mounttable.sample.link./data", data.toUri())
                .set("fs.viewfs.impl.disable.cache", true)
                .set("spark.sql.catalog.lake", SkimCatalog.class.getName())
                .set("spark.sql.catalog.lake.warehouse", sample.resolve("warehouse")));
    assertThat(sql.rows("DESCRIBE NAMESPACE lake.shop").toString()).contains("A sample");
    assertThat(sql.rows("SHOW TBLPROPERTIES lake.shop.`día 1`"))
        .contains("['team', 'sales']", "['option.mergeSchema', 'true']");
    assertThat(sql.rows("SELECT * FROM lake.shop.declared WHERE id = 3"))
        .containsExactly("[3, null]");
    Map<String, String> answers =
        Map.of(
            "count(*), count(s), min(id), max(u), max(ts) FROM %s",
                "0 [[40, 39, 0, 39, 1970-01-01T00:00:39Z]]",
            "id FROM %s WHERE ts = timestamp_seconds(25)", "1 [[25]]",
            "id FROM %s WHERE u = 22", "1 [[25]]");
    answers.forEach(
        (query, answer) -> {
          Lake.forgetFooters();
          Run run = sql.run("SELECT " + query, "lake.shop.`día 1`");
          // The sample's times are whole seconds, so the driver checks each footer against the
          // index.
          long read = run.opens().stream().filter(CountingFileSystem.Open::inTask).count();
          assertThat(read + " " + run.rows()).as(query).isEqualTo(answer);
        });
  }
}
