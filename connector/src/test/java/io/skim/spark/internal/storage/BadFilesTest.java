package io.skim.spark.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skim.internal.footer.FileVersion;
import io.skim.spark.testing.MemoryStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadFilesTest {
  private static final BadFiles STRICT = new BadFiles(false, false);
  private static final BadFiles IGNORING_CORRUPT = new BadFiles(true, false);

  private final MemoryStore store = new MemoryStore("hdfs://me:hunter%2F2@memory");
  private final FileVersion file = store.put("a", MemoryStore.file(1_000, 100), 1);

  /** Opens the listed file, which must fail, and hands the failure on. */
  private void read(BadFiles policy) {
    Throwable failure = catchThrowable(() -> OpenFile.open(store.conf(), file, 0));
    assertThat(failure).isNotNull();
    policy.passOverOrThrow(store.conf(), file, failure);
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 1_000, 2_000})
  void neverCallsASoundReplacementCorrupt(int length) {
    store.put("a", MemoryStore.file(length, 100), 2);

    assertThatThrownBy(() -> read(IGNORING_CORRUPT))
        .hasMessageContainingAll("has changed", "REFRESH");
    assertThatThrownBy(
            () -> IGNORING_CORRUPT.passOverOrThrow(store.conf(), file, new IOException("bad page")))
        .hasMessageContaining("has changed");
  }

  @Test
  void passesOverAFileThatIsCorruptNow() {
    for (int length : new int[] {1_000, 500}) {
      store.put("a", new byte[length], 1);

      assertThatCode(() -> read(IGNORING_CORRUPT)).doesNotThrowAnyException();
      assertThatThrownBy(() -> read(STRICT)).hasMessageContaining("Cannot read");
    }
  }

  @Test
  void passesOverAMissingFileOnlyAsMissing() {
    store.delete("a");

    assertThatCode(() -> read(new BadFiles(false, true))).doesNotThrowAnyException();
    assertThatThrownBy(
            () -> IGNORING_CORRUPT.passOverOrThrow(store.conf(), file, new IOException("bad page")))
        .hasMessageContaining("does not exist");
  }

  @Test
  void reportsTheFirstErrorOfAnOutageAndPassesOverNothing() {
    store.goDown();

    assertThatThrownBy(() -> read(IGNORING_CORRUPT)).hasMessageContaining("no answer to open");
  }

  @Test
  void showsNoPasswordInAnyCause() {
    store.delete("a");
    List<Throwable> errors = new ArrayList<>(List.of(catchThrowable(() -> read(STRICT))));
    store.goDown();
    errors.add(catchThrowable(() -> read(STRICT)));
    errors.add(
        catchThrowable(
            () -> BadFiles.noSchema(file, new IOException(new IOException(file.uri())))));

    assertThat(errors)
        .map(ExceptionUtils::getStackTrace)
        .allSatisfy(trace -> assertThat(trace).contains("me@memory/a").doesNotContain("hunter"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hdfs://name:8020/a@b",
        "file:///a:b@c",
        "hdfs://[::1]:80/a@b",
        "abfs://c@a/b:c@d"
      })
  void takesNothingElseForAPassword(String path) {
    assertThat(Storage.display(path)).isEqualTo(path);
  }
}
