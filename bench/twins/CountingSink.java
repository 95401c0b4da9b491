package twins;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** The Java half of the sink in index.js. */
public class CountingSink extends SinkConnector {
  private Map<String, String> config;

  public String version() { return "1.0.0"; }
  public ConfigDef config() { return new ConfigDef(); }
  public void start(Map<String, String> config) { this.config = config; }
  public void stop() {}
  public Class<? extends Task> taskClass() { return Reader.class; }
  public List<Map<String, String>> taskConfigs(int most) { return List.of(config); }

  public static class Reader extends SinkTask {
    private Counter counter;

    public String version() { return "1.0.0"; }
    public void start(Map<String, String> config) { counter = new Counter(config); }
    public void stop() {}

    public void put(Collection<SinkRecord> records) {
      int count = 0;
      for (SinkRecord record : records) if (record.value() != null) count++;
      if (count > 0) counter.add(count);
    }
  }

  static class Counter {
    final int records;
    private final String url;
    private int count;
    private int told;

    Counter(Map<String, String> config) {
      records = Integer.parseInt(config.get("records"));
      url = config.get("url");
    }

    void add(int more) {
      count += more;
      if (told > 0 && count < records) return;
      try {
        URLConnection connection = URI.create(url).toURL().openConnection();
        connection.setDoOutput(true);
        connection.getOutputStream().write(("{\"Value\":" + (count - told) + "}").getBytes());
        connection.getInputStream().readAllBytes();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
      told = count;
    }
  }
}
