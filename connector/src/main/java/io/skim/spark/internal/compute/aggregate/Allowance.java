package io.skim.spark.internal.compute.aggregate;

import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;

/** The memory that a task's groups take, as Spark accounts for it. */
public final class Allowance extends MemoryConsumer {
  private final long most;

  public Allowance(TaskMemoryManager task, long most) {
    super(task, task.pageSizeBytes(), MemoryMode.ON_HEAP);
    this.most = most;
  }

  /** Asks to hold so many bytes in all, and tells whether that is allowed. */
  boolean covers(long bytes) {
    long more = Math.min(bytes, most) - getUsed();
    if (more > 0) {
      acquireMemory(more);
    }
    return bytes <= getUsed();
  }

  public void release() {
    freeMemory(getUsed());
  }

  /** Groups cannot be handed on in the middle of a batch. They are, once they are refused more. */
  @Override
  public long spill(long size, MemoryConsumer trigger) {
    return 0;
  }
}
