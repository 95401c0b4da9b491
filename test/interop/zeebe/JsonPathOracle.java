import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.PathNotFoundException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Answers each line {"path", "document"} with what Jayway makes of it. */
public class JsonPathOracle {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] args) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode question = JSON.readTree(line);
      Map<String, Object> answer = answer(question.get("path").asText(), question.get("document").asText());
      System.out.println(JSON.writeValueAsString(answer));
    }
  }

  /** Compiles anew each time, because a compiled path changes as it is used. */
  private static Map<String, Object> answer(String text, String document) throws Exception {
    JsonPath path;
    try {
      path = JsonPath.compile(text);
    } catch (RuntimeException e) {
      return Map.of("outcome", "refused");
    }
    try {
      Object value = JsonPath.parse(document).read(path);
      return Map.of("outcome", "found", "json", JSON.writeValueAsString(value), "text", String.valueOf(value));
    } catch (PathNotFoundException e) {
      return Map.of("outcome", "missing");
    } catch (RuntimeException e) {
      boolean filterOnScalar = String.valueOf(e.getMessage()).contains("can not be applied to primitives");
      return Map.of("outcome", filterOnScalar ? "missing" : "failed");
    }
  }
}
