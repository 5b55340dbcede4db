package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.it.testing.Build;
import io.skim.it.testing.CometJar;
import io.skim.it.testing.Events;
import io.skim.it.testing.Shell;
import io.skim.it.testing.Submission;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The extensions in the other order than in {@link CometIT}, where skim's comes last. */
@Tag("install")
class CometLastIT {
  @Test
  void plansAsInTheOtherOrder() throws IOException {
    Path directory = Build.freshDirectory("CometLastIT");
    try (Shell shell =
        CometJar.besideSkim(new Submission(directory))
            .conf("spark.sql.extensions", "io.skim.spark.SkimExtensions," + CometJar.EXTENSIONS)
            .start()) {
      shell.load("e", "skim", Events.write(directory.resolve("e"), Events.table(4, 3, 100)));
      String query =
          "SELECT /*+ MERGE(b) */ count(*), max(a.id) FROM e a JOIN e b ON a.id = b.amount"
              + " WHERE b.id BETWEEN 300 AND 309";

      assertThat(shell.sql(query)).containsExactly("10|18");
      assertThat(shell.ask("plan", query).get(0))
          .contains("CometSortMergeJoin", "gave the keys of a shuffle")
          .doesNotContain("CometColumnarExchange", " 12 of 12 files");
    }
  }
}
