package io.skim.spark.internal.facts.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.layout.Snapshot;
import io.skim.spark.testing.MemoryStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.spark.sql.catalyst.InternalRow;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FooterStoreTest {
  private final MemoryStore files = new MemoryStore("hdfs://memory");
  private final FactCache cache = new FactCache(UUID.randomUUID().toString(), Long.MAX_VALUE);

  @AfterEach
  void forgetWhatMisled() {
    FactCache.forget(subject -> true);
  }

  /** Writes a file with no rows, whose footer names a writer. */
  private FileVersion put(String name, String writer, long modified) throws IOException {
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("m").setNum_children(1),
            new SchemaElement("id")
                .setType(Type.INT64)
                .setRepetition_type(FieldRepetitionType.OPTIONAL));
    ByteArrayOutputStream footer = new ByteArrayOutputStream();
    Util.writeFileMetaData(new FileMetaData(1, schema, 0, List.of()).setCreated_by(writer), footer);
    byte[] file = MemoryStore.file(4 + footer.size() + 8, footer.size());
    System.arraycopy(footer.toByteArray(), 0, file, 4, footer.size());
    return files.put(name, file, modified);
  }

  /** The footers of a new listing. */
  private FooterStore load(List<FileVersion> listed) {
    List<FileStatus> statuses =
        listed.stream()
            .map(
                file ->
                    new FileStatus(
                        file.length(), false, 1, 1, file.modified(), OpenFile.path(file)))
            .toList();
    Listing listing =
        new Listing(
            List.of(new Snapshot.Partition(InternalRow.empty(), statuses)),
            UnaryOperator.identity(),
            null);
    FanOut fanOut =
        new FanOut(() -> Assertions.fail("no job is needed"), Storage.of(files.conf(), null));
    return new FooterStore(fanOut, cache, listing, Selection.NONE);
  }

  private List<String> writers(List<FileVersion> listed) {
    return load(listed).fetch(listed, listed.size()).stream()
        .map(footer -> footer.writer().createdBy())
        .toList();
  }

  @Test
  void fetchesAgainForANewListingJustTheFilesWithWholeSeconds() throws IOException {
    List<FileVersion> listed = List.of(put("a", "old", 5_000), put("b", "old", 5_001));
    writers(listed);

    put("a", "new", 5_000);
    put("b", "new", 5_001);

    assertThat(writers(listed)).containsExactly("new", "old");
  }

  @Test
  void checksAWholeTableOnceATasksFailureSaysThatAFileMisled() throws IOException {
    List<FileVersion> listed = List.of(put("a", "old", 5_001), put("b", "old", 5_001));
    writers(listed);
    put("a", "new", 5_001);
    put("b", "new", 5_001);

    SerializationUtils.roundtrip(new FactCache.Misled(listed.get(0)));

    assertThat(writers(listed)).containsExactly("new", "new");
  }

  @Test
  void givesUpInAnOutageButNotForMissingFiles() throws IOException {
    List<FileVersion> listed = new ArrayList<>();
    for (int file = 0; file < 400; file++) {
      listed.add(put("f" + file, "w", 1));
      if (file < 399) {
        files.delete("f" + file);
      }
    }
    assertThat(load(listed).fetch(listed, 400)).filteredOn(Objects::nonNull).hasSize(1);

    files.drain();
    files.goDown();

    assertThat(load(listed).fetch(listed.subList(0, 399), 400)).hasSize(399).containsOnlyNulls();
    assertThat(files.drain()).containsOnly("open").hasSizeLessThanOrEqualTo(8 + IoPool.THREADS);
  }
}
