import io.deephaven.chunk.Chunk;
import io.deephaven.chunk.ChunkType;
import io.deephaven.chunk.attributes.Values;
import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.rowset.RowSetBuilderSequential;
import io.deephaven.engine.rowset.RowSetFactory;
import java.util.Map;

/**
 * Lines of one tick as Java arrays: the adds, then the modifies, then the removes, each by
 * ascending id.
 */
record Lines(long tick, Map<String, Object> columns, int firstModify, int firstRemove, int size) {
  RowSet ids(int from, int to) {
    long[] ids = (long[]) columns.get("id");
    RowSetBuilderSequential builder = RowSetFactory.builderSequential();
    for (int i = from; i < to; i++) builder.appendKey(ids[i]);
    return builder.build();
  }

  Chunk<Values> chunk(String column, int from, int to) {
    Object array = columns.get(column);
    return ChunkType.fromElementType(array.getClass().getComponentType())
        .chunkWrap(array, from, to - from);
  }
}
