import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.LinkedHashMap;
import java.util.Map;
import org.sourcelab.kafka.connect.apiclient.Configuration;
import org.sourcelab.kafka.connect.apiclient.KafkaConnectClient;
import org.sourcelab.kafka.connect.apiclient.request.dto.ConnectorPluginConfigDefinition;
import org.sourcelab.kafka.connect.apiclient.request.dto.NewConnectorDefinition;
import org.sourcelab.kafka.connect.apiclient.request.post.PostConnectorRestart;
import org.sourcelab.kafka.connect.apiclient.rest.exceptions.InvalidRequestException;

/** Makes every call that the client has, and prints what it made of the answers. Arguments: URL, user, password, topic. */
public class JavaClient {
  static final String NAME = "from java";
  static final String SOURCE = "twins.CountSourceConnector";
  static KafkaConnectClient client;

  public static void main(String[] args) throws Exception {
    client = new KafkaConnectClient(new Configuration(args[0]).useBasicAuth(args[1], args[2]));
    Map<String, String> config = Map.of("connector.class", SOURCE, "topic", args[3], "count", "1");
    Map<String, Object> seen = new LinkedHashMap<>();
    seen.put("version", client.getConnectServerVersion());
    seen.put("plugins", client.getConnectorPlugins());
    var bare = new ConnectorPluginConfigDefinition("CountSourceConnector", Map.of("connector.class", SOURCE));
    seen.put("validated", client.validateConnectorPluginConfig(bare));
    seen.put("added", client.addConnector(new NewConnectorDefinition(NAME, config)));
    seen.put("addedAgain", refusal(() -> client.addConnector(new NewConnectorDefinition(NAME, config))));
    reach("RUNNING");
    while (client.getConnectorTopics(NAME).getTopics().isEmpty()) Thread.sleep(50);
    seen.put("topics", client.getConnectorTopics(NAME).getTopics());
    seen.put("names", client.getConnectors());
    seen.put("infos", client.getConnectorsWithExpandedInfo().getAllDefinitions());
    seen.put("statuses", client.getConnectorsWithExpandedStatus().getAllStatuses());
    seen.put("both", client.getConnectorsWithAllExpandedMetadata().getStatusForConnector(NAME));
    seen.put("connector", client.getConnector(NAME));
    seen.put("tasks", client.getConnectorTasks(NAME));
    seen.put("status", client.getConnectorStatus(NAME));
    seen.put("updated", client.updateConnectorConfig(NAME, Map.of("connector.class", SOURCE, "topic", args[3], "unknown", "x")));
    seen.put("config", client.getConnectorConfig(NAME));

    Map<String, Boolean> done = new LinkedHashMap<>();
    done.put("pause", client.pauseConnector(NAME));
    reach("PAUSED");
    done.put("resume", client.resumeConnector(NAME));
    reach("RUNNING");
    done.put("resetTopics", client.resetConnectorTopics(NAME));
    done.put("restart", client.restartConnector(NAME));
    done.put("restartAll", client.restartConnector(new PostConnectorRestart(NAME).withIncludeTasks(true)));
    done.put("restartTask", client.restartConnectorTask(NAME, 0));
    done.put("stop", client.stopConnector(NAME));
    seen.put("stopped", client.getConnectorStatus(NAME));
    done.put("delete", client.deleteConnector(NAME));
    seen.put("done", done);
    seen.put("gone", refusal(() -> client.getConnector(NAME)));
    System.out.println(new ObjectMapper().writeValueAsString(seen));
  }

  static void reach(String state) throws InterruptedException {
    while (!client.getConnectorTaskStatus(NAME, 0).getState().equals(state)) Thread.sleep(50);
  }

  static String refusal(Runnable call) {
    try {
      call.run();
      return null;
    } catch (InvalidRequestException error) {
      return error.getErrorCode() + " " + error.getMessage();
    }
  }
}
