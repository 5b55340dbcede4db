package io.skim.benchmarks.cluster;

import static org.apache.spark.sql.functions.col;

import io.skim.benchmarks.data.Shop;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Progress;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.RunOptions;
import io.skim.benchmarks.harness.Timed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Rewrites the shop's clicks with skim's clustering and with Spark's sort, and looks rows up. */
@Command(
    name = "cluster",
    sortOptions = false,
    description =
        "A write with clusterBy beside Spark's range sort, and the files that lookups open.")
public final class ClusterCommand implements Callable<Integer> {
  private static final List<String> COLUMNS = List.of("user_id", "product_id");
  private static final double MAX_TIME = 1.5;
  private static final double MAX_SHARE = 1.0 / 8;

  @Option(
      names = "--files",
      paramLabel = "N",
      description = "Files to write. Default: ${DEFAULT-VALUE}.")
  private int files = 256;

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Timed writes by each writer. Default: ${DEFAULT-VALUE}.")
  private int repeats = 3;

  @Option(
      names = "--lookups",
      paramLabel = "N",
      description = "Values to look up in each column. Default: ${DEFAULT-VALUE}.")
  private int lookups = 20;

  @Mixin private RunOptions options = new RunOptions();

  private record Result(String report, boolean met) {}

  @Override
  public Integer call() throws Exception {
    if (files < 1 || repeats < 1 || lookups < 1) {
      throw new BenchmarkException("Cannot run: --files, --repeats and --lookups start at 1.");
    }
    options.prepare();
    Shop shop = Shop.in(options.data());
    try (EmbeddedSpark spark = new EmbeddedSpark(List.of(Reader.SKIM), options.settings())) {
      shop.generate(spark.plainSession());
      if (options.generateOnly()) {
        return 0;
      }
      Path scratch = Files.createTempDirectory(options.data(), "cluster");
      try {
        Result result = options.profiled(() -> measure(spark, shop.table("clicks"), scratch));
        System.out.println(result.report());
        options.write("cluster.md", result.report());
        return options.exitStatus(result.met());
      } finally {
        PathUtils.deleteDirectory(scratch);
      }
    }
  }

  private Result measure(EmbeddedSpark spark, Path clicks, Path scratch) throws IOException {
    // Both writers read with Spark's reader, and write the same type of timestamp.
    SparkSession writing = spark.plainSession();
    writing.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    Dataset<Row> rows = writing.read().parquet(clicks.toString());
    Path sorted = scratch.resolve("sorted");
    Path clustered = scratch.resolve("clustered");
    List<Double> sparks = new ArrayList<>();
    List<Double> skims = new ArrayList<>();
    for (int round = 0; round <= repeats; round++) {
      // The first round compiles the code, on a part of the rows, and does not count.
      Dataset<Row> input = round == 0 ? rows.sample(0.05, 1) : rows;
      sparks.add(time(Reader.SPARK, sorting(input), sorted));
      skims.add(time(Reader.SKIM, clustering(input), clustered));
    }
    double sparksTime = Figures.median(sparks.subList(1, sparks.size()));
    double skimsTime = Figures.median(skims.subList(1, skims.size()));

    SparkSession reading = spark.session(Reader.SKIM).spark();
    Lookups inSorted = new Lookups(reading, sorted);
    Lookups inClustered = new Lookups(reading, clustered);
    MarkdownTable table =
        new MarkdownTable(List.of("", "Spark's sort", "clusterBy", "Ratio", "Must reach"));
    table.add(
        List.of(
            "Write, ms, against Spark's",
            Figures.whole(sparksTime),
            Figures.whole(skimsTime),
            Figures.ratio(skimsTime / sparksTime),
            target(skimsTime / sparksTime, MAX_TIME)));
    table.add(List.of("Files", "" + inSorted.files(), "" + inClustered.files(), "", ""));
    table.add(List.of("Smallest and largest, MB", inSorted.sizes(), inClustered.sizes(), "", ""));
    boolean met = skimsTime / sparksTime <= MAX_TIME;
    for (String column : COLUMNS) {
      Lookups.Expected expected = Lookups.Expected.of(rows, column, lookups);
      long most = inClustered.mostOpened(expected);
      double share = (double) most / inClustered.files();
      met &= share <= MAX_SHARE;
      table.add(
          List.of(
              "Most files opened for a `" + column + "`, against all",
              "" + inSorted.mostOpened(expected),
              "" + most,
              Figures.ratio(share),
              target(share, MAX_SHARE)));
    }
    return new Result("# Clustering\n\n" + spark.describe() + "\n\n" + table, met);
  }

  private DataFrameWriter<Row> sorting(Dataset<Row> rows) {
    Column[] keys = COLUMNS.stream().map(name -> col(name)).toArray(Column[]::new);
    return rows.repartitionByRange(files, keys)
        .sortWithinPartitions(keys)
        .write()
        .format("parquet");
  }

  private DataFrameWriter<Row> clustering(Dataset<Row> rows) {
    return rows.repartition(files)
        .write()
        .format("skim")
        .option("clusterBy", String.join(",", COLUMNS));
  }

  private static double time(Reader writer, DataFrameWriter<Row> write, Path to)
      throws IOException {
    if (Files.exists(to)) {
      PathUtils.deleteDirectory(to);
    }
    // This has Spark remove the last write's shuffle.
    System.gc();
    Timed run =
        Timed.run(
            writer,
            "write",
            () -> {
              write.save(to.toString());
              return List.of();
            });
    Progress.say("%s wrote in %s ms".formatted(writer.label(), Figures.whole(run.millis())));
    return run.millis();
  }

  private static String target(double value, double most) {
    return "at most " + most + (value <= most ? "" : ", MISSED");
  }
}
