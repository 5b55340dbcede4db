package io.skim.internal.footer.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.ValueType;
import io.skim.internal.footer.index.Manifest.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bloom filters for 120 files of 20,000 scattered numbers, written to and read from memory. */
class BloomProbeTest {
  private static final int FILES = 120;
  private static final int VALUES = 20_000;

  /** What a scan reads of all the files, at 4 bytes a value. */
  private static final long DATA_BYTES = 4L * FILES * VALUES;

  private static final ColumnRequest ID = ColumnRequest.of("id", ValueType.integer(64));
  private static final Memory STORE = new Memory();
  private static final List<IndexedFile> ENTRIES = new ArrayList<>();
  private static Map<String, List<Batch>> bloomFiles;

  /** File f holds the numbers that leave f when divided by the number of files. */
  @BeforeAll
  static void build() throws IOException {
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("m").setNum_children(1),
            new SchemaElement("id")
                .setType(Type.INT64)
                .setRepetition_type(FieldRepetitionType.OPTIONAL));
    ByteArrayOutputStream thrift = new ByteArrayOutputStream();
    Util.writeFileMetaData(new FileMetaData(1, schema, 0, List.of()), thrift);
    byte[] header = thrift.toByteArray();
    Footer footer = new FooterParser().parse(header, 0, header.length, Selection.ALL);
    BloomWriter writer = new BloomWriter(STORE, "0", FILES);
    BlockSplitBloomFilter hasher = FileBloom.hasher();
    for (int file = 0; file < FILES; file++) {
      FileBloom.Builder values = new FileBloom.Builder();
      for (long row = 0; row < VALUES; row++) {
        values.add(hasher.hash(row * FILES + file));
      }
      FileVersion version = new FileVersion("f" + file, DATA_BYTES / FILES, 1, "");
      IndexedFile entry = new IndexedFile(version, 0, header, footer, Map.of(), null, 0);
      ENTRIES.add(
          writer.add(new FileAnalyzer.Findings(entry, values.build(footer.fingerprint(), 0))));
    }
    bloomFiles = writer.finish();
  }

  /** The files that are kept for the keys {@code step}, twice that, and so on. */
  private static int[] kept(Map<String, List<Batch>> batches, int keys, long step) {
    BloomProbe.Reader reader =
        new BloomProbe.Reader() {
          @Override
          public boolean isCached(BloomQuestions batch) {
            return false;
          }

          @Override
          public List<Integer> lacking(List<BloomQuestions> all, boolean onDriver) {
            List<Integer> lacking = new ArrayList<>();
            for (BloomQuestions batch : all) {
              try {
                lacking.addAll(batch.lacking(batch.load(STORE), STORE));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            }
            return lacking;
          }
        };
    Manifest manifest = new Manifest(1, List.of(List.of("id")), List.of(), batches);
    KeySet wanted =
        KeySet.of(
            ID.type().kind(),
            LongStream.rangeClosed(1, keys).<Key>mapToObj(key -> Key.of(key * step)).toList());
    STORE.bytesRead = 0;
    BitSet lacking =
        new BloomProbe(manifest, reader, Long.MAX_VALUE, 1)
            .lacking(ID, wanted, IntStream.range(0, FILES).toArray(), ENTRIES::get);
    return IntStream.range(0, FILES).filter(file -> !lacking.get(file)).toArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 50, 500})
  void keepsJustTheFileThatHoldsAllTheKeys(int keys) {
    assertThat(kept(bloomFiles, keys, FILES)).containsExactly(0);
    assertThat(STORE.bytesRead).isLessThan(DATA_BYTES * 55 / 100);
  }

  @Test
  void readsOnlyASampleWhereTheKeysAreInEveryFile() {
    assertThat(kept(bloomFiles, 500, FILES + 1)).hasSize(FILES);
    assertThat(STORE.bytesRead).isLessThan(DATA_BYTES * 3 / 100);
  }

  @Test
  void probesAnIndexThatHasNoSecondFilters() {
    Map<String, List<Batch>> firsts = new HashMap<>();
    bloomFiles.forEach((name, batches) -> firsts.put(name, batches.subList(0, 1)));

    assertThat(kept(firsts, 50, FILES)).contains(0).hasSizeBetween(2, 20);
  }

  @Test
  void takesNoBlockFromAWrongPlace() {
    Map<String, List<Batch>> shifted = new HashMap<>();
    bloomFiles.forEach(
        (name, batches) -> {
          Batch right = batches.get(1);
          Batch wrong =
              new Batch(name, right.offset() - 36, right.length(), right.rows(), right.crc32c());
          shifted.put(name, List.of(batches.get(0), wrong));
        });

    assertThatThrownBy(() -> kept(shifted, 500, FILES)).hasMessageContaining("damaged");
  }

  private static final class Memory implements IndexFiles {
    private final Map<String, ByteArrayOutputStream> files = new HashMap<>();
    private long bytesRead;

    @Override
    public Input open(String name) {
      byte[] content = files.get(name).toByteArray();
      return new Input() {
        @Override
        public byte[] read(long offset, int length) {
          bytesRead += length;
          return Arrays.copyOfRange(content, (int) offset, (int) offset + length);
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public OutputStream create(String name) {
      return files.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
    }

    @Override
    public void publish(String name, byte[] content) throws IOException {
      create(name).write(content);
    }

    @Override
    public Map<String, Long> list() {
      return files.keySet().stream().collect(Collectors.toMap(name -> name, name -> 0L));
    }

    @Override
    public void delete(String name) {
      files.remove(name);
    }
  }
}
