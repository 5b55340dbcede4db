package io.skim.internal.pages.decode;

/** Ids into a dictionary, which are handed on as they are. */
final class DictionaryIds implements ValueDecoder {
  private final Runs runs;
  private final int entries;

  DictionaryIds(Input in, int entries) {
    this.runs = new Runs(in, in.readByte());
    this.entries = entries;
  }

  @Override
  public void read(Values out, int at, int count) {
    int[] ids = out.ids;
    runs.read(ids, at, count);
    int last = entries - 1;
    int signs = 0;
    for (int i = at; i < at + count; i++) {
      signs |= ids[i] | (last - ids[i]);
    }
    if (signs < 0) {
      throw pastTheEnd();
    }
  }

  @Override
  public void check(int count) {
    if (runs.skipCountingFrom(count, entries) > 0) {
      throw pastTheEnd();
    }
  }

  private DamagedPageException pastTheEnd() {
    return new DamagedPageException("it has an id past the " + entries + " of its dictionary");
  }

  @Override
  public void skip(int count) {
    runs.skip(count);
  }
}
