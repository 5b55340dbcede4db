package io.skim.spark.internal.read;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;

/** Keeps a task's latest decoders, so that files alike share their vectors and schema mapping. */
final class Decoders implements Closeable {
  private static final int MAX_KEPT = 4;

  private record Kept(FileDialect dialect, StructType columns, BatchDecoder decoder) {}

  private final ReadPlan.Decoding decoding;
  private final Supplier<Configuration> conf;
  // The most recently used is last.
  private final List<Kept> kept = new ArrayList<>();

  Decoders(ReadPlan.Decoding decoding, Supplier<Configuration> conf) {
    this.decoding = decoding;
    this.conf = conf;
  }

  /** A decoder that is ready for a row group. */
  BatchDecoder get(FileDialect dialect, StructType columns) throws IOException {
    for (int i = kept.size() - 1; i >= 0; i--) {
      Kept candidate = kept.get(i);
      if (candidate.columns().equals(columns) && candidate.dialect().equals(dialect)) {
        kept.remove(i);
        if (candidate.decoder().isIdle()) {
          kept.add(candidate);
          return candidate.decoder();
        }
        candidate.decoder().close();
      }
    }
    if (kept.size() == MAX_KEPT) {
      kept.remove(0).decoder().close();
    }
    BatchDecoder decoder = new BatchDecoder(dialect, columns, conf.get(), decoding);
    kept.add(new Kept(dialect, columns, decoder));
    return decoder;
  }

  @Override
  public void close() throws IOException {
    while (!kept.isEmpty()) {
      kept.remove(0).decoder().close();
    }
  }
}
