package io.skim.benchmarks.workloads;

import io.skim.benchmarks.data.Shop;
import io.skim.benchmarks.harness.Agreement;
import io.skim.benchmarks.measure.Query;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The queries on the shop's tables, with their targets. A row's title is its name. */
final class EverydayQueries {
  private EverydayQueries() {}

  static Workload workload() {
    return new Workload(
        "Everyday",
        "In `hash`, DuckDB uses a function of its own, so only its number of rows is compared.",
        Stream.of(aggregates(), wholeRows(), List.of(tags()), joins(), List.of(hash()))
            .flatMap(List::stream)
            .toList(),
        List.of(new Workload.Mean("Geometric mean", 4)),
        List.of(
            query(
                "join-all",
                0.95,
                r ->
                    "SELECT plan, count(*), sum(amount) FROM clicks JOIN users USING (user_id)"
                        + " GROUP BY plan")));
  }

  /** The queries of these names, in the workload's order. */
  static List<Query> named(String... names) {
    return workload().all().stream()
        .filter(query -> List.of(names).contains(query.name()))
        .toList();
  }

  private static List<Query> aggregates() {
    return List.of(
        query(
            "sums",
            4,
            r ->
                "SELECT sum(amount), avg(latency), sum(quantity + %s) FROM clicks"
                    .formatted(r.nextInt(1, 1000))),
        query(
            "group",
            5,
            r ->
                "SELECT country, kind, count(*), sum(amount), max(latency) FROM clicks"
                    + " GROUP BY country, kind"),
        query(
            "rare-kind",
            3,
            r ->
                "SELECT country, sum(amount), max(url) FROM clicks WHERE kind = 'k%s' GROUP BY country"
                    .formatted(r.nextInt(30, 40))),
        query("ranges", 2.5, r -> ranges(r.nextInt(100, 700), r.nextInt(1, 16))),
        query(
            "like",
            4,
            r ->
                "SELECT count(*), sum(amount) FROM clicks WHERE url LIKE '%%/%s/item%%'"
                    // The low categories hold the most frequent URLs, and would match far more
                    // rows.
                    .formatted(r.nextInt(60, Shop.CATEGORIES))),
        query(
            "strings",
            6,
            r ->
                "SELECT upper(substr(url, 1, 26)), count(*), max(length(url)) FROM clicks"
                    + " GROUP BY 1"),
        query(
            "hours",
            3,
            r -> "SELECT date_trunc('hour', ts), count(*), sum(amount) FROM clicks GROUP BY 1"),
        ordered(
            "top-urls",
            4.5,
            "SELECT url, count(*) AS n FROM clicks GROUP BY url ORDER BY n DESC, url LIMIT 10"),
        query(
            "distinct",
            0.95,
            r -> "SELECT country, count(DISTINCT user_id) FROM clicks GROUP BY country"));
  }

  private static String ranges(int amount, int quantity) {
    return "SELECT sum(amount * quantity) FROM clicks"
        + " WHERE amount BETWEEN %s AND %s".formatted(amount, amount + 200)
        + " AND quantity BETWEEN %s AND %s".formatted(quantity, quantity + 5)
        + " AND latency BETWEEN 100 AND 10000";
  }

  private static List<Query> wholeRows() {
    return List.of(
        query("lookup", 8, r -> "SELECT * FROM clicks WHERE user_id = " + r.nextInt(Shop.USERS)),
        ordered("top-rows", 20, "SELECT * FROM clicks ORDER BY latency DESC, click_id LIMIT 10"));
  }

  private static List<Query> joins() {
    return List.of(
        query(
            "join-brand",
            2,
            r ->
                "SELECT country, sum(amount), max(click_id), max(url)"
                    + " FROM clicks JOIN products USING (product_id)"
                    + " WHERE brand = 'brand-%s' GROUP BY country"
                        .formatted(r.nextInt(Shop.BRANDS))),
        query(
            "join-email",
            3,
            r ->
                "SELECT plan, sum(amount), max(url) FROM clicks JOIN users USING (user_id)"
                    + " WHERE email LIKE '%02x%%' GROUP BY plan".formatted(r.nextInt(256))));
  }

  private static Query tags() {
    return query(
        "tags",
        2.2,
        r ->
            "SELECT count(*), max(click_id) FROM clicks WHERE array_contains(tags, 'tag-%s')"
                .formatted(r.nextInt(Shop.TAGS)));
  }

  private static Query hash() {
    return new Query(
        "hash",
        "hash",
        1.3,
        Agreement.SAME_ROWS_WITHIN_SPARK,
        r ->
            "SELECT max(xxhash64(click_id, ts, user_id, product_id, kind, country, url, amount,"
                + " quantity, latency, device, tags, day)) FROM clicks");
  }

  private static Query query(
      String name, double target, Function<RandomGenerator, String> template) {
    return new Query(name, name, target, template);
  }

  private static Query ordered(String name, double target, String sql) {
    return new Query(name, name, target, Agreement.SAME_ROWS_IN_ORDER, r -> sql);
  }
}
