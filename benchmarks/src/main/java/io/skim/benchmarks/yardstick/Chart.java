package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Speeds;
import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** Draws speeds as SVG: a row for each query, a mark for each reader, on a logarithmic axis. */
final class Chart {
  private static final int WIDTH = 860;
  private static final int LEFT = 236;
  private static final int RIGHT = 780;
  private static final int TOP = 92;
  private static final int ROW = 25;
  private static final String BOLD = "font-weight='bold'";
  private static final String INK = "#24292f";
  private static final String FAINT = "#57606a";
  private static final String SKIM = "#0b62c4";

  private final StringBuilder svg = new StringBuilder();
  private final List<Findings> sections;
  private final List<Reader> readers;
  private final double lowest;
  private final double highest;

  private Chart(List<Findings> sections) {
    this.sections = sections;
    List<Speeds> rows = sections.stream().flatMap(section -> section.speeds().stream()).toList();
    this.readers =
        rows.stream()
            .flatMap(row -> row.millis().keySet().stream())
            .filter(reader -> reader != Reader.SPARK)
            .distinct()
            .sorted()
            .toList();
    DoubleSummaryStatistics speeds =
        rows.stream()
            .flatMapToDouble(row -> readers.stream().flatMapToDouble(r -> row.of(r).stream()))
            .summaryStatistics();
    this.lowest = Math.min(speeds.getMin(), 1) / 1.3;
    this.highest = Math.max(speeds.getMax(), 2) * 1.3;
  }

  /** Each section must have speeds beside Spark's. */
  static String draw(List<Findings> sections, String caption) {
    return new Chart(sections).draw(caption);
  }

  private String draw(String caption) {
    int bottom = TOP + ROW * sections.stream().mapToInt(s -> s.speeds().size() + 1).sum();
    int height = bottom + 52;
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" role="img" width="%s" height="%s" \
        viewBox="0 0 %1$s %2$s" font-family="Helvetica, Arial, sans-serif" font-size="13">
        <title>Speed of each reader, where Spark's Parquet reader is 1</title>
        <rect width="100%%" height="100%%" rx="6" fill="#fff"/>
        """
            .formatted(WIDTH, height));
    text(20, 32, "Speed, where Spark's Parquet reader is 1", INK, "font-size='18' " + BOLD);
    for (int i = 0; i < readers.size(); i++) {
      Reader reader = readers.get(readers.size() - 1 - i);
      mark(reader, 27 + 125 * i, 57);
      text(40 + 125 * i, 61.5, reader.label(), INK, "");
    }
    axis(bottom);
    int y = TOP + ROW / 2;
    for (Findings section : sections) {
      text(20, y + 4.5, section.title(), INK, BOLD);
      y += ROW;
      for (Speeds row : section.speeds()) {
        row(row, y);
        y += ROW;
      }
    }
    text(20, height - 14, caption, FAINT, "font-size='11'");
    return svg.append("</svg>\n").toString();
  }

  /** Ticks at 1, 2 and 5 of each decade. */
  private void axis(int bottom) {
    for (int power = (int) Math.floor(Math.log10(lowest)); power <= Math.log10(highest); power++) {
      for (int step : List.of(1, 2, 5)) {
        BigDecimal tick = BigDecimal.valueOf(step).scaleByPowerOfTen(power);
        if (tick.doubleValue() >= lowest && tick.doubleValue() <= highest) {
          boolean baseline = step == 1 && power == 0;
          double x = x(tick.doubleValue());
          line(x, TOP, x, bottom, baseline ? INK : "#e4e7eb", 1);
          String label = tick.toPlainString() + "×";
          text(x, bottom + 17, label, FAINT, "text-anchor='middle'");
          if (baseline) {
            text(x, TOP - 6, "Spark", INK, "text-anchor='middle'");
          }
        }
      }
    }
  }

  private void row(Speeds row, int y) {
    text(32, y + 4.5, row.title().replace("`", ""), INK, "");
    row.of(Reader.SKIM)
        .ifPresent(
            speed -> {
              line(x(1), y, x(speed), y, "#bcd7f5", 5);
              String label = Figures.ratio(speed) + "×";
              text(WIDTH - 20, y + 4.5, label, SKIM, "text-anchor='end' " + BOLD);
            });
    // skim, the last, is drawn first: the peers' outlines stay visible on top of it.
    for (int i = readers.size() - 1; i >= 0; i--) {
      Reader reader = readers.get(i);
      row.of(reader).ifPresent(speed -> mark(reader, x(speed), y));
    }
  }

  /** Shapes differ as well as colours, for readers who cannot tell the colours apart. */
  private void mark(Reader reader, double x, double y) {
    String outline = "fill='none' stroke-width='1.8' stroke=";
    String shape =
        switch (reader) {
          case SKIM -> "circle r='6.5' fill='" + SKIM + "'";
          case BOTH -> "circle r='5' " + outline + "'#8250df'";
          case COMET -> "path d='M0-6L6 5H-6Z' " + outline + "'#d9730d'";
          case ICEBERG -> "path d='M0-6L6 0L0 6L-6 0Z' " + outline + "'#128a6b'";
          case V2, SPARK, DUCKDB -> "path d='M-4-4H4V4H-4Z' " + outline + "'#7d8590'";
        };
    svg.append(String.format(Locale.ROOT, "<%s transform='translate(%.1f %.1f)'/>\n", shape, x, y));
  }

  private double x(double speed) {
    return LEFT + (RIGHT - LEFT) * Math.log(speed / lowest) / Math.log(highest / lowest);
  }

  private void line(double x1, double y1, double x2, double y2, String colour, int width) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='%d'/>\n",
            x1,
            y1,
            x2,
            y2,
            colour,
            width));
  }

  private void text(double x, double y, String text, String colour, String attributes) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<text x='%.1f' y='%.1f' fill='%s' %s>%s</text>\n",
            x,
            y,
            colour,
            attributes,
            StringEscapeUtils.escapeXml10(text)));
  }
}
