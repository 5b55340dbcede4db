package io.skim.spark.internal.read;

import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.expression.FooterSummaries;
import io.skim.spark.internal.expression.ScanFilter;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.jspecify.annotations.Nullable;

/** What a task sets up once for all of its files, where Spark's reader does so for each. */
final class ReadContext implements Closeable {
  final ReadPlan plan;
  final FooterParser parser = new FooterParser();
  final FooterSummaries summaries = new FooterSummaries();
  final Selection selection;
  final Decoders decoders = new Decoders(this);
  final RowProbe probe = new RowProbe(this);
  final Map<Metric, Long> counts = new EnumMap<>(Metric.class);

  private @Nullable Configuration conf;
  private @Nullable CompressionCodecFactory codecs;
  private @Nullable ParquetReadOptions options;

  ReadContext(ReadPlan plan) {
    this.plan = plan;
    this.selection = Selection.only(ScanFilter.requests(plan.filter().columns()));
  }

  boolean isOn(Setting setting) {
    return plan.settings().isOn(setting);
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

  ParquetReadOptions options(Path file) {
    if (codecs == null) {
      codecs = HadoopCodecs.newFactory(conf(), 0);
    }
    // Keys may differ from file to file.
    if (options == null
        || conf().get(DecryptionPropertiesFactory.CRYPTO_FACTORY_CLASS_PROPERTY_NAME) != null) {
      options =
          HadoopReadOptions.builder(conf(), file)
              .withRecordFilter(FilterCompat.NOOP)
              .withCodecFactory(new Borrowed(codecs))
              .build();
    }
    return options;
  }

  @Override
  public void close() throws IOException {
    try {
      decoders.close();
    } finally {
      if (codecs != null) {
        codecs.release();
        codecs = null;
        options = null;
      }
    }
  }

  /** Codecs that outlive the reader of one file. */
  private record Borrowed(CompressionCodecFactory codecs) implements CompressionCodecFactory {
    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
      return codecs.getCompressor(codec);
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
      return codecs.getDecompressor(codec);
    }

    @Override
    public void release() {
      // The task releases them.
    }
  }
}
