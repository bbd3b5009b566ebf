import io.deephaven.chunk.Chunk;
import io.deephaven.chunk.attributes.Values;
import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.rowset.RowSetFactory;
import io.deephaven.engine.rowset.RowSetShiftData;
import io.deephaven.engine.table.ModifiedColumnSet;
import io.deephaven.engine.table.WritableColumnSource;
import io.deephaven.engine.table.impl.QueryTable;
import io.deephaven.engine.table.impl.TableUpdateImpl;
import io.deephaven.engine.table.impl.sources.ArrayBackedColumnSource;
import io.deephaven.engine.updategraph.TerminalNotification;
import io.deephaven.engine.updategraph.impl.EventDrivenUpdateGraph;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** A table whose cells and updates we write ourselves, outside the timed span. */
final class HostTable implements Runnable {
  final QueryTable table;

  private final EventDrivenUpdateGraph graph;
  private final Map<String, WritableColumnSource<?>> columns = new LinkedHashMap<>();
  private Supplier<TableUpdateImpl> pending;
  private long published;
  private long cleanUpBegan;
  private long cleanUpEnded;
  private long resultRead;

  HostTable(EventDrivenUpdateGraph graph, Map<String, Class<?>> types) {
    this.graph = graph;
    types.forEach(
        (name, type) -> columns.put(name, ArrayBackedColumnSource.getMemoryColumnSource(0, type)));
    columns.values().forEach(WritableColumnSource::startTrackingPrevValues);
    table = new QueryTable(RowSetFactory.empty().toTracking(), columns);
    table.setRefreshing(true);
    graph.addSource(this);
  }

  void write(String name, Chunk<Values> cells, RowSet rows) {
    if (rows.isEmpty()) return;
    WritableColumnSource<?> column = columns.get(name);
    column.ensureCapacity(rows.lastRowKey() + 1);
    try (var context = column.makeFillFromContext(cells.size())) {
      column.fillFromChunk(context, cells, rows);
    }
  }

  static TableUpdateImpl update(
      RowSet added, RowSet removed, RowSet modified, ModifiedColumnSet changed) {
    return new TableUpdateImpl(
        added,
        removed,
        modified,
        RowSetShiftData.EMPTY,
        modified.isEmpty() ? ModifiedColumnSet.EMPTY : changed);
  }

  /**
   * Runs one cycle, in which `writer` writes cells and describes them. Returns the nanoseconds from
   * publishing that to onResultRead, plus those of freeing the previous values of the tables below.
   * This table's own upkeep and the graph's bookkeeping are left out.
   */
  long tick(Supplier<TableUpdateImpl> writer) {
    pending = writer;
    graph.requestRefresh();
    pending = null;
    if (resultRead < published) return cleanUpBegan - published; // No result changed.
    if (resultRead > cleanUpBegan || cleanUpBegan > cleanUpEnded) {
      throw new IllegalStateException("The cycle's stamps are out of order");
    }
    return resultRead - published + cleanUpEnded - cleanUpBegan;
  }

  void onResultRead() {
    resultRead = System.nanoTime();
    atCycleEnd(() -> cleanUpEnded = System.nanoTime());
  }

  @Override
  public void run() {
    if (pending == null) return;
    TableUpdateImpl update = pending.get();
    var rows = table.getRowSet().writableCast();
    rows.remove(update.removed());
    rows.insert(update.added());
    atCycleEnd(() -> cleanUpBegan = System.nanoTime());
    published = System.nanoTime();
    table.notifyListeners(update);
  }

  /** Columns queue their clean-ups in the same way when first written, and all run in order. */
  private void atCycleEnd(Runnable action) {
    graph.addNotification(
        new TerminalNotification() {
          @Override
          public void run() {
            action.run();
          }
        });
  }
}
