package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Reader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Lays out speeds: times for Spark and skim, and a ratio for each reader beside Spark's. */
public final class SpeedTable {
  private SpeedTable() {}

  public static Findings findings(
      String title, String note, List<Reader> readers, List<Speeds> rows) {
    boolean hasBaseline = readers.contains(Reader.SPARK);
    boolean judged = hasBaseline && readers.contains(Reader.SKIM);
    boolean paired = readers.containsAll(List.of(Reader.SKIM, Reader.COMET, Reader.BOTH));
    List<Reader> timed =
        readers.stream()
            .filter(r -> !hasBaseline || r == Reader.SPARK || r == Reader.SKIM)
            .toList();
    List<Reader> rated = readers.stream().filter(r -> hasBaseline && r != Reader.SPARK).toList();

    List<String> header = new ArrayList<>(List.of("Query"));
    timed.forEach(reader -> header.add(reader.label() + ", ms"));
    rated.forEach(reader -> header.add(reader.label()));
    if (judged) {
      header.addAll(List.of("Target", "Result"));
    }
    if (paired) {
      header.addAll(List.of("Together / better apart", "At most " + Speeds.TOGETHER_AT_MOST));
    }
    MarkdownTable table = new MarkdownTable(header);
    List<Outcome> outcomes = new ArrayList<>();
    for (Speeds row : rows) {
      List<String> cells = new ArrayList<>(List.of(row.title()));
      timed.forEach(r -> cells.add(Figures.whole(Objects.requireNonNull(row.millis().get(r)))));
      rated.forEach(reader -> cells.add(Figures.ratio(row.of(reader).orElseThrow())));
      if (judged) {
        cells.add(BigDecimal.valueOf(row.target()).stripTrailingZeros().toPlainString());
        cells.add(row.outcome().label());
      }
      outcomes.add(row.outcome());
      if (paired) {
        cells.addAll(List.of(Figures.ratio(row.together()), row.outcomeTogether().label()));
        outcomes.add(row.outcomeTogether());
      }
      table.add(cells);
    }
    String compared =
        readers.size() > 1 ? " All answers agree." : " With one reader, no answers were compared.";
    String ratios = rated.isEmpty() ? "" : " Ratios are speed, where Spark's reader is 1.";
    return new Findings(
        title, note + ratios + compared, table, outcomes, rated.isEmpty() ? List.of() : rows);
  }
}
