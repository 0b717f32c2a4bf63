import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A Spark streaming job that passes on each line of text once, and keeps the lines that it has seen
 * in the RocksDB state store. It stops when it has read all of its input.
 *
 * <p>Arguments: the folders of the input, the output and the checkpoint.
 */
public final class Deduplicate {
  private Deduplicate() {}

  public static void main(String[] folders) throws Exception {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark
          .readStream()
          .text(folders[0])
          .dropDuplicates()
          .writeStream()
          .format("text")
          .option("checkpointLocation", folders[2])
          .trigger(Trigger.AvailableNow())
          .start(folders[1])
          .awaitTermination();
    }
  }
}
