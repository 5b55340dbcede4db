package io.skim.spark.internal.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Filters;
import io.skim.spark.testing.FixedKeys;
import io.skim.spark.testing.Lake;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.crypto.ParquetCipher;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that Spark wrote, with a page's header or body damaged, are read as a task reads them. */
@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamagedPagesTest {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int MAGIC_BYTES = 4;

  /** Columns for skim's decoder. */
  private static final String FLAT =
      "if(id % 9 = 0, NULL, concat('c', id % 5)) colour, id * id id, id % 3 = 0 flag,"
          + " md5(string(id)) hash, array_repeat(int(id % 6), int(id % 3)) xs";

  /** Columns for Spark's decoder, and two to filter by. */
  private static final String NESTED =
      "map(concat('c', id % 5), int(id % 7)) m, array_repeat(named_struct('hash', md5(string(id)),"
          + " 'square', id * id, 'flag', id % 3 = 0), int(id % 3)) ys, concat('c', id % 5) colour, id * id id";

  private final Task task = new Task();
  private final Path damaged = Lake.directory().resolve("damaged.parquet");
  private ReadSchema schema;

  private byte[] file(String version, String compression) throws IOException {
    return file(FLAT, version, compression, Map.of());
  }

  /** Writes a file, and notes its schema. */
  private byte[] file(String columns, String version, String compression, Map<String, String> more)
      throws IOException {
    Map<String, String> options = new HashMap<>(more);
    options.put("parquet.writer.version", version);
    options.put("compression", compression);
    options.put("parquet.page.row.count.limit", "100");
    Lake lake = new Lake();
    String query = "SELECT " + columns + " FROM range(0, 400, 1, 1)";
    schema = new ReadSchema(lake.truth().sql(query).schema().asNullable(), new StructType(), null);
    return Files.readAllBytes(Disk.files(lake.write(query, 400, options)).get(0));
  }

  /** Reads every value of a file, within a cap on memory, and gives the error if there is one. */
  private Throwable read(byte[] bytes, String filter) throws IOException {
    Files.write(damaged, bytes);
    List<FileVersion> files = List.of(task.version(damaged));
    List<Expression> filters = Filters.of(filter, schema);
    long before = THREADS.getCurrentThreadAllocatedBytes();
    Throwable error = catchThrowable(() -> task.read(files, schema, filters, InternalRow::copy));
    assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(200 << 20);
    return error;
  }

  /** Where the bodies of the first column's dictionary and first data page start and end. */
  private static int[] firstBodies(byte[] bytes) throws IOException {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes, MAGIC_BYTES, bytes.length);
    int[] edges = new int[4];
    for (int page = 0; page < 2; page++) {
      PageHeader header = Util.readPageHeader(in);
      edges[2 * page] = bytes.length - in.available();
      in.skipNBytes(header.getCompressed_page_size());
      edges[2 * page + 1] = bytes.length - in.available();
    }
    return edges;
  }

  @Test
  void namesTheFileAndColumnOfABadLengthAnIdPastTheDictionaryAndAWrongChecksum()
      throws IOException {
    byte[] whole = file("v1", "none");
    int[] edges = firstBodies(whole);
    byte[] badLength = whole.clone();
    badLength[edges[0] + 3] = 0x7f;
    byte[] badId = whole.clone();
    badId[edges[3] - 5] = -1;

    assertThat(read(whole, "true")).isNull();
    assertThat(read(badLength, "true"))
        .hasMessageContainingAll("damaged.parquet", "column colour", "ends before its last value");
    assertThat(read(badId, "true"))
        .hasMessageContainingAll("damaged.parquet", "column colour", "an id past the 5");
    task.conf.put("parquet.page.verify-checksum.enabled", "true");
    assertThat(read(badId, "true"))
        .hasMessageContainingAll("damaged.parquet", "column colour", "checksum");
  }

  /** The file ends with the column, whose last page parquet-java would read on past its end. */
  @ParameterizedTest
  @CsvSource({"1000000000, 0", "3, 0", "3, 1000000000"})
  void namesTheColumnOfALastPageThatClaimsTooMuch(int moreStored, int moreUncompressed)
      throws IOException {
    byte[] whole = file("v1", "snappy");
    ByteArrayInputStream in = new ByteArrayInputStream(whole, MAGIC_BYTES, whole.length);
    int end = pagesEnd(whole);
    int start;
    PageHeader last;
    do {
      start = whole.length - in.available();
      last = Util.readPageHeader(in);
      in.skipNBytes(last.getCompressed_page_size());
    } while (whole.length - in.available() < end);
    last.compressed_page_size += moreStored;
    last.uncompressed_page_size += moreUncompressed;
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    Util.writePageHeader(last, header);
    System.arraycopy(header.toByteArray(), 0, whole, start, header.size());

    assertThat(read(whole, "true")).hasMessageContainingAll("damaged.parquet", "column xs");
  }

  /** For a longer run, set {@code skim.fuzz.files}. */
  @ParameterizedTest
  @CsvSource({"v1, none", "v1, snappy", "v2, zstd", "v2, gzip"})
  void anyDamageGivesRowsOrAnErrorThatNamesTheFileAndColumn(String version, String compression)
      throws IOException {
    byte[] whole = file(version, compression);
    fuzz(whole);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v1", "v2"})
  void damageToColumnsOfSparksDecoderDoesTheSame(String version) throws IOException {
    byte[] whole = file(NESTED, version, "none", Map.of());
    byte[] badId = whole.clone();
    badId[firstBodies(whole)[3] - 5] = -1;

    assertThat(read(whole, "true")).isNull();
    assertThat(read(badId, "true"))
        .hasMessageContainingAll("damaged.parquet", "column m.key_value.key", "an id past the 5");
    fuzz(whole);
    fuzz(file(NESTED, version, "none", Map.of("parquet.enable.dictionary", "false")));
  }

  /** No tag covers the length of a header, a page under CTR, or a column that has no key. */
  @ParameterizedTest
  @CsvSource({"AES_GCM_V1, v1, colour id", "AES_GCM_CTR_V1, v2, colour hash"})
  void damageToAnEncryptedFileDoesTheSame(ParquetCipher cipher, String version, String columns)
      throws IOException {
    byte[] whole = file(FLAT, version, "snappy", FixedKeys.writing(cipher, true, columns));
    task.conf.putAll(FixedKeys.OPTION);
    byte[] longHeader = whole.clone();
    longHeader[MAGIC_BYTES + 3] = 0x3f;

    assertThat(read(whole, "true")).isNull();
    assertThat(read(longHeader, "true"))
        .hasMessageContainingAll("damaged.parquet", "column colour", "runs past its end");
    fuzz(whole);
  }

  private void fuzz(byte[] whole) throws IOException {
    int pagesEnd = pagesEnd(whole);
    int rounds = Integer.getInteger("skim.fuzz.files", 200);
    int errors = 0;
    for (int seed = 0; seed < rounds; seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      byte[] bytes = whole.clone();
      // The first pages are small, so most of their bytes are headers.
      int at = random.nextInt(MAGIC_BYTES, random.nextBoolean() ? 400 : pagesEnd - 4);
      for (int end = at + random.nextInt(1, 5); at < end; at++) {
        bytes[at] = (byte) (seed % 3 == 0 ? 0xfe : random.nextInt());
      }
      Throwable error = read(bytes, seed % 2 == 0 ? "true" : "colour LIKE '%1' AND id > 50000");
      if (error != null) {
        assertThat(error).as("seed %d", seed).hasMessageContainingAll("damaged.parquet", "column ");
        errors++;
      }
    }
    assertThat(errors).isGreaterThan(rounds / 10);
  }

  private static int pagesEnd(byte[] bytes) throws IOException {
    int trailer = bytes.length - 2 * MAGIC_BYTES;
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(trailer);
    var footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, trailer - length, length));
    return MAGIC_BYTES + (int) footer.getRow_groups().get(0).getTotal_compressed_size();
  }
}
