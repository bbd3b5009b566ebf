import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deephaven.api.ColumnName;
import io.deephaven.api.agg.Aggregation;
import io.deephaven.engine.context.ExecutionContext;
import io.deephaven.engine.context.QueryCompilerImpl;
import io.deephaven.engine.liveness.LivenessScope;
import io.deephaven.engine.liveness.LivenessScopeStack;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.updategraph.OperationInitializer;
import io.deephaven.engine.updategraph.impl.EventDrivenUpdateGraph;
import io.deephaven.parquet.table.ParquetInstructions;
import io.deephaven.parquet.table.ParquetTools;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Plays a log through Deephaven's engine on one thread, with no server. Its one argument is a job
 * file, and it answers with an outcome file (job.py describes both).
 */
public final class GroupByDriver {
  /** A short log would end before the JIT compiler does, so it is played again for this long. */
  private static final long WARM_NANOS = 4_000_000_000L;

  private final JsonNode job;
  private final JsonNode workload;
  private final EventDrivenUpdateGraph graph;
  private final LogReader log;
  private final List<Long> tickNanos = new ArrayList<>();
  private long loadNanos;

  private GroupByDriver(JsonNode job, EventDrivenUpdateGraph graph) throws IOException {
    this.job = job;
    this.graph = graph;
    workload = job.get("workload");
    log = new LogReader(Path.of(job.get("log").asText()));
  }

  public static void main(String[] args) throws IOException {
    var json = new ObjectMapper();
    JsonNode job = json.readTree(new File(args[0]));
    var graph = EventDrivenUpdateGraph.newBuilder("bench").build();
    ClassLoader loader = GroupByDriver.class.getClassLoader();
    ExecutionContext.newBuilder()
        .setUpdateGraph(graph)
        .setOperationInitializer(OperationInitializer.NON_PARALLELIZABLE)
        .setQueryCompiler(QueryCompilerImpl.create(new File("compiled"), loader))
        .newQueryScope()
        .newQueryLibrary()
        .build()
        .open();
    long start = System.nanoTime();
    do {
      json.writeValue(new File(job.get("outcome").asText()), new GroupByDriver(job, graph).run());
    } while (System.nanoTime() - start < WARM_NANOS);
    System.exit(0);
  }

  private Map<String, Object> run() throws IOException {
    // Memory is what the heap loses when the query goes. On the operator route the rows stay.
    boolean keyed = job.get("route").asText().equals("keyed");
    Source rows = keyed ? null : makeSource();
    var scope = new LivenessScope();
    long heap;
    try (var ignored = LivenessScopeStack.open(scope, true)) {
      heap = play(keyed ? makeSource() : rows);
    }
    graph.requestRefresh();
    long bytes = heap - liveHeap();
    Reference.reachabilityFence(rows);
    return Map.of("load_ns", loadNanos, "tick_ns", tickNanos, "peak_bytes", bytes);
  }

  /** Returns the live heap after the last tick. */
  private long play(Source source) throws IOException {
    boolean keyed = !(source instanceof OperatorSource);
    while (log.peek() != null && log.peek().tick() == 0) {
      long nanos = source.apply(log.next());
      if (keyed) loadNanos += nanos;
    }
    long start = System.nanoTime();
    ResultReader reader;
    Table result;
    try (var ignored = graph.sharedLock().lockCloseable()) {
      List<Aggregation> aggregations = new ArrayList<>();
      workload.get("aggregates").forEach(aggregate -> aggregations.add(aggregation(aggregate)));
      result = source.table().aggBy(aggregations, ColumnName.from(texts(workload.get("keys"))));
      List<String> names = workload.get("aggregates").findValuesAsText("function");
      reader = new ResultReader(result, names, source::onResultRead);
      reader.read(result.getRowSet());
      result.addUpdateListener(reader);
    }
    loadNanos += System.nanoTime() - start;

    for (Lines lines; (lines = log.next()) != null; ) tickNanos.add(source.apply(lines));

    String path = job.get("result").asText();
    var plain = ParquetInstructions.builder().setCompressionCodecName("UNCOMPRESSED").build();
    graph.sharedLock().doLocked(() -> ParquetTools.writeTable(result, path, plain));
    long heap = liveHeap();
    Reference.reachabilityFence(source);
    Reference.reachabilityFence(reader);
    return heap;
  }

  private Source makeSource() throws IOException {
    Map<String, Class<?>> types = new LinkedHashMap<>();
    Map<String, Object> columns = log.peek().columns();
    columns.forEach((name, cells) -> types.put(name, cells.getClass().componentType()));
    List<String> modified = texts(workload.get("modified_columns"));
    boolean hasDeletes = workload.get("has_deletes").asBoolean();
    if (job.get("route").asText().equals("operator")) {
      boolean appendOnly = modified.isEmpty() && !hasDeletes;
      return new OperatorSource(new HostTable(graph, types), modified, appendOnly);
    }
    if (Boolean.getBoolean("useInputTable")) return new InputTableSource(types);
    types.put(LastBySource.DELETED, int.class);
    try (var ignored = graph.sharedLock().lockCloseable()) {
      return new LastBySource(new HostTable(graph, types), hasDeletes);
    }
  }

  private static Aggregation aggregation(JsonNode aggregate) {
    String function = aggregate.get("function").asText();
    List<String> columns = texts(aggregate.get("columns"));
    if (function.equals("count")) return Aggregation.AggCount(function);
    String pair = function + "=" + columns.get(0);
    return switch (function) {
      case "sum" -> Aggregation.AggSum(pair);
      case "avg" -> Aggregation.AggAvg(pair);
      case "std" -> Aggregation.AggStd(pair);
      case "min" -> Aggregation.AggMin(pair);
      case "max" -> Aggregation.AggMax(pair);
      case "median" -> Aggregation.AggMed(pair);
      case "count_distinct" -> Aggregation.AggCountDistinct(pair);
      case "wavg" -> Aggregation.AggWAvg(columns.get(1), pair);
      default -> throw new IllegalArgumentException("No translation of " + function);
    };
  }

  private static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(text -> texts.add(text.asText()));
    return texts;
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
