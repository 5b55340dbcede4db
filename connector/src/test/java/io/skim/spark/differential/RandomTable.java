package io.skim.spark.differential;

import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A random partitioned table. Its files differ in columns, encodings and the sizes of row groups
 * and pages. It has many small containers and few distinct values, so that nearly every constant is
 * the bound of one container and lies just beside that of another.
 */
final class RandomTable {
  /** The rows of most row groups. */
  static final int GROUP_ROWS = 24;

  /** So many tables, from seed 1 on, hold every kind of column between them. */
  private static final int TABLES_FOR_ALL_KINDS = 3;

  private static final int IDS_PER_FILE = 10_000;

  /**
   * A row that queries can aim at.
   *
   * @param values for each column's name, the place of its value among those of its kind, or {@link
   *     RandomValues#NULL}
   */
  record Row(long id, boolean atEdge, Map<String, Integer> values) {}

  /** How a file is cut up and encoded. A page size in bytes cuts each column at other rows. */
  private record Cut(int rows, int groupRows, int pageRows, int pageBytes, boolean dictionary) {}

  private final Random random;
  private final Lake lake;
  private final List<ColumnKind> kinds = new ArrayList<>(List.of(ColumnKind.DENSE));
  private final ColumnKind field;
  private final List<List<Row>> groups = new ArrayList<>();
  private final Path path = Lake.directory();

  RandomTable(long seed, Random random, Lake lake) {
    this.random = random;
    this.lake = lake;
    List<ColumnKind> all = new ArrayList<>(ColumnKind.ALL);
    Collections.shuffle(all, new Random(Math.floorDiv(seed - 1, TABLES_FOR_ALL_KINDS)));
    IntStream.range(0, all.size())
        .filter(i -> (i - seed) % TABLES_FOR_ALL_KINDS == 0)
        .forEach(i -> kinds.add(all.get(i)));
    field = pick(all);
    int large = pick(List.of(400, 600));
    List<Cut> cuts =
        new ArrayList<>(
            List.of(
                new Cut(5 * GROUP_ROWS, GROUP_ROWS, 8, 1 << 20, true),
                new Cut(4 * GROUP_ROWS, GROUP_ROWS, 6, 1 << 20, false),
                new Cut(3 * GROUP_ROWS + 1, GROUP_ROWS, GROUP_ROWS, 1 << 20, true),
                new Cut(4 * GROUP_ROWS, 4 * GROUP_ROWS, 12, 64, false),
                // Several batches, and with a dictionary one that overflows.
                new Cut(large, large, pick(List.of(200, large)), 1 << 20, random.nextBoolean()),
                new Cut(random.nextInt(2), GROUP_ROWS, 8, 1 << 20, true)));
    Collections.shuffle(cuts, random);
    for (int file = 0; file < cuts.size(); file++) {
      writeFile(file, cuts.get(file));
    }
  }

  Path path() {
    return path;
  }

  int rows() {
    return groups.stream().mapToInt(List::size).sum();
  }

  /** The rows of the row group with the least ids. */
  int rowsOfFirstGroup() {
    return groups.get(0).size();
  }

  /** A row of any row group, each as likely as another. Half the time it starts or ends a page. */
  Row randomRow() {
    List<Row> group = pick(groups);
    return pick(random.nextBoolean() ? group : group.stream().filter(Row::atEdge).toList());
  }

  String schema() {
    String columns =
        kinds.stream()
            .map(kind -> kind.name() + " " + kind.type())
            .collect(Collectors.joining(", "));
    return "rid BIGINT, %s, st STRUCT<%s: %s, k: BIGINT>, xs ARRAY<STRING>, m MAP<BIGINT, BOOLEAN>, p INT, q STRING"
        .formatted(columns, field.name(), field.type());
  }

  /** The columns and nested fields that can be compared, other than the row's id. */
  List<ColumnKind> columns() {
    List<ColumnKind> all = new ArrayList<>(kinds);
    all.add(field.nested());
    all.addAll(ColumnKind.PARTITIONS);
    return all;
  }

  /** The top-level columns that an index can have bloom filters for. */
  List<String> bloomColumns() {
    return kinds.stream().map(ColumnKind::name).filter(name -> !name.equals("bool")).toList();
  }

