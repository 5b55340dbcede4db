package io.skim.spark.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import java.lang.ref.WeakReference;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.junit.jupiter.api.Test;

class ShippedTest {
  @Test
  void keepsTheBroadcastsInItsValueFromSparksCleaner() {
    SparkContext context = new Lake().skim().sparkContext();
    Broadcast<String> inner = JavaSparkContext.fromSparkContext(context).broadcast("settings");
    WeakReference<Object> asTheCleanerSeesIt = new WeakReference<>(inner);
    Shipped<Broadcast<String>> shipped = new Shipped<>(context, inner);

    inner = null;
    System.gc();

    assertThat(asTheCleanerSeesIt.get()).isNotNull();
    assertThat(shipped.get().value()).isEqualTo("settings");
  }
}
