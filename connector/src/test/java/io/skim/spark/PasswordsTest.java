package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skim.spark.internal.table.catalog.Entry;
import io.skim.spark.internal.table.catalog.Warehouse;
import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkFirehoseListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.JsonProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A password in a table's URI reaches no error and no event of a read. */
class PasswordsTest {
  private static final String STORE = "locked://me:hunter2@store";

  private final Lake lake = new Lake().set("fs.locked.impl", LockedFileSystem.class.getName());
  private final Path data = Disk.copyOf(Tables.DAYS);
  private final List<String> events = Collections.synchronizedList(new ArrayList<>());
  private final SparkFirehoseListener log =
      new SparkFirehoseListener() {
        @Override
        public void onEvent(SparkListenerEvent event) {
          events.add(JsonProtocol.sparkEventToJsonString(event));
        }
      };

  /** The local disk under a URI with a password. As Hadoop's stores do, it quotes paths whole. */
  public static final class LockedFileSystem extends CountingFileSystem {
    @Override
    public URI getUri() {
      return URI.create(STORE);
    }

    @Override
    public org.apache.hadoop.fs.Path getWorkingDirectory() {
      return new org.apache.hadoop.fs.Path(STORE + "/");
    }
  }

  @BeforeEach
  void listen() {
    lake.skim().sparkContext().addSparkListener(log);
  }

  @AfterEach
  void checkEvents() throws Exception {
    CountingFileSystem.setHook(path -> {});
    lake.skim().sparkContext().listenerBus().waitUntilEmpty();
    lake.skim().sparkContext().removeSparkListener(log);
    assertThat(events)
        .filteredOn(event -> event.contains("hunter2"))
        .map(
            event ->
                event.substring(0, 90)
                    + event.substring(
                        Math.max(0, event.indexOf("hunter2") - 200), event.indexOf("hunter2") + 10))
        .isEmpty();
  }

  private Dataset<Row> load(Object path) {
    return lake.skim().read().format("skim").load(STORE + path);
  }

  private static void assertHidden(String says, Runnable failing) {
    assertThat(ExceptionUtils.getStackTrace(catchThrowable(failing::run)))
        .contains(says, "me@store")
        .doesNotContain("hunter2");
  }

  @Test
  void hidesItInPlansAndJobs() {
    lake.set("spark.skim.indexLocation", Lake.directory());
    Sql sql = new Sql(lake);
    String table = "skim.`" + STORE + data + "`";
    assertThat(load(data).where("day > 4").collectAsList()).hasSize(5);
    assertThat(sql.rows("SELECT max(day) FROM " + table + " WHERE pair < 2"))
        .containsExactly("[3]");
    sql.rows("ANALYZE TABLE " + table + " COMPUTE STATISTICS");
    sql.rows("REFRESH TABLE " + table);
    assertThat(sql.rows("DROP INDEX skim ON " + table).toString()).contains("Dropped");
    lake.set("spark.skim.rules.enabled", false);
    assertThat(sql.rows("SELECT day FROM " + table)).hasSize(10);
    assertThat(load(data).cache().unpersist().count()).isEqualTo(10);
  }

  @Test
  void warnsThatSparksWriterShowsIt() {
    lake.skim().sparkContext().removeSparkListener(log);
    Path target = Lake.directory();
    DataFrameWriter<Row> writer = load(data).write().format("skim").mode("append");

    assertThat(Sql.warnings(() -> writer.save(target.toString()))).isEmpty();
    assertThat(Sql.warnings(() -> writer.save(STORE + target)))
        .singleElement()
        .asString()
        .contains("me@store" + target, "Hadoop configuration")
        .doesNotContain("hunter2");
    assertThat(load(target).count()).isEqualTo(20);
  }

  @Test
  void hidesItWhenATableCannotBeLoaded() throws IOException {
    assertHidden("PATH_NOT_FOUND", () -> load(data.resolve("nowhere")));
    assertHidden("PATH_NOT_FOUND", () -> load(data.resolve("no*")));
    Disk.cut(Disk.files(data).get(0));
    assertHidden("Cannot read", () -> load(data));
  }

  @Test
  void hidesItWhenAWarehouseCannotBeRead() {
    Warehouse warehouse = new Warehouse(STORE + data, lake.skim().sessionState().newHadoopConf());
    warehouse.create(Warehouse.Kind.TABLE, List.of("t"), Entry.of(null, Map.of()));
    CountingFileSystem.setHook(
        path -> {
          throw new IOException("Denied: " + path);
        });

    assertHidden("Denied", () -> warehouse.read(Warehouse.Kind.TABLE, List.of("t")));
  }

  @Test
  void hidesItWhenAFileCannotBeRead() {
    Dataset<Row> frame = load(data);
    lake.set("spark.skim.indexLocation", Lake.directory());
    frame.createOrReplaceTempView("v");
    Lake.forgetFooters();
    CountingFileSystem.setHook(
        path -> {
          throw new IOException("Denied: " + path);
        });

    assertHidden("Denied", frame::collect);
    assertHidden("Denied", frame::count);
    assertHidden(
        "Denied", () -> lake.skim().sql("ANALYZE TABLE v COMPUTE STATISTICS FOR COLUMNS day"));
  }
}
