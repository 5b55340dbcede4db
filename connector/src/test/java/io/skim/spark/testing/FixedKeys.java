package io.skim.spark.testing;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.crypto.ColumnEncryptionProperties;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.crypto.ParquetCipher;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Encrypts files with keys that are their own names, which the files hold. */
public final class FixedKeys implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
  /** The option that has files read, or written, through this class. */
  public static final Map<String, String> OPTION =
      Map.of("parquet.crypto.factory.class", FixedKeys.class.getName());

  private static final String CIPHER = "test.cipher";
  private static final String PLAIN_FOOTER = "test.plain.footer";
  private static final String COLUMNS = "test.columns";

  /**
   * The options of a write.
   *
   * @param columns the leaves to encrypt, apart by spaces. Each gets a key of its own, or the
   *     footer's if it starts with "=". With none, all have the footer's.
   */
  public static Map<String, String> writing(
      ParquetCipher cipher, boolean plainFooter, String columns) {
    Map<String, String> options = new HashMap<>(OPTION);
    options.put(CIPHER, cipher.name());
    options.put(PLAIN_FOOTER, String.valueOf(plainFooter));
    options.put(COLUMNS, columns);
    return options;
  }

  private static byte[] key(String name) {
    return "%16.16s".formatted(name).getBytes(StandardCharsets.US_ASCII);
  }

  @Override
  public FileEncryptionProperties getFileEncryptionProperties(
      Configuration conf, Path file, WriteSupport.WriteContext context) {
    FileEncryptionProperties.Builder builder =
        FileEncryptionProperties.builder(key("footer"))
            .withFooterKeyMetadata(key("footer"))
            .withAADPrefix(key("prefix"))
            .withAlgorithm(ParquetCipher.valueOf(conf.get(CIPHER)));
    Map<ColumnPath, ColumnEncryptionProperties> columns = new HashMap<>();
    for (String name : conf.get(COLUMNS, "").split(" ")) {
      if (name.startsWith("=")) {
        ColumnPath path = ColumnPath.fromDotString(name.substring(1));
        columns.put(path, ColumnEncryptionProperties.builder(path).build());
      } else if (!name.isEmpty()) {
        ColumnPath path = ColumnPath.fromDotString(name);
        columns.put(
            path,
            ColumnEncryptionProperties.builder(path)
                .withKey(key(name))
                .withKeyMetaData(key(name))
                .build());
      }
    }
    if (!columns.isEmpty()) {
      builder.withEncryptedColumns(columns);
    }
    return (conf.getBoolean(PLAIN_FOOTER, false) ? builder.withPlaintextFooter() : builder).build();
  }

  @Override
  public FileDecryptionProperties getFileDecryptionProperties(Configuration conf, Path file) {
    return FileDecryptionProperties.builder().withKeyRetriever(byte[]::clone).build();
  }
}
