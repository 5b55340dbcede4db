package io.skim.spark;

import static io.skim.spark.testing.Failures.assertMessageOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.crypto.ColumnEncryptionProperties;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncryptionTest {
  private static final String FACTORY = "parquet.crypto.factory.class";
  private static final String PLAIN_FOOTER = "test.plain.footer";

  /** Encrypts the column {@code secret}, and perhaps the footer, with one fixed key. */
  public static final class FixedKey
      implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
    private static final byte[] KEY = "0123456789abcdef".getBytes(StandardCharsets.US_ASCII);

    @Override
    public FileEncryptionProperties getFileEncryptionProperties(
        Configuration conf, org.apache.hadoop.fs.Path file, WriteSupport.WriteContext context) {
      ColumnPath secret = ColumnPath.get("secret");
      FileEncryptionProperties.Builder builder =
          FileEncryptionProperties.builder(KEY.clone())
              .withEncryptedColumns(
                  Map.of(secret, ColumnEncryptionProperties.builder(secret).build()));
      return (conf.getBoolean(PLAIN_FOOTER, false) ? builder.withPlaintextFooter() : builder)
          .build();
    }

    @Override
    public FileDecryptionProperties getFileDecryptionProperties(
        Configuration conf, org.apache.hadoop.fs.Path file) {
      return FileDecryptionProperties.builder().withFooterKey(KEY.clone()).build();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void readsEncryptedFilesAndCachesNothingOfThem(String plainFooter) {
    Lake lake = new Lake().set("spark.sql.files.maxPartitionBytes", "4k");
    Path table =
        lake.write(
            "SELECT id, id * 2 secret, md5(string(id)) note FROM range(0, 600, 1, 1)",
            300,
            Map.of(
                FACTORY,
                FixedKey.class.getName(),
                PLAIN_FOOTER,
                plainFooter,
                "parquet.block.size",
                "1"));
    lake.view("t", reader -> reader.option(FACTORY, FixedKey.class.getName()), table.toString());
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
}
