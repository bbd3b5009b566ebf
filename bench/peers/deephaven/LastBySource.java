import io.deephaven.api.ColumnName;
import io.deephaven.api.filter.FilterComparison;
import io.deephaven.api.literal.Literal;
import io.deephaven.chunk.IntChunk;
import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.rowset.RowSetFactory;
import io.deephaven.engine.table.ModifiedColumnSet;
import io.deephaven.engine.table.Table;
import java.util.Arrays;

/** The keyed route as a stream: each id's last line in a blink table, unless that is a delete. */
final class LastBySource implements Source {
  static final String DELETED = "deleted";

  private final HostTable host;
  private final Table live;
  private final boolean hasDeletes;

  LastBySource(HostTable host, boolean hasDeletes) {
    this.host = host;
    this.hasDeletes = hasDeletes;
    host.table.setAttribute(Table.BLINK_TABLE_ATTRIBUTE, true);
    Table last = (hasDeletes ? host.table : host.table.dropColumns(DELETED)).lastBy("id");
    var isLive = FilterComparison.eq(ColumnName.of(DELETED), Literal.of(0));
    live = hasDeletes ? last.where(isLive) : last;
  }

  @Override
  public Table table() {
    return live;
  }

  @Override
  public void onResultRead() {
    host.onResultRead();
  }

  @Override
  public long apply(Lines lines) {
    return host.tick(
        () -> {
          RowSet rows = RowSetFactory.flat(lines.size());
          for (String name : lines.columns().keySet()) {
            host.write(name, lines.chunk(name, 0, lines.size()), rows);
          }
          if (hasDeletes) {
            int[] deleted = new int[lines.size()];
            Arrays.fill(deleted, lines.firstRemove(), lines.size(), 1);
            host.write(DELETED, IntChunk.chunkWrap(deleted), rows);
          }
          RowSet lastTick = host.table.getRowSet().copy();
          return HostTable.update(rows, lastTick, RowSetFactory.empty(), ModifiedColumnSet.EMPTY);
        });
  }
}
