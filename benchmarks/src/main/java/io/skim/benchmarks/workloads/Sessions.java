package io.skim.benchmarks.workloads;

import io.skim.benchmarks.data.Tables;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Opens sessions on some tables. Only skim's get the further settings. */
record Sessions(Tables tables, Map<String, String> skimSettings) {

  /** A session with no table loaded yet. */
  ReaderSession empty(EmbeddedSpark spark, Reader reader) {
    ReaderSession session = spark.session(reader);
    if (reader.usesSkim()) {
      skimSettings.forEach(session.spark().conf()::set);
    }
    return session;
  }

  /** A session with every table loaded, for each of the readers that runs in Spark. */
  Map<Reader, ReaderSession> loaded(EmbeddedSpark spark, List<Reader> readers) {
    Map<Reader, ReaderSession> sessions = new EnumMap<>(Reader.class);
    for (Reader reader : readers) {
      if (reader != Reader.DUCKDB) {
        ReaderSession session = empty(spark, reader);
        load(session, tables.names());
        sessions.put(reader, session);
      }
    }
    return sessions;
  }

  void load(ReaderSession session, List<String> names) {
    names.forEach(name -> session.load(name, tables.table(name).toString()));
  }
}
