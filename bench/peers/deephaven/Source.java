import io.deephaven.engine.table.Table;
import java.io.IOException;

/** A table that follows the log. */
interface Source {
  Table table();

  /** Applies the lines to the table and all below it, and returns the nanoseconds that count. */
  long apply(Lines lines) throws IOException;

  /** Called within `apply`, once the result's changes have been read. */
  default void onResultRead() {}
}
