package io.skim.spark.internal.facts;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.storage.Shipped;
import io.skim.spark.internal.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** Fetches many footers on executors, as a job of the calling thread's job group. */
final class FooterJob implements Function<byte[], byte[]> {
  private static final long serialVersionUID = 1;
  private static final int MIN_FILES_PER_TASK = 64;
  private static final int MAX_FILES_PER_TASK = 2_000;

  private final Broadcast<String[]> conf;
  private final Selection selection;

  private FooterJob(Broadcast<String[]> conf, Selection selection) {
    this.conf = conf;
    this.selection = selection;
  }

  /** The footers in the order of the files, with null for one that could not be had. */
  static @Nullable Footer[] run(
      SparkContext context, Storage storage, List<FileVersion> files, Selection selection) {
    int even = (files.size() - 1) / context.defaultParallelism() + 1;
    int perTask = Math.max(MIN_FILES_PER_TASK, Math.min(even, MAX_FILES_PER_TASK));
    List<byte[]> tasks = new ArrayList<>();
    for (int from = 0; from < files.size(); from += perTask) {
      int to = Math.min(from + perTask, files.size());
      tasks.add(Shipped.toBytes(files.subList(from, to).toArray(FileVersion[]::new)));
    }
    List<byte[]> results =
        JavaSparkContext.fromSparkContext(context)
            .parallelize(tasks, tasks.size())
            .setName("skim footers")
            .map(new FooterJob(storage.broadcast(context), selection))
            .collect();
    @Nullable Footer[] footers = new Footer[files.size()];
    for (int task = 0; task < results.size(); task++) {
      @Nullable Footer[] part = Shipped.fromBytes(results.get(task));
      System.arraycopy(part, 0, footers, task * perTask, part.length);
    }
    return footers;
  }

  @Override
  public byte[] call(byte[] task) {
    FileVersion[] files = Shipped.fromBytes(task);
    FooterFetcher fetcher = new FooterFetcher(Storage.restore(conf), new FooterParser(), selection);
    return Shipped.toBytes(FooterFetcher.forEach(Arrays.asList(files), fetcher::fetch));
  }
}
