import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;

/** Reads a log from an Arrow file in which no batch spans two ticks. */
final class LogReader {
  /** Decoding between every two ticks would push the engine out of the caches. */
  private static final int READ_AHEAD_LINES = 1_000_000;

  /** A line sorts as one long: its op, then its id, then its place in the batch. */
  private static final int PLACE_BITS = 24;

  private static final int OP_SHIFT = 60;
  private static final String OP_INITIALS = "iud";

  private final ArrowFileReader file;
  private final ArrayDeque<Lines> ready = new ArrayDeque<>();

  /** Equal strings are one object, so Deephaven hashes each once and compares them by address. */
  private final Map<String, String> strings = new HashMap<>();

  LogReader(Path path) throws IOException {
    file = new ArrowFileReader(FileChannel.open(path), new RootAllocator());
  }

  /** The next lines, or null at the end. */
  Lines peek() throws IOException {
    if (ready.isEmpty()) {
      for (int read = 0; read < READ_AHEAD_LINES && file.loadNextBatch(); ) {
        ready.add(decode(file.getVectorSchemaRoot()));
        read += ready.getLast().size();
      }
    }
    return ready.peek();
  }

  Lines next() throws IOException {
    return peek() == null ? null : ready.remove();
  }

  private Lines decode(VectorSchemaRoot batch) {
    var ids = (BigIntVector) batch.getVector("id");
    var ops = (VarCharVector) batch.getVector("op");
    long[] sortKeys = new long[batch.getRowCount()];
    int[] counts = new int[OP_INITIALS.length()];
    for (int i = 0; i < sortKeys.length; i++) {
      int op = OP_INITIALS.indexOf(ops.getDataBuffer().getByte(ops.getStartOffset(i)));
      counts[op]++;
      sortKeys[i] = (long) op << OP_SHIFT | ids.get(i) << PLACE_BITS | i;
    }
    Arrays.sort(sortKeys);
    int[] order = new int[sortKeys.length];
    Arrays.setAll(order, i -> (int) (sortKeys[i] % (1 << PLACE_BITS)));

    Map<String, Object> columns = new LinkedHashMap<>();
    for (FieldVector vector : batch.getFieldVectors()) {
      if (vector == ops || vector.getName().equals("tick")) continue;
      columns.put(vector.getName(), gather(vector, order));
    }
    long tick = ((BigIntVector) batch.getVector("tick")).get(0);
    return new Lines(tick, columns, counts[0], counts[0] + counts[1], order.length);
  }

  private Object gather(FieldVector vector, int[] order) {
    var places = Arrays.stream(order);
    if (vector instanceof BigIntVector longs) return places.mapToLong(longs::get).toArray();
    if (vector instanceof IntVector ints) return places.map(ints::get).toArray();
    if (vector instanceof Float8Vector doubles) return places.mapToDouble(doubles::get).toArray();
    if (vector instanceof BitVector bits) {
      return places.mapToObj(i -> bits.get(i) != 0).toArray(Boolean[]::new);
    }
    var texts = (VarCharVector) vector;
    return places
        .mapToObj(i -> strings.computeIfAbsent(new String(texts.get(i)), Function.identity()))
        .toArray(String[]::new);
  }
}