  private void writeFile(int file, Cut cut) {
    // A place of -1 stands for the NULL partition.
    int p = random.nextInt(-1, 4);
    int q = random.nextInt(-1, 3);
    long first = (long) file * IDS_PER_FILE;
    List<Row> own = new ArrayList<>();
    for (int row = 0; row < cut.rows(); row++) {
      int inPage = row % cut.groupRows() % cut.pageRows();
      boolean atEdge = inPage == 0 || inPage == cut.pageRows() - 1 || row == cut.rows() - 1;
      own.add(new Row(first + row, atEdge, new HashMap<>(Map.of("p", p, "q", q))));
    }
    for (int row = 0; row < own.size(); row += cut.groupRows()) {
      groups.add(own.subList(row, Math.min(row + cut.groupRows(), own.size())));
    }

    List<String> items = new ArrayList<>(List.of("id rid"));
    for (ColumnKind kind : kinds) {
      // A file may lack a column, and where Spark can widen it may hold a narrower type.
      if (kind.name().equals("i64") && random.nextInt(4) == 0 && Lake.isAtLeast("4.0")) {
        items.add("int(id % 3) i64");
      } else if (random.nextInt(12) > 0) {
        items.add(values(kind, cut, own) + " " + kind.name());
      }
    }
    items.add(
        "if(id %% %d = 1, NULL, named_struct('%s', %s, 'k', id)) st"
            .formatted(pick(List.of(1, 1, 37)), field.name(), values(field.nested(), cut, own)));
    items.add(
        "if(id % 5 = 0, NULL, array_repeat(if(id % 7 = 0, NULL, string(id)), int(id % 4))) xs");
    items.add("map(id, id % 3 = 0) m");
    // The filter lets a file have no rows although its range has one.
    String query =
        "SELECT %s FROM range(%d, %d, 1, 1) WHERE id < %d"
            .formatted(String.join(", ", items), first, first + cut.rows() + 1, first + cut.rows());
    String directory =
        "p=%s/q=%s"
            .formatted(
                p < 0 ? "__HIVE_DEFAULT_PARTITION__" : List.of(-1, 0, 2, 199).get(p),
                q < 0 ? "__HIVE_DEFAULT_PARTITION__" : List.of("a", "ab", "b").get(q));
    Disk.copy(
        Disk.files(write(query, cut)).get(0), path.resolve(directory).resolve(file + ".parquet"));
  }

  private Path write(String query, Cut cut) {
    Map<String, String> options = new HashMap<>();
    // parquet-java looks at sizes only every so many rows, and then finds a block of 1 byte full.
    boolean oneGroup = cut.groupRows() >= cut.rows();
    options.put("parquet.block.size", oneGroup ? "1000000" : "1");
    options.put("parquet.page.size.row.check.min", oneGroup ? "3" : "" + cut.groupRows());
    options.put("parquet.page.row.count.limit", "" + cut.pageRows());
    options.put("parquet.page.size", "" + cut.pageBytes());
    options.put("parquet.enable.dictionary", "" + cut.dictionary());
    options.put("parquet.dictionary.page.size", cut.rows() > 5 * GROUP_ROWS ? "64" : "100000");
    options.put("parquet.writer.version", pick(List.of("v1", "v2")));
    options.put("compression", pick(List.of("none", "snappy")));
    // A chunk that is all in its dictionary gets no bloom filter.
    options.put("parquet.bloom.filter.enabled", "" + (!cut.dictionary() || random.nextBoolean()));
    options.put("parquet.bloom.filter.max.bytes", "64");
    options.put("parquet.statistics.truncate.length", pick(List.of("2", "1000")));
    String rebase = pick(List.of("LEGACY", "CORRECTED", "CORRECTED"));
    return lake.set(
            "spark.sql.parquet.outputTimestampType",
            pick(List.of("INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS")))
        .set("spark.sql.parquet.writeLegacyFormat", random.nextInt(4) == 0)
        .set("spark.sql.parquet.datetimeRebaseModeInWrite", rebase)
        .set("spark.sql.parquet.int96RebaseModeInWrite", rebase)
        .write(query, IDS_PER_FILE, options);
  }

  /** Draws a column's values for a file's rows, and gives SQL that looks each up by a letter. */
  private String values(ColumnKind kind, Cut cut, List<Row> own) {
    int[] places =
        new RandomValues(random, kind.values().size())
            .draw(cut.rows(), cut.groupRows(), cut.pageRows());
    StringBuilder letters = new StringBuilder();
    for (int row = 0; row < places.length; row++) {
      own.get(row).values().put(kind.name(), places[row]);
      letters.append((char) ('B' + places[row]));
    }
    return "array(NULL, %s)[ascii(substr('%sA', int(id %% %d) + 1, 1)) - ascii('A')]"
        .formatted(String.join(", ", kind.values()), letters, IDS_PER_FILE);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
