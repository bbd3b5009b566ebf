import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.rowset.RowSetBuilderRandom;
import io.deephaven.engine.rowset.RowSetFactory;
import io.deephaven.engine.table.impl.by.BitmapRandomBuilder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * One of Deephaven's builders on the builder grid. Its arguments are cells, as SLOTS/KEYS/PATTERN,
 * and it prints each with the nanoseconds a key of its fastest repetition.
 */
public final class BuilderDriver {
  private static final boolean USE_BITMAP = Boolean.getBoolean("useBitmap");
  private static final int POOL_KEYS = 4_000_000;
  private static final int CLUSTER = 64;
  private static final int REPETITIONS = 3;
  private static final long REPETITION_NANOS = 40_000_000;
  private static final int KEYS_BETWEEN_CLOCK_READS = 10_000;
  private static final Map<String, int[]> POOLS = new HashMap<>();

  private final int slots;
  private final int keys;
  private final int[] pool;
  private int start;
  private long built; // So that no cycle is dead code.

  private BuilderDriver(String cell) {
    String[] parts = cell.split("/");
    slots = Integer.parseInt(parts[0]);
    keys = Integer.parseInt(parts[1]);
    pool = POOLS.computeIfAbsent(slots + parts[2], unused -> makePool(parts[2]));
  }

  public static void main(String[] cells) {
    for (String cell : cells) new BuilderDriver(cell).warmUpAndCheck();
    for (String cell : cells) {
      var driver = new BuilderDriver(cell);
      double best = Double.MAX_VALUE;
      for (int i = 0; i < REPETITIONS; i++) best = Math.min(best, driver.nanosPerKey());
      System.out.println(cell + " " + best);
    }
  }

  /** The keys of bench/rowset/keys.h, whose generator SplittableRandom also is. */
  private int[] makePool(String pattern) {
    var random = new SplittableRandom(1);
    int[] made = new int[POOL_KEYS];
    for (int i = 0; i < made.length; i++) {
      made[i] =
          switch (pattern) {
            case "uniform" -> (int) (random.nextDouble() * slots);
            case "zipf" -> (int) Math.pow(slots + 1.0, random.nextDouble()) - 1;
            default ->
                i % CLUSTER == 0
                    ? (int) (random.nextDouble() * (slots - CLUSTER + 1))
                    : made[i - 1] + 1;
          };
    }
    return made;
  }

  private RowSet cycle() {
    RowSetBuilderRandom builder =
        USE_BITMAP ? new BitmapRandomBuilder(slots) : RowSetFactory.builderRandom();
    for (int i = start, end = start + keys; i < end; i++) builder.addKey(pool[i]);
    start = start + 2 * keys > pool.length ? 0 : start + keys;
    return builder.build();
  }

  private void warmUpAndCheck() {
    var expected = new BitSet();
    Arrays.stream(pool, 0, keys).forEach(expected::set);
    try (RowSet rows = cycle()) {
      boolean isSubset = rows.forEachRowKey(key -> expected.get((int) key));
      if (!isSubset || rows.size() != expected.cardinality()) {
        throw new IllegalStateException("The builder gave other keys");
      }
    }
    nanosPerKey();
  }

  private double nanosPerKey() {
    long began = System.nanoTime();
    long added = 0;
    while (System.nanoTime() - began < REPETITION_NANOS) {
      for (long goal = added + KEYS_BETWEEN_CLOCK_READS; added < goal; added += keys) {
        try (RowSet rows = cycle()) {
          built += rows.size();
        }
      }
    }
    return (double) (System.nanoTime() - began) / added;
  }
}
