package io.skim.spark.internal.read;

import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterStatistics;
import io.skim.internal.footer.ScanFilter;
import io.skim.internal.footer.Selection;
import io.skim.internal.pages.ParquetFile;
import io.skim.internal.pages.ParquetFiles;
import io.skim.internal.pages.RowSelector;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task sets up once for all of its files, where Spark's reader does so for each. */
final class ReadContext implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ReadContext.class);

  final ReadPlan plan;
  final Decoders decoders;
  final RowProbe probe;
  final Map<Metric, Long> counts = new EnumMap<>(Metric.class);

  private final FooterStatistics statistics;
  private @Nullable Configuration conf;
  private @Nullable CompressionCodecFactory codecs;
  private @Nullable ParquetFiles files;

  ReadContext(ReadPlan plan) {
    this.plan = plan;
    this.decoders = new Decoders(plan.decoding(), this::conf);
    this.probe = new RowProbe(plan.filter().columns(), plan.schema().data(), decoders);
    this.statistics = new FooterStatistics(plan.filter().columns());
  }

  void count(Metric metric, long amount) {
    counts.merge(metric, amount, Long::sum);
  }

  /** The task's own configuration, which it may change. */
  Configuration conf() {
    if (conf == null) {
      conf = Storage.restore(plan.conf());
    }
    return conf;
  }

  ParquetFile parse(OpenFile file) throws IOException {
    if (files == null) {
      codecs = HadoopCodecs.newFactory(conf(), 0);
      Selection selection = Selection.only(ScanFilter.requests(plan.filter().columns()));
      files =
          new ParquetFiles(
              selection,
              codecs,
              conf().getBoolean(ParquetInputFormat.PAGE_VERIFY_CHECKSUM_ENABLED, false));
    }
    ParquetFiles.Library library =
        () ->
            new ParquetFileReader(
                file,
                HadoopReadOptions.builder(conf(), file.path())
                    .withRecordFilter(FilterCompat.NOOP)
                    .build());
    AtomicBoolean said = new AtomicBoolean();
    ParquetFile parsed =
        files.open(
            file.tail(),
            file::read,
            library,
            cause -> {
              if (!said.getAndSet(true)) {
                LOG.warn(
                    "Reading {} without some of its optional metadata: {}",
                    file,
                    Storage.display(cause));
              }
            });
    if (parsed.footer() != null
        && conf().get(DecryptionPropertiesFactory.CRYPTO_FACTORY_CLASS_PROPERTY_NAME) != null) {
      // Whoever set up decryption may have forbidden plain files, which only parquet-java knows.
      library.open().close();
    }
    return parsed;
  }

  /** What selects rows by a footer, or null if there is none or the filter cannot skip. */
  @Nullable RowSelector selector(@Nullable Footer footer) {
    Settings on = plan.settings();
    RowSelector.Switches use =
        new RowSelector.Switches(
            on.isOn(Setting.STATISTICS),
            on.isOn(Setting.PAGE_INDEX),
            on.isOn(Setting.BLOOM_FILTER),
            on.isOn(Setting.DICTIONARY));
    return footer == null || !plan.filter().predicate().canSkip()
        ? null
        : new RowSelector(plan.filter(), use, statistics, footer);
  }

  @Override
  public void close() throws IOException {
    try {
      decoders.close();
    } finally {
      if (codecs != null) {
        codecs.release();
        codecs = null;
        files = null;
      }
    }
  }
}
