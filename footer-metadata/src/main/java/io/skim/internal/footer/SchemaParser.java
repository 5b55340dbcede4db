package io.skim.internal.footer;

import static io.skim.internal.footer.ThriftReader.BINARY;
import static io.skim.internal.footer.ThriftReader.I32;
import static io.skim.internal.footer.ThriftReader.STRUCT;
import static io.skim.internal.footer.ThriftReader.corrupt;

import io.skim.internal.footer.StoredType.Meaning;
import io.skim.internal.footer.StoredType.Physical;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a footer's list of SchemaElement. Field numbers are those of parquet.thrift. */
final class SchemaParser {
  private static final int MAX_DEPTH = 200;
  // A few bytes of footer can declare a field whose objects and path take far more heap. Each field
  // costs FIELD_COST plus its depth, and this limit keeps a schema to about 100 MB.
  private static final int MAX_COST = 5_000_000;
  private static final int FIELD_COST = 10;
  private static final int OPTIONAL = 1;
  private static final int REPEATED = 2;
  private static final int NAME = ThriftReader.fields(4);
  private static final Physical[] PHYSICAL = Physical.values();

  private record Annotation(Meaning meaning, int precision, int scale) {
    Annotation(Meaning meaning) {
      this(meaning, 0, 0);
    }
  }

  private static final class Element {
    String name = "";
    int physical = -1;
    int width;
    int repetition;
    int children;
    int converted = -1;
    int scale;
    int precision;
    int id = ColumnRequest.Step.NO_ID;
    @Nullable Annotation logical;
  }

  private final ThriftReader in;
  private final List<FileSchema.Leaf> leaves = new ArrayList<>();
  private int remaining;
  private int cost;

  private SchemaParser(ThriftReader in) throws BadFooterException {
    this.in = in;
    this.remaining = in.beginStructs();
  }

  static FileSchema parse(ThriftReader in) throws BadFooterException {
    SchemaParser parser = new SchemaParser(in);
    FileSchema.Node root = parser.group(parser.element(), List.of(), false, false);
    if (parser.remaining > 0) {
      throw corrupt("its schema has stray fields");
    }
    return new FileSchema(root, List.copyOf(parser.leaves));
  }

  private FileSchema.Node group(
      Element group, List<String> path, boolean nullable, boolean repeated)
      throws BadFooterException {
    if (path.size() > MAX_DEPTH) {
      throw corrupt("its schema nests too deeply");
    }
    List<FileSchema.Node> children = new ArrayList<>();
    for (int i = 0; i < group.children; i++) {
      cost += FIELD_COST + path.size();
      if (cost > MAX_COST) {
        throw corrupt("its schema is too large");
      }
      Element child = element();
      List<String> childPath = new ArrayList<>(path);
      childPath.add(child.name);
      boolean childNullable = nullable || child.repetition == OPTIONAL;
      boolean childRepeated = repeated || child.repetition == REPEATED;
      if (child.physical < 0) {
        children.add(group(child, childPath, childNullable, childRepeated));
      } else {
        children.add(new FileSchema.Node(child.name, child.id, leaves.size(), List.of()));
        leaves.add(
            new FileSchema.Leaf(List.copyOf(childPath), type(child), childNullable, childRepeated));
      }
    }
    return new FileSchema.Node(group.name, group.id, -1, List.copyOf(children));
  }

