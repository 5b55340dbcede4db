package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.index.BloomProbe;
import io.skim.internal.footer.index.BloomQuestions;
import io.skim.internal.footer.index.FileBloom;
import io.skim.internal.footer.index.IndexFiles;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Reads and caches an index's bloom filters for a probe, on the driver or on executors. */
record BloomReader(FanOut fanOut, Path directory, FactCache cache) implements BloomProbe.Reader {
  private static final FanOut.Job JOB = new FanOut.Job("skim bloom filters", 1, 8);

  private record Answer(List<Integer> lacking, @Nullable String failure) implements Serializable {}

  private record Ask(Path directory, FactCache cache)
      implements FanOut.Work<BloomQuestions, Answer> {
    @Override
    public Answer apply(Configuration conf, BloomQuestions batch) {
      try {
        IndexFiles files = IndexDirectory.at(directory, conf);
        List<FileBloom> filters =
            cache.load(
                directory,
                batch.filters(),
                () -> batch.load(files),
                all -> batch.filters().length());
        return new Answer(batch.lacking(filters, files), null);
      } catch (IOException | RuntimeException e) {
        return new Answer(List.of(), e.toString());
      }
    }
  }

  @Override
  public boolean isCached(BloomQuestions batch) {
    return cache.get(directory, batch.filters()) != null;
  }

  @Override
  public List<Integer> lacking(List<BloomQuestions> batches, boolean onDriver) {
    Ask ask = new Ask(directory, cache);
    IoPool.Mapping<BloomQuestions, Answer> here =
        batch -> ask.apply(fanOut.storage().conf(), batch);
    List<Answer> answers;
    if (!onDriver) {
      answers = fanOut.asJob(JOB, batches, directory, ask);
    } else if (batches.stream().allMatch(this::isCached)) {
      // This is over too soon to be worth watching from its start.
      answers = IoPool.map(batches, Storage.isLocal(directory), false, here);
    } else {
      answers = fanOut.onDriver(batches, directory, here);
    }
    answers.stream()
        .map(Answer::failure)
        .filter(Objects::nonNull)
        .forEach(why -> LoadedIndex.ignore(cache, directory, why));
    return answers.stream().flatMap(answer -> answer.lacking().stream()).toList();
  }
}
