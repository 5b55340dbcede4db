package io.skim.internal.pages.decode;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.parquet.io.ParquetDecodingException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ColumnReaderTest {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** Some of a chunk's rows: all, scattered ones, or a few runs. */
  private static BitSet choose(Random random, int rows) {
    BitSet chosen = new BitSet();
    double share = List.of(1.0, 0.5, 0.1, 0.01, 0.0).get(random.nextInt(5));
    IntStream.range(0, rows).filter(row -> random.nextDouble() < share).forEach(chosen::set);
    for (int run = random.nextInt(3); run > 0; run--) {
      int start = random.nextInt(rows);
      chosen.set(start, Math.min(start + random.nextInt(100), rows));
    }
    return chosen;
  }

  private static boolean holdsAny(RandomChunk.Stored page, BitSet chosen) {
    return !chosen.get(page.start, page.end).isEmpty();
  }

  /** Reads rows in windows of a size, and hands each row on with its values and position. */
  private static void read(
      ColumnReader reader, BitSet chosen, int window, ObjIntConsumer<Values> each) {
    Values values = new Values();
    for (int first = chosen.nextSetBit(0); first >= 0; first = chosen.nextSetBit(first + window)) {
      Rows rows = new Rows(0);
      rows.first = first;
      rows.positions = chosen.get(first, first + window).stream().toArray();
      rows.count = rows.positions.length;
      reader.read(rows, values);
      Arrays.stream(rows.positions).forEach(position -> each.accept(values, position));
    }
  }

  private static Object value(Values values, int at) {
    if (values.dictionary != null) {
      Object entry = value(values.dictionary, values.ids[at]);
      return entry == null && !values.hasNulls ? "a NULL that was not announced" : entry;
    } else if (values.hasNulls && values.nulls[at]) {
      return null;
    } else if (values.elements != null) {
      return IntStream.range(values.starts[at], values.starts[at] + values.lengths[at])
          .mapToObj(element -> value(values.elements, element))
          .toList();
    }
    return values.isBytes
        ? HexFormat.of().formatHex(values.bytes(at))
        : (Object) values.numbers[at];
  }

  @Test
  void givesTheValuesOfAnyRowsAndOpensOnlyTheirPages() throws IOException {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      RandomChunk chunk = new RandomChunk(random);
      BitSet chosen = choose(random, chunk.rows.size());
      boolean leavesOut = chunk.placed && random.nextBoolean();
      List<Object> read = new ArrayList<>();
      read(
          chunk.reader(
              chunk.pages.stream().filter(page -> !leavesOut || holdsAny(page, chosen)).toList()),
          chosen,
          List.of(1, 7, 100, 4_096).get(random.nextInt(4)),
          (values, at) -> read.add(value(values, at)));

      assertThat(read)
          .as("seed %d", seed)
          .isEqualTo(chosen.stream().mapToObj(chunk.rows::get).toList());
      // Without their places, only its levels tell which rows a page of lists holds.
      if (chunk.placed || !chunk.isList) {
        assertThat(chunk.pages)
            .as("seed %d", seed)
            .allMatch(page -> page.opened == holdsAny(page, chosen));
      }
    }
  }

  @Test
  void handsOnIdsWhereEveryPageHasThem() throws IOException {
    int checked = 0;
    for (int seed = 0; checked < 10; seed++) {
      RandomChunk chunk = new RandomChunk(new Random(seed * 0x9E3779B97F4A7C15L));
      if (!chunk.isList
          && chunk.pages.stream().allMatch(page -> page.encoding().usesDictionary())) {
        Values values = new Values();
        chunk.reader(chunk.pages).read(Rows.all(chunk.rows.size()), values);
        assertThat(values.dictionary.size).isEqualTo(chunk.dictionary.values + 1);
        assertThat(values.numbers.length + values.data.length).isZero();
        checked++;
      }
    }
  }

  /** For a longer run, set {@code skim.fuzz.chunks}. */
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void damageGivesSomeValuesOrAnErrorThatNamesTheColumn() throws IOException {
    int errors = 0;
    int chunks = Integer.getInteger("skim.fuzz.chunks", 150);
    for (int seed = 0; seed < chunks; seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      RandomChunk chunk = new RandomChunk(random);
      for (int round = 0; round < 20; round++) {
        RandomChunk.Stored page =
            round % 5 == 0 ? chunk.dictionary : chunk.pages.get(random.nextInt(chunk.pages.size()));
        byte[] body = page.body;
        int count = page.values;
        damage(page, random);
        BitSet chosen = choose(random, chunk.rows.size());
        long before = THREADS.getCurrentThreadAllocatedBytes();
        try {
          read(chunk.reader(chunk.pages), chosen, 1_024, (values, at) -> touch(values, at));
        } catch (ParquetDecodingException e) {
          assertThat(e).hasMessageContaining("column st.c");
          errors++;
        }
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
            .as("bytes allocated, seed %d", seed)
            .isLessThan(32 << 20);
        page.body = body;
        page.values = count;
      }
    }
    assertThat(errors).isGreaterThan(chunks * 3);
  }

  /** Fails if a value lies outside its arrays. */
  private static void touch(Values values, int at) {
    if (values.dictionary != null) {
      touch(values.dictionary, Objects.checkIndex(values.ids[at], values.dictionary.size));
    } else if (values.elements != null) {
      Objects.checkFromIndexSize(values.starts[at], values.lengths[at], values.elements.size);
    } else if (values.isBytes && !values.nulls[at]) {
      Objects.checkFromIndexSize(values.starts[at], values.lengths[at], values.data.length);
    }
  }

  private static void damage(RandomChunk.Stored page, Random random) {
    int kind = page.body.length == 0 ? 0 : random.nextInt(5);
    if (kind == 0) {
      page.values = List.of(-1, 0, page.values + 9, Integer.MAX_VALUE).get(random.nextInt(4));
    } else if (kind == 1) {
      page.body = Arrays.copyOf(page.body, random.nextInt(page.body.length));
    } else {
      page.body = page.body.clone();
      // Lengths and headers are mostly near the start.
      int at = random.nextInt(kind == 2 ? page.body.length : Math.min(page.body.length, 24));
      for (int end = Math.min(at + random.nextInt(1, 6), page.body.length); at < end; at++) {
        page.body[at] = (byte) (kind == 3 ? 0xff : random.nextInt());
      }
    }
  }
}
