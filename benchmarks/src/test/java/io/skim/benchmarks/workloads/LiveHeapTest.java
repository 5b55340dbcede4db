package io.skim.benchmarks.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveHeapTest {
  private static final int MEGABYTE = 1 << 20;

  @Test
  void keepsThePeakOfWhatWasHeld() {
    try (LiveHeap heap = new LiveHeap()) {
      List<byte[]> held = new ArrayList<>(List.of(new byte[32 * MEGABYTE]));
      heap.sample();
      held.clear();
      heap.sample();

      assertThat(heap.peakBytes() - heap.bytesAtStart()).isBetween(24L * MEGABYTE, 48L * MEGABYTE);
    }
  }
}
