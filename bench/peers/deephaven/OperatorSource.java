import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.table.ModifiedColumnSet;
import io.deephaven.engine.table.Table;
import java.util.List;

/** The operator route: ids are row keys, and an update names only the columns that changed. */
final class OperatorSource implements Source {
  private final HostTable host;
  private final List<String> modifiedColumns;
  private final ModifiedColumnSet modifiedColumnSet;

  OperatorSource(HostTable host, List<String> modifiedColumns, boolean appendOnly) {
    this.host = host;
    this.modifiedColumns = modifiedColumns;
    modifiedColumnSet = host.table.newModifiedColumnSet(modifiedColumns.toArray(String[]::new));
    if (appendOnly) host.table.setAttribute(Table.APPEND_ONLY_TABLE_ATTRIBUTE, true);
  }

  @Override
  public Table table() {
    return host.table;
  }

  @Override
  public void onResultRead() {
    host.onResultRead();
  }

  @Override
  public long apply(Lines lines) {
    return host.tick(
        () -> {
          RowSet added = lines.ids(0, lines.firstModify());
          RowSet modified = lines.ids(lines.firstModify(), lines.firstRemove());
          RowSet removed = lines.ids(lines.firstRemove(), lines.size());
          for (String name : lines.columns().keySet()) {
            if (name.equals("id")) continue;
            host.write(name, lines.chunk(name, 0, lines.firstModify()), added);
          }
          for (String name : modifiedColumns) {
            host.write(name, lines.chunk(name, lines.firstModify(), lines.firstRemove()), modified);
          }
          return HostTable.update(added, removed, modified, modifiedColumnSet);
        });
  }
}
