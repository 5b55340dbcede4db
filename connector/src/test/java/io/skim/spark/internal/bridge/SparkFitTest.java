package io.skim.spark.internal.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("every-line")
class SparkFitTest {
  @Test
  void acceptsTheSparkThatItWasBuiltFor() {
    assertThat(SparkFit.mismatch()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"MetadataLogFileIndex", "VectorizedParquetRecordReader", "DataSourceV2Relation"})
  void namesWhatASparkLacks(String missing) throws Exception {
    URL[] classes = {SparkFit.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader spark =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("io.skim.") || name.endsWith("." + missing)) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    try (URLClassLoader skim = new URLClassLoader(classes, spark)) {
      Class<?> fit = skim.loadClass(SparkFit.class.getName());

      assertThatThrownBy(() -> fit.getMethod("check").invoke(null))
          .cause()
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll("Cannot use skim on Spark", missing);
    }
  }
}
