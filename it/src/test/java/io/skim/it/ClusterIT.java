package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.it.app.WatchedFileSystem;
import io.skim.it.testing.Shell;
import io.skim.it.testing.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Two executors and Java serialization. Executors are lost first, before any has warmed up. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterIT extends Cluster {
  @Override
  Shell start(Submission submission) throws IOException {
    return onWorkers(2, submission).start();
  }

  @Test
  @Order(1)
  void countsRightWhenAnExecutorDiesInTheFooterJob() throws IOException {
    shell.load("unknown", "skim", newTable("unknown"), FOOTERS_BY_JOB);

    assertThat(losingAnExecutor("SELECT count(*), max(id) FROM unknown"))
        .containsExactly("1200|1199");
    // The job that was hit was the one for footers, and its second try brought them all.
    drainOpens();
    assertThat(shell.sql("SELECT count(*) FROM unknown")).containsExactly("1200");
    assertThat(drainOpens()).isEmpty();
  }

  @Test
  @Order(2)
  void givesEveryRowOnceWhenAnExecutorDiesInAScan() throws IOException {
    String query = "SELECT * FROM %s WHERE id > 150";

    assertThat(losingAnExecutor(query.formatted("events")))
        .hasSize(1_049)
        .isEqualTo(shell.truth(query.formatted("plain")));
  }

  /**
   * The small side opens no file, so the executor dies with a part of its shuffle, once that ran.
   */
  @Test
  @Order(3)
  void joinsRightWhenAnExecutorDiesAfterTheKeysWereTaken() throws IOException {
    String query =
        "SELECT /*+ MERGE(few) */ id, amount FROM %s"
            + " JOIN (SELECT id * 7 k FROM range(0, 40, 1, 4) WHERE id > 25) few ON id = k";
    shell.load("joined", "skim", events, Map.of("joinKeysShufflesMinScanBytes", "0"));
    assertThat(shell.ask("plan", query.formatted("joined")).get(0))
        .contains("gave the keys of a shuffle");

    assertThat(losingAnExecutor(query.formatted("joined")))
        .hasSize(14)
        .isEqualTo(shell.truth(query.formatted("plain")));
  }

  private List<String> losingAnExecutor(String query) throws IOException {
    Path trap = Files.createFile(directory.resolve(WatchedFileSystem.TRAP));
    List<String> rows = shell.sql(query);
    assertThat(Files.deleteIfExists(trap)).as("no executor died").isFalse();
    return rows;
  }
}