  private Element element() throws BadFooterException {
    if (remaining-- <= 0) {
      throw corrupt("its schema ends too soon");
    }
    Element element = new Element();
    int seen = 0;
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      seen = ThriftReader.see(seen, id);
      if (id == 4 && in.is(BINARY)) {
        element.name = in.readString();
      } else if (id == 10 && in.is(STRUCT)) {
        element.logical = logicalType();
      } else if (in.is(I32)) {
        int value = in.readInt();
        switch (id) {
          case 1 -> element.physical = value;
          case 2 -> element.width = value;
          case 3 -> element.repetition = value;
          case 5 -> element.children = value;
          case 6 -> element.converted = value;
          case 7 -> element.scale = value;
          case 8 -> element.precision = value;
          case 9 -> element.id = value;
          default -> {}
        }
      } else {
        in.skip();
      }
    }
    ThriftReader.require(seen, NAME, "a column");
    return element;
  }

  private static StoredType type(Element element) throws BadFooterException {
    if (element.physical >= PHYSICAL.length) {
      throw corrupt("column " + element.name + " has an unknown type");
    }
    Physical physical = PHYSICAL[element.physical];
    int width =
        switch (physical) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> 4;
          case INT64, DOUBLE -> 8;
          case INT96 -> 12;
          case BYTE_ARRAY -> -1;
          case FIXED_LEN_BYTE_ARRAY -> element.width;
        };
    Annotation annotation = element.logical == null ? convertedType(element) : element.logical;
    if (element.converted >= 0 && !annotation.equals(convertedType(element))) {
      // The logical and the converted type disagree, and readers differ in which of them wins.
      annotation = new Annotation(Meaning.OTHER);
    }
    return new StoredType(
        physical, width, annotation.meaning(), annotation.precision(), annotation.scale());
  }

  private static Annotation convertedType(Element element) {
    return switch (element.converted) {
      // None; UTF8 and ENUM; INT_8 to INT_64; JSON and BSON.
      case -1, 0, 4, 15, 16, 17, 18, 19, 20 -> new Annotation(Meaning.PLAIN);
      case 5 -> new Annotation(Meaning.DECIMAL, element.precision, element.scale);
      case 6 -> new Annotation(Meaning.DATE);
      case 7, 8 -> new Annotation(Meaning.TIME, 0, element.converted == 7 ? 3 : 6);
      case 9, 10 -> new Annotation(Meaning.TIMESTAMP, 0, element.converted == 9 ? 3 : 6);
      case 11, 12, 13, 14 -> new Annotation(Meaning.UNSIGNED);
      default -> new Annotation(Meaning.OTHER);
    };
  }

  private Annotation logicalType() throws BadFooterException {
    Annotation annotation = new Annotation(Meaning.OTHER);
    int id = in.nextField(0);
    if (id != 0 && !in.is(STRUCT)) {
      in.skip();
    } else if (id != 0) {
      int[] fields = parameters();
      annotation =
          switch (id) {
            // STRING and ENUM; JSON, BSON and UUID.
            case 1, 4, 12, 13, 14 -> new Annotation(Meaning.PLAIN);
            case 5 -> new Annotation(Meaning.DECIMAL, fields[2], fields[1]);
            case 6 -> new Annotation(Meaning.DATE);
            // The units are numbered MILLIS, MICROS, NANOS.
            case 7 -> new Annotation(Meaning.TIME, 0, 3 * fields[2]);
            case 8 -> new Annotation(Meaning.TIMESTAMP, 0, 3 * fields[2]);
            case 10 -> new Annotation(fields[2] == 1 ? Meaning.PLAIN : Meaning.UNSIGNED);
            default -> new Annotation(Meaning.OTHER);
          };
    }
    endUnion(in, id);
    return annotation;
  }

  /** Fields 1 and 2 of a logical type: an integer, 1 for true, or the member set in a union. */
  private int[] parameters() throws BadFooterException {
    int[] fields = new int[3];
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      int value = in.is(ThriftReader.TRUE) ? 1 : 0;
      if (in.is(I32)) {
        value = in.readInt();
      } else if (in.is(STRUCT)) {
        value = unionMember(in);
      } else {
        in.skip();
      }
      if (id == 1 || id == 2) {
        fields[id] = value;
      }
    }
    return fields;
  }

  /** Passes over a union, and returns the number of the member that is set, or 0. */
  static int unionMember(ThriftReader in) throws BadFooterException {
    int id = in.nextField(0);
    int member = in.is(STRUCT) ? id : 0;
    if (id != 0) {
      in.skip();
    }
    endUnion(in, id);
    return member;
  }

  private static void endUnion(ThriftReader in, int member) throws BadFooterException {
    if (member != 0 && in.nextField(member) != 0) {
      throw corrupt("a union has two members");
    }
  }
}
