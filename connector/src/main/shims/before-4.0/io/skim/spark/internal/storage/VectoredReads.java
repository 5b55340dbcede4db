package io.skim.spark.internal.storage;

import io.skim.internal.footer.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** The Hadoop of Spark 3.5 cannot fetch several ranges at once. */
final class VectoredReads {
  private VectoredReads() {}

  static @Nullable List<ByteBuffer> read(FSDataInputStream in, List<ByteRange> ranges)
      throws IOException {
    return null;
  }
}
