package io.skim.spark.internal.table.catalog;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest {
  private static final Configuration HADOOP = new Configuration();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fs.azure.sas.container.account.blob.core.windows.net",
        "fs.azure.sas.fixed.token.account.dfs.core.windows.net",
        "fs.azure.account.oauth2.refresh.token.account",
        "fs.adl.oauth2.credential",
        "fs.swift.service.x.apikey",
        "fs.azure.account.key.account",
        "fs.s3a.access.key",
        "fs.s3a.bucket.b.session.key",
        "FS.S3A.SESSION.KEY",
        "ssl.keystore.pass",
        "myToken"
      })
  void refusesAKeyThatHoldsASecret(String key) {
    assertThatThrownBy(() -> refuse("option." + key, "hunter2"))
        .hasMessageContaining(key)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mergeSchema",
        "versionAsOf",
        "manifestUrl",
        "sortKey",
        "fs.s3a.endpoint",
        "fs.s3a.aws.credentials.provider"
      })
  void acceptsOtherKeys(String key) {
    assertThatCode(() -> refuse("option." + key, "abfs://container@account/path"))
        .doesNotThrowAnyException();
  }

  @Test
  void refusesAPasswordInAUriAndKeysOnTheSitesOwnLists() {
    Configuration hadoop = new Configuration(false);
    hadoop.set("hadoop.security.sensitive-config-keys", "^Badge$");
    SparkConf spark = new SparkConf(false).set("spark.redaction.regex", "pin");

    for (Map<String, String> set :
        List.of(
            Map.of("location", "ftp://me:hunter2@host/t"),
            Map.of("Badge", "1"),
            Map.of("pin", "1"))) {
      assertThatThrownBy(() -> Credentials.refuse(set, hadoop, spark))
          .hasMessageContaining("credential")
          .hasMessageNotContaining("hunter2");
    }
  }

  private static void refuse(String key, String value) {
    Credentials.refuse(Map.of(key, value), HADOOP, new SparkConf(false));
  }
}
