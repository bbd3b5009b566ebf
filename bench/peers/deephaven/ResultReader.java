import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.table.ChunkSource;
import io.deephaven.engine.table.ColumnSource;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.TableUpdate;
import io.deephaven.engine.table.impl.InstrumentedTableUpdateListenerAdapter;
import java.util.List;

/** Reads the aggregate cells of a result's added and modified rows, as tickset's side does. */
final class ResultReader extends InstrumentedTableUpdateListenerAdapter {
  private static final int CHUNK_ROWS = 4096;

  private final ColumnSource<?>[] columns;
  private final ChunkSource.GetContext[] contexts;
  private final Runnable onRead;

  ResultReader(Table result, List<String> names, Runnable onRead) {
    super(result, false);
    this.onRead = onRead;
    columns = names.stream().map(result::getColumnSource).toArray(ColumnSource<?>[]::new);
    contexts = new ChunkSource.GetContext[columns.length];
    for (int i = 0; i < columns.length; i++) contexts[i] = columns[i].makeGetContext(CHUNK_ROWS);
  }

  @Override
  public void onUpdate(TableUpdate update) {
    read(update.added());
    read(update.modified());
    onRead.run();
  }

  void read(RowSet rows) {
    if (rows.isEmpty()) return;
    try (var chunks = rows.getRowSequenceIterator()) {
      while (chunks.hasMore()) {
        var chunk = chunks.getNextRowSequenceWithLength(CHUNK_ROWS);
        for (int i = 0; i < columns.length; i++) columns[i].getChunk(contexts[i], chunk);
      }
    }
  }
}
