package io.skim.internal.pages.decode;

/** PLAIN values that each follow their length. */
record PlainBytes(Input in) implements ValueDecoder {
  @Override
  public void read(Values out, int at, int count) {
    int[] starts = out.starts;
    int[] lengths = out.lengths;
    int first = in.at;
    int shift = out.allot(0) - first;
    int next = first;
    for (int i = at; i < at + count; i++) {
      int length = lengthAt(next);
      next += Integer.BYTES;
      starts[i] = next + shift;
      lengths[i] = length;
      next += length;
    }
    in.at = next;
    // One copy with the lengths in it costs less than a copy of each value.
    out.append(in.data, first, next - first);
  }

  private int lengthAt(int place) {
    int length = Input.intAt(in.data, place);
    if (length < 0 || length > in.end - place - Integer.BYTES) {
      throw Input.tooShort();
    }
    return length;
  }

  @Override
  public void skip(int count) {
    int next = in.at;
    for (int i = 0; i < count; i++) {
      next += Integer.BYTES + lengthAt(next);
    }
    in.at = next;
  }
}
