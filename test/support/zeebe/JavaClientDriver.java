import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.camunda.zeebe.client.ZeebeClient;
import io.camunda.zeebe.client.api.command.ClientStatusException;
import io.camunda.zeebe.client.api.response.ActivatedJob;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** Makes one call with Camunda's Java client for each line of input, and prints its result or its status code. */
public class JavaClientDriver {
  public static void main(String[] args) throws Exception {
    ObjectMapper json = new ObjectMapper();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (ZeebeClient client = ZeebeClient.newClientBuilder()
        .applyEnvironmentVariableOverrides(false)
        .gatewayAddress(args[0])
        .usePlaintext()
        .defaultRequestTimeout(Duration.ofSeconds(60))
        .build()) {
      for (String line; (line = input.readLine()) != null; ) {
        Object result;
        try {
          result = call(client, json.readTree(line));
        } catch (ClientStatusException refusal) {
          result = refusal.getStatusCode().name();
        }
        System.out.println(json.writeValueAsString(result));
      }
    }
  }

  static Object call(ZeebeClient client, JsonNode request) {
    String name = request.path("name").asText();
    long key = request.path("key").asLong();
    switch (request.get("call").asText()) {
      case "topology":
        return client.newTopologyRequest().send().join().getPartitionsCount();
      case "deploy":
        return client.newDeployResourceCommand().addResourceStringUtf8(request.get("xml").asText(), name)
            .send().join().getProcesses().get(0).getBpmnProcessId();
      case "start":
        return client.newCreateInstanceCommand().bpmnProcessId(name).latestVersion().send().join().getVersion();
      case "activate":
        return client.newActivateJobsCommand().jobType(name).maxJobsToActivate(100).workerName("java")
            .timeout(Duration.ofMinutes(5)).requestTimeout(Duration.ofMillis(200))
            .send().join().getJobs().stream().map(ActivatedJob::toJson).toList();
      case "publish":
        client.newPublishMessageCommand().messageName(name).correlationKey("k").messageId("1")
            .variables("{\"n\":1}").send().join();
        return "OK";
      case "extend":
        client.newUpdateTimeoutCommand(key).timeout(Duration.ofMinutes(5)).send().join();
        return "OK";
      case "fail":
        client.newFailCommand(key).retries(0).errorMessage("no").send().join();
        return "OK";
      case "complete":
        client.newCompleteCommand(key).send().join();
        return "OK";
      default:
        throw new IllegalArgumentException(request.toString());
    }
  }
}
