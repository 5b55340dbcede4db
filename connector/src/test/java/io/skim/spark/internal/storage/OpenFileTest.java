package io.skim.spark.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.internal.footer.ByteRange;
import io.skim.internal.footer.FileVersion;
import io.skim.spark.testing.MemoryStore;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.io.SeekableInputStream;
import org.junit.jupiter.api.Test;

class OpenFileTest {
  private static final int LENGTH = 200_000;
  private static final int FOOTER = 3_000;
  private static final byte[] CONTENT = MemoryStore.file(LENGTH, FOOTER);

  private final MemoryStore store = new MemoryStore("hdfs://memory");
  private final FileVersion file = store.put("a", CONTENT, 1);

  @Test
  void readsNoByteBeyondTheFooterWhereReadsAreCheap() throws IOException {
    OpenFile.open(store.conf(), file, 0).close();
    assertThat(store.drain()).containsExactly("open", "read 8", "read 3000", "status");

    OpenFile.open(store.conf(), file, FOOTER).close();
    assertThat(store.drain()).containsExactly("open", "read 3008", "status");

    OpenFile.readTail(store.conf(), file, 10 * FOOTER);
    assertThat(store.drain()).containsExactly("open", "read 8", "read 3000", "status");
  }

  @Test
  void readsASmallObjectInOneRequestAndOnlyItsEndForAFooter() throws IOException {
    MemoryStore objects = new MemoryStore("gs://memory");
    FileVersion small = objects.put("a", MemoryStore.file(32_000, FOOTER), 1);

    try (OpenFile open = OpenFile.open(objects.conf(), small, 0)) {
      open.read(List.of(new ByteRange(4, 100), new ByteRange(9_000, 100)), new Arena());
    }
    assertThat(objects.drain()).containsExactly("open", "read 32000", "status");

    OpenFile.readTail(objects.conf(), small, FOOTER - 100);
    assertThat(objects.drain()).containsExactly("open", "read 4908", "status");
  }

  @Test
  void fetchesRangesThatTouchAtOnceAndNothingThatTheTailHolds() throws IOException {
    int tail = LENGTH - FOOTER - 8;
    List<ByteRange> ranges =
        List.of(
            new ByteRange(4, 10),
            new ByteRange(14, 0),
            new ByteRange(14, 20),
            new ByteRange(100, 7),
            new ByteRange(tail - 5, 50),
            new ByteRange(LENGTH - 9, 9));
    try (OpenFile open = OpenFile.open(store.conf(), file, 0)) {
      store.drain();

      assertThat(open.read(ranges, new Arena()))
          .isEqualTo(
              ranges.stream()
                  .map(range -> ByteBuffer.wrap(CONTENT, (int) range.offset(), range.length()))
                  .toList());
      assertThat(store.drain()).containsExactly("read 30", "read 7", "read 5");
      assertThatThrownBy(() -> open.read(List.of(new ByteRange(LENGTH - 1, 2)), new Arena()))
          .isInstanceOf(EOFException.class);
    }
  }

  @Test
  void fillsTheBufferAcrossTheEdgeOfTheTail() throws IOException {
    try (OpenFile open = OpenFile.open(store.conf(), file, 0);
        SeekableInputStream in = open.newStream()) {
      int from = LENGTH - open.tail().bytes().length - 40;
      byte[] buffer = new byte[100];
      in.seek(from);

      assertThat(in.read(buffer)).isEqualTo(100);
      assertThat(buffer).isEqualTo(Arrays.copyOfRange(CONTENT, from, from + 100));
    }
  }

  @Test
  void asksNothingMoreOfAStoreThatFails() {
    store.goDown();

    assertThatThrownBy(() -> OpenFile.readTail(store.conf(), file, 0))
        .hasMessageContaining("to open");
    assertThat(store.drain()).containsExactly("open");
  }
}
