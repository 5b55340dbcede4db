package io.skim.spark.internal.read;

import io.skim.spark.internal.bridge.ByName;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.layout.Layout;
import io.skim.spark.layout.Split;
import java.io.IOException;
import java.io.Serializable;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Brings a layout's data to its instance in a task. Each task has its own copy of this. */
public final class LayoutHandoff implements Serializable {
  private static final long serialVersionUID = 1;

  private final String layoutClass;
  private final byte[] sharedData;
  private transient @Nullable Layout layout;

  public LayoutHandoff(Layout layout, byte[] sharedData) {
    this.layoutClass = layout.getClass().getName();
    this.sharedData = sharedData;
  }

  void beforeRead(FileSplit split, Configuration conf) {
    try {
      if (layout == null) {
        layout = ByName.instance(layoutClass, Layout.class);
      }
      layout.beforeRead(
          new Handed(
              OpenFile.path(split.file()),
              split.start(),
              split.length(),
              sharedData,
              Objects.requireNonNull(split.layoutData()),
              conf));
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      throw new IllegalStateException(
          "Cannot read %s: layout %s failed on the executor: %s"
              .formatted(Storage.display(split.file().uri()), layoutClass, Storage.display(e)),
          Storage.withoutPasswords(e));
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Handed(
      Path path,
      long start,
      long length,
      byte[] sharedData,
      byte[] splitData,
      Configuration hadoopConf)
      implements Split {}
}
