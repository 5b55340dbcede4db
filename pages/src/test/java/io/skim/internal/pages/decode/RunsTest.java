package io.skim.internal.pages.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.junit.jupiter.api.Test;

class RunsTest {
  @Test
  void countsTheValuesFromALimitAtEveryWidth() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 3_000; round++) {
      int width = round % (Integer.SIZE + 1);
      long end = 1L << width;
      long[] values = new long[random.nextInt(1, 700)];
      for (int i = 0; i < values.length; i++) {
        boolean repeats = i > 0 && i / 40 % 3 == 1;
        values[i] = repeats ? values[i - 1] : random.nextLong(end);
      }
      long near = values[random.nextInt(values.length)] + random.nextInt(2);
      long[] limits = {0, near, near, end - 1, end, end + 1};
      int limit = (int) Math.min(limits[random.nextInt(limits.length)], Integer.MAX_VALUE);
      Runs runs = runs(values, width);

      for (int from = 0; from < values.length; ) {
        int to = random.nextInt(from, values.length) + 1;
        assertThat(runs.skipCountingFrom(to - from, limit))
            .as("round %d", round)
            .isEqualTo(Arrays.stream(values, from, to).filter(value -> value >= limit).count());
        from = to;
      }
    }
  }

  private static Runs runs(long[] values, int width) throws IOException {
    RunLengthBitPackingHybridEncoder encoder =
        new RunLengthBitPackingHybridEncoder(width, 64, 4_096, new HeapByteBufferAllocator());
    for (long value : values) {
      encoder.writeInt((int) value);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    encoder.toBytes().writeAllTo(out);
    int length = out.size();
    out.write(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
    return new Runs(new Input(out.toByteArray(), 0, length), width);
  }
}
