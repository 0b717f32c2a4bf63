import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/**
 * A Flink job that passes on each line of text once, and keeps the lines that it has seen as keyed
 * state. It waits for more input until it is stopped.
 *
 * <p>Arguments: the folders of the input and the output.
 */
public final class Deduplicate extends RichFilterFunction<String> {
  private static final long serialVersionUID = 1;

  private transient ValueState<Boolean> seen;

  @Override
  public void open(OpenContext context) {
    seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.BOOLEAN));
  }

  @Override
  public boolean filter(String line) throws IOException {
    if (seen.value() != null) {
      return false;
    }
    seen.update(true);
    return true;
  }

  public static void main(String[] folders) throws Exception {
    FileSource<String> input =
        FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(folders[0]))
            .monitorContinuously(Duration.ofSeconds(1))
            .build();
    FileSink<String> output =
        FileSink.forRowFormat(new Path(folders[1]), new SimpleStringEncoder<String>())
            .withRollingPolicy(OnCheckpointRollingPolicy.build())
            .build();
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink
        .fromSource(input, WatermarkStrategy.noWatermarks(), "input")
        .uid("input")
        .keyBy(line -> line)
        .filter(new Deduplicate())
        .uid("seen")
        .sinkTo(output)
        .uid("output");
    flink.execute();
  }
}
