package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Lake;
import io.skim.benchmarks.harness.Agreement;
import io.skim.benchmarks.measure.Query;
import java.util.List;

/** The warm and the cold queries, with their targets. */
record Queries(Lake lake) {
  /** The row before which skim gets an index. It comes last, so that no other row has one. */
  static final String INDEXED = "indexed";

  List<Query> warm() {
    return List.of(
        count(),
        new Query("count-wide", "`count(*)`, 804 columns", 2, r -> "SELECT count(*) FROM wide"),
        byDay(),
        countInRange(),
        joinOnDay(),
        joinOnId(),
        new Query(
            "subquery-day",
            "`day` from a subquery",
            1,
            r ->
                "SELECT sum(amount) FROM events"
                    + " WHERE day = (SELECT max(day64) FROM days WHERE pair <= %d)"
                        .formatted(r.nextInt(lake.days() / 2))),
        new Query(
            "subquery-ts",
            "`ts` bound from a subquery",
            15,
            r ->
                "SELECT sum(amount) FROM events"
                    + " WHERE ts >= (SELECT max(seen) FROM orders) - INTERVAL %d SECONDS"
                        .formatted(12 * 3600 + r.nextInt(-600, 600))),
        lookup(),
        topTen(),
        scatteredLookup(),
        new Query(
            "full-scan",
            "Full scan, grouped by country",
            1,
            r -> "SELECT country, sum(amount), max(length(payload)) FROM events GROUP BY country"),
        indexedLookup());
  }

  List<Query> cold() {
    return List.of(
        count().withTarget(2),
        lookup().withTarget(2),
        joinOnId().withTarget(2),
        joinOnDay(),
        new Query(
            "limit",
            "`LIMIT 20`",
            1,
            Agreement.SAME_ROW_COUNT,
            r -> "SELECT * FROM events LIMIT 20"),
        scatteredLookup().withTarget(1));
  }

  Query count() {
    return new Query("count", "`count(*)`", 10, r -> "SELECT count(*) FROM events");
  }

  Query lookup() {
    return new Query(
        "lookup",
        "Lookup by `id`",
        10,
        r -> "SELECT * FROM events WHERE id = " + r.nextLong(lake.events()));
  }

  Query joinOnDay() {
    return new Query(
        "join-day",
        "Join on `day`",
        1,
        r ->
            "SELECT sum(amount) FROM events JOIN days ON events.day = day64 WHERE pair = "
                + r.nextInt(lake.days() / 2));
  }

  Query joinOnId() {
    return new Query(
        "join-id",
        "Join on `id`",
        10,
        r ->
            "SELECT sum(amount) FROM events JOIN orders ON id = event_id WHERE batch = "
                + r.nextInt(lake.batches()));
  }

  Query byDay() {
    return new Query(
        "by-day",
        "`count`, `min` and `max` by day",
        20,
        r -> "SELECT day, count(amount), min(ts), max(id) FROM events GROUP BY day");
  }

  Query countInRange() {
    return new Query(
        "count-range",
        "`count(*)` where `id BETWEEN`",
        20,
        r -> {
          long low = r.nextLong(lake.events() / 8);
          return "SELECT count(*) FROM events WHERE id BETWEEN %d AND %d"
              .formatted(low, low + lake.events() / 8 * 7);
        });
  }

  Query topTen() {
    return new Query(
        "top-10",
        "Top 10 by `ts`",
        50,
        Agreement.SAME_ROWS_IN_ORDER,
        r -> "SELECT * FROM events ORDER BY ts DESC LIMIT 10");
  }

  Query indexedLookup() {
    return new Query(
        INDEXED, "Lookup by `user_id`, with an index", 10, scatteredLookup().template());
  }

  private Query scatteredLookup() {
    return new Query(
        "scattered",
        "Lookup by scattered `user_id`",
        2.2,
        r -> "SELECT * FROM events WHERE user_id = " + r.nextInt(Lake.USERS));
  }
}
