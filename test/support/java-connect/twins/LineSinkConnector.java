package twins;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** The Java half of a connector in index.js. Both must behave alike. */
public class LineSinkConnector extends SinkConnector {
  private Map<String, String> config;

  public String version() { return "1.0.0"; }
  public void start(Map<String, String> config) { this.config = config; }
  public void stop() {}
  public Class<? extends Task> taskClass() { return Writer.class; }
  public List<Map<String, String>> taskConfigs(int most) { return Collections.nCopies(most, config); }
  public boolean alterOffsets(Map<String, String> config, Map<TopicPartition, Long> offsets) { return true; }

  public ConfigDef config() {
    return new ConfigDef()
        .define("file", Type.STRING, Importance.HIGH, "Gets one line for each record.")
        .define("label", Type.STRING, "", Importance.MEDIUM, "Goes before each line.")
        .define("broken", Type.BOOLEAN, false, Importance.MEDIUM, "Makes the tasks fail.")
        .define("secret", Type.PASSWORD, null, Importance.MEDIUM, "Not used.");
  }

  public static class Writer extends SinkTask {
    private Map<String, String> config;

    public String version() { return "1.0.0"; }
    public void stop() {}

    public void start(Map<String, String> config) {
      this.config = config;
      if (Boolean.parseBoolean(config.get("broken"))) throw new ConnectException("Broken on purpose");
    }

    public void put(Collection<SinkRecord> records) {
      if (records.isEmpty()) return;
      List<String> lines = records.stream().map(record -> config.getOrDefault("label", "") + record.value()).toList();
      try {
        Files.write(Path.of(config.get("file")), lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }
}
