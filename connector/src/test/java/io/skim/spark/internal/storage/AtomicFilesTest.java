package io.skim.spark.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Sql;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small files on mock stores that behave as S3A and ABFS do. */
class AtomicFilesTest {
  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";
  private static final byte[] OLD = "old".getBytes(UTF_8);
  private static final byte[] NEW = "new".getBytes(UTF_8);

  @TempDir private java.nio.file.Path directory;

  /** A local directory under another scheme, whose first few renames fail. */
  private static final class Store extends CountingFileSystem {
    private final URI uri;
    private boolean conditional;
    private boolean askedForCondition;
    private int failingRenames;

    Store(String scheme, Configuration conf) {
      this.uri = URI.create(scheme + "://mock/");
      setConf(conf);
      statistics = new Statistics(scheme);
      failingRenames = conf.getInt("failingRenames", 0);
    }

    @Override
    public URI getUri() {
      return uri == null ? super.getUri() : uri;
    }

    @Override
    public boolean hasPathCapability(Path path, String capability) {
      return conditional && capability.equals(CONDITIONAL);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      if (failingRenames-- > 0) {
        throw new IOException("503 Server Busy");
      }
      return super.rename(from, to);
    }

    @Override
    public Builder createFile(Path path) {
      return new Builder(path).create();
    }

    private final class Builder extends FSDataOutputStreamBuilder<FSDataOutputStream, Builder> {
      Builder(Path path) {
        super(Store.this, path);
      }

      @Override
      public Builder getThisBuilder() {
        return this;
      }

      @Override
      public FSDataOutputStream build() throws IOException {
        askedForCondition = getOptions().getBoolean(CONDITIONAL, false);
        if (askedForCondition && !conditional) {
          throw new PathIOException(getPath().toString(), "Conditional Writes Unavailable");
        }
        return Store.this.create(getPath(), false);
      }
    }
  }

  /** As with ABFS, Hadoop's own class overwrites by deleting the target and then renaming. */
  private static final class Context extends DelegateToFileSystem {
    @SuppressWarnings("unused") // Hadoop finds it by reflection
    Context(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new Store(uri.getScheme(), conf), conf, uri.getScheme(), false);
    }
  }

  private Path entry(Store store) {
    return new Path(store.getUri().resolve(directory + "/entry"));
  }

  private static Store abfs(int failingRenames) {
    Configuration conf = new Configuration();
    conf.set("fs.AbstractFileSystem.mock.impl", Context.class.getName());
    Store store = new Store("mock", conf);
    conf.setInt("failingRenames", failingRenames);
    return store;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void createsOnceAndAsksForAConditionOnlyWhereTheStoreHasThem(boolean conditional)
      throws IOException {
    Store store = new Store("s3a", new Configuration());
    store.conditional = conditional;

    assertThat(AtomicFiles.create(store, entry(store), OLD)).isTrue();
    assertThat(store.askedForCondition).isEqualTo(conditional);
    assertThat(AtomicFiles.create(store, entry(store), NEW)).isFalse();
    assertThat(directory.resolve("entry")).hasBinaryContent(OLD);
  }

  @Test
  void replacesAFileAndLeavesNoDraft() throws IOException {
    Store store = abfs(0);
    AtomicFiles.create(store, entry(store), OLD);
    AtomicFiles.replace(store, entry(store), NEW);

    assertThat(Sql.files(directory)).map(Files::readString).containsExactly("new");
  }

  @Test
  void putsBackAFileThatAFailedRenameDeleted() throws IOException {
    Store store = abfs(1);
    AtomicFiles.create(store, entry(store), OLD);

    assertThatThrownBy(() -> AtomicFiles.replace(store, entry(store), NEW))
        .hasMessageContaining("503");
    assertThat(directory.resolve("entry")).hasBinaryContent(OLD);
    assertThat(Sql.files(directory)).hasSize(1);
  }

  @Test
  void keepsAndNamesTheDraftIfTheFileCannotBePutBack() throws IOException {
    Store store = abfs(1);
    AtomicFiles.create(store, entry(store), OLD);
    store.failingRenames = 1;

    String message =
        catchThrowable(() -> AtomicFiles.replace(store, entry(store), NEW)).getMessage();
    assertThat(Sql.files(directory))
        .singleElement()
        .satisfies(draft -> assertThat(message).contains("503", draft.toString()))
        .satisfies(draft -> assertThat(draft).hasBinaryContent(NEW));
  }
}
