package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.it.testing.Build;
import io.skim.it.testing.Events;
import io.skim.it.testing.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A standalone cluster, whose executors have their own JVMs and get the jar from the driver. */
@Tag("cluster")
abstract class Cluster extends Deployment {
  static final Map<String, String> FOOTERS_BY_JOB = Map.of("footersMaxOnDriver", "1");

  static Submission onWorkers(int workers, Submission submission) {
    return submission
        .option("--master", "local-cluster[" + workers + ",1,600]")
        .option("--jars", Build.JAR)
        .conf("spark.executor.memory", "600m")
        .conf("spark.locality.wait", 0);
  }

  @Test
  void remembersFootersThatExecutorsFetched() throws IOException {
    shell.load("remote", "skim", newTable("remote"), FOOTERS_BY_JOB);
    drainOpens();

    assertThat(shell.sql("SELECT count(*), max(id) FROM remote")).containsExactly("1200|1199");
    assertThat(drainOpens()).filteredOn(open -> !open.executor().equals("driver")).hasSize(FILES);

    assertThat(shell.sql(LOOKUP.formatted("remote")))
        .isEqualTo(shell.sql(LOOKUP.formatted("events")));
    assertThat(drainOpens()).filteredOn(open -> !open.file().startsWith(events)).hasSize(1);
  }

  @Test
  void aRefreshCuresAChangeThatOnlyAnExecutorSaw() throws IOException {
    Path table =
        Events.write(directory.resolve("replaced"), Map.of("a.parquet", Events.file(0, 100)));
    Path file = table.resolve("a.parquet");
    shell.load("replaced", "skim", table);
    assertThat(shell.sql("SELECT max(id) FROM replaced")).containsExactly("99");
    FileTime modified = Files.getLastModifiedTime(file);
    byte[] other = Events.file(1_000, 100);
    assertThat(file).hasSize(other.length);
    Files.setLastModifiedTime(Files.write(file, other), modified);
    assertThatThrownBy(() -> shell.sql("SELECT * FROM replaced WHERE id > 50"))
        .hasMessageContaining("REFRESH");

    shell.sql("REFRESH TABLE replaced");

    assertThat(shell.sql("SELECT max(id) FROM replaced")).containsExactly("1099");
  }
}
