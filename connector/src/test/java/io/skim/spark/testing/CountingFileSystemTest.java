package io.skim.spark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountingFileSystemTest {
  @ParameterizedTest
  @CsvSource({"300000, 7001", "0, 7000", "5300000, 7005"})
  void listsAWholeSecondOnlyWhereATestHasSetOne(int nanos, long listed, @TempDir Path directory)
      throws IOException {
    Files.setLastModifiedTime(
        Files.createFile(directory.resolve("a")), FileTime.from(Instant.ofEpochSecond(7, nanos)));

    try (CountingFileSystem fs = new CountingFileSystem()) {
      fs.initialize(URI.create("file:///"), new Configuration(false));
      assertThat(fs.listStatus(new org.apache.hadoop.fs.Path(directory.toUri())))
          .extracting(FileStatus::getModificationTime)
          .containsExactly(listed);
    }
  }
}
