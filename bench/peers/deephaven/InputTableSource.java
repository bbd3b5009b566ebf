import io.deephaven.engine.rowset.RowSetFactory;
import io.deephaven.engine.table.ColumnDefinition;
import io.deephaven.engine.table.ColumnSource;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.TableDefinition;
import io.deephaven.engine.table.impl.QueryTable;
import io.deephaven.engine.table.impl.sources.InMemoryColumnSource;
import io.deephaven.engine.table.impl.util.KeyedArrayBackedInputTable;
import io.deephaven.engine.util.input.InputTableUpdater;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keyed route on a keyed input table. A tick's upserts take one cycle, its deletes another. */
final class InputTableSource implements Source {
  private final Table table;

  InputTableSource(Map<String, Class<?>> types) {
    var columns =
        types.entrySet().stream()
            .map(type -> ColumnDefinition.fromGenericType(type.getKey(), type.getValue()))
            .toArray(ColumnDefinition<?>[]::new);
    table = KeyedArrayBackedInputTable.make(TableDefinition.of(columns), "id");
  }

  @Override
  public Table table() {
    return table;
  }

  @Override
  public long apply(Lines lines) throws IOException {
    InputTableUpdater updater = InputTableUpdater.from(table);
    Table upserts = slice(lines, lines.columns().keySet(), 0, lines.firstRemove());
    Table deletes = slice(lines, List.of("id"), lines.firstRemove(), lines.size());
    long start = System.nanoTime();
    if (!upserts.isEmpty()) updater.add(upserts);
    if (!deletes.isEmpty()) updater.delete(deletes);
    return System.nanoTime() - start;
  }

  private static Table slice(Lines lines, Collection<String> names, int from, int to) {
    Map<String, ColumnSource<?>> columns = new LinkedHashMap<>();
    for (String name : names) {
      Object cells = lines.columns().get(name);
      columns.put(name, InMemoryColumnSource.getImmutableMemoryColumnSource(cells));
    }
    var rows = from == to ? RowSetFactory.empty() : RowSetFactory.fromRange(from, to - 1);
    return new QueryTable(rows.toTracking(), columns);
  }
}
