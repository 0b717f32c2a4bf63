import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Properties;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * A RocksJava program that turns aleph on itself, and prints how many of its keys it finds.
 *
 * <p>Arguments: a database folder, and the absolute path of librocksdb_aleph.so.
 */
public final class ByOptionString {
  private static final int KEYS = 200_000;

  private ByOptionString() {}

  public static void main(String[] arguments) throws RocksDBException {
    RocksDB.loadLibrary();
    System.load(arguments[1]);
    Properties aleph = new Properties();
    aleph.setProperty("block_based_table_factory", "{filter_policy=alephfilter:10}");
    aleph.setProperty("memtable_factory", "alephmemtable");

    try (ColumnFamilyOptions family = ColumnFamilyOptions.getColumnFamilyOptionsFromProps(aleph);
        DBOptions database = new DBOptions();
        Options options = new Options(database.setCreateIfMissing(true), family);
        FlushOptions flush = new FlushOptions();
        RocksDB db = RocksDB.open(options, arguments[0])) {
      for (int i = 0; i < KEYS; i += 2) {
        db.put(key(i), key(i));
      }
      printFound(db);
      db.flush(flush);
      printFound(db);
    }
  }

  private static byte[] key(int number) {
    return Integer.toString(number).getBytes(UTF_8);
  }

  private static void printFound(RocksDB db) throws RocksDBException {
    int[] found = new int[2];
    for (int i = 0; i < KEYS; i++) {
      found[i % 2] += db.get(key(i)) != null ? 1 : 0;
    }
    System.out.println("even=" + found[0] + " odd=" + found[1]);
  }
}
