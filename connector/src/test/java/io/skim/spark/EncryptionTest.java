package io.skim.spark;

import static io.skim.spark.testing.Failures.assertMessageOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.testing.FixedKeys;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import java.nio.file.Path;
import java.util.Map;
import org.apache.parquet.crypto.ParquetCipher;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncryptionTest {
  private static final String ROWS =
      "SELECT id, id * 2 secret, md5(string(id)) note FROM range(0, 600, 1, 1)";

  private final Lake lake = new Lake();

  private void view(Path table) {
    lake.view("t", reader -> reader.options(FixedKeys.OPTION), table.toString());
  }

  @ParameterizedTest
  @CsvSource({"true, secret", "false, secret", "true, =secret", "false, =secret"})
  void readsEncryptedFilesAndCachesNothingOfThem(boolean plainFooter, String column) {
    lake.set("spark.sql.files.maxPartitionBytes", "4k");
    Map<String, String> options = FixedKeys.writing(ParquetCipher.AES_GCM_V1, plainFooter, column);
    options.put("parquet.block.size", "1");
    Path table = lake.write(ROWS, 300, options);
    view(table);
    Lake.forgetFooters();

    assertThat(lake.check("SELECT * FROM t").rows()).hasSize(600);
    Run lookup = lake.check("SELECT * FROM t WHERE secret = 700");
    assertThat(lookup.rows()).hasSize(1);
    assertThat(lookup.metric("rowGroupsSkipped")).isEqualTo(5);
    assertThat(lookup.metric("numOutputRows")).isOne();
    assertThat(lake.check("SELECT note FROM t WHERE id = 0 OR id = 99").rows()).hasSize(2);
    assertThat(lake.warm("SELECT count(*), max(secret) FROM t").files(table)).isEqualTo(2);
    assertThat(FactCache.weight()).isZero();
    assertMessageOf(() -> lake.skim().read().format("skim").load(table.toString()).collect())
        .contains(table.toString());
  }

  @Test
  void readsThePlainColumnsUnderAPlainFooterWithNoKey() {
    Path table = lake.write(ROWS, 600, FixedKeys.writing(ParquetCipher.AES_GCM_V1, true, "id"));
    lake.view("t", table);

    assertThat(lake.check("SELECT note FROM t").rows()).hasSize(600);
    assertThat(lake.check("SELECT note FROM t WHERE secret = 700").rows()).hasSize(1);
    assertMessageOf(() -> lake.skim().sql("SELECT id FROM t").collect())
        .contains(table.toString(), "[id]");
  }

  @ParameterizedTest
  @Tag("every-line")
  @CsvSource({
    "AES_GCM_V1, v1, snappy, ''",
    "AES_GCM_CTR_V1, v2, zstd, id colour hash m.key_value.value",
    "AES_GCM_V1, v2, none, id hash xs.list.element"
  })
  void skipsByEncryptedPagesDictionariesAndBloomFilters(
      ParquetCipher cipher, String version, String compression, String columns) {
    Map<String, String> options = FixedKeys.writing(cipher, false, columns);
    options.put("parquet.writer.version", version);
    options.put("compression", compression);
    options.put("parquet.block.size", "20000");
    options.put("parquet.page.row.count.limit", "100");
    options.put("parquet.bloom.filter.enabled#hash", "true");
    options.put("parquet.bloom.filter.expected.ndv#hash", "5000");
    view(
        lake.write(
            "SELECT id, concat('c', id % 5 * 2) colour, md5(string(id)) hash, map(1, id % 7) m,"
                + " array_repeat(id % 6, int(id % 3)) xs FROM range(0, 2000, 1, 1)",
            2_000, options));

    // A part that could not be decrypted would be passed over, with a warning.
    assertThat(
            Sql.warnings(
                () -> {
                  Run all = lake.check("SELECT * FROM t");
                  assertThat(all.rows()).hasSize(2_000);
                  Run lookup = lake.check("SELECT * FROM t WHERE id = 1850");
                  assertThat(lookup.metric("rowGroupsSkipped")).isPositive();
                  assertThat(lookup.metric("rowsSkippedByIndex")).isPositive();
                  assertThat(lookup.metric("rowsSkippedLate")).isLessThan(100);
                  for (String absent : new String[] {"colour = 'c3'", "hash = md5('x')"}) {
                    Run none = lake.check("SELECT * FROM t WHERE " + absent);
                    assertThat(none.metric("rowsSkippedByIndex")).as(absent).isEqualTo(2_000);
                  }
                  lake.set("spark.sql.parquet.enableVectorizedReader", false);
                  assertThat(lake.check("SELECT * FROM t").rows()).isEqualTo(all.rows());
                }))
        .isEmpty();
  }
}
