package io.skim.internal.footer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;

class FooterTest {
  private static final ColumnRequest A = ColumnRequest.of("a", ValueType.integer(32));
  private static final ColumnRequest C = ColumnRequest.of("c", ValueType.integer(32));

  @Test
  void addsTheColumnsOfAnEarlierReading() throws IOException {
    Footer merged = footer(0, A).with(footer(0, C));

    assertThat(Footers.summary(merged, A)).isEqualTo("0 100 0");
    assertThat(Footers.summary(merged, C)).isEqualTo("2 102 2");
    assertThat(merged.holds(1)).isFalse();
  }

  @Test
  void neverMergesTheColumnsOfOtherBytes() throws IOException {
    Footer later = footer(7, A).with(footer(0, C));

    assertThat(Footers.summary(later, A)).isEqualTo("7 100 0");
    assertThat(Selection.only(List.of(C)).isCoveredBy(later)).isFalse();
  }

  private static Footer footer(int shift, ColumnRequest column) throws IOException {
    FileMetaData file =
        Footers.thrift(
            "parquet-rs version 55.0.0",
            "optional int32 a; optional int32 b; optional int32 c;",
            2);
    for (int leaf = 0; leaf < 3; leaf++) {
      byte[] min = Footers.plain(Type.INT32, String.valueOf(leaf + shift));
      byte[] max = Footers.plain(Type.INT32, String.valueOf(leaf + 100));
      Footers.chunk(file, 0, leaf).setStatistics(Footers.statistics(min, max, leaf));
    }
    return Footers.parse(Footers.bytes(file), Selection.only(List.of(column)));
  }
}
