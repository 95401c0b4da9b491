import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** The Java half of wire.ts: Connect values and schemas to and from JSON that shows every type. */
class ConnectData {
  static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  interface Handler {
    JsonNode answer(JsonNode request) throws Exception;
  }

  /** Answers each line of stdin with a line. What the handler throws becomes {"error": text}. */
  static void serve(Handler handler) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    var json = new ObjectMapper();
    var out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      JsonNode answer;
      try {
        answer = handler.answer(json.readTree(line));
      } catch (Exception error) {
        answer = NODES.objectNode().put("error", error.toString());
      }
      out.println(answer);
    }
    out.flush();
  }

  static Map<String, String> texts(JsonNode object) {
    var texts = new LinkedHashMap<String, String>();
    object.properties().forEach(entry -> texts.put(entry.getKey(), entry.getValue().asText()));
    return texts;
  }

  static SchemaAndValue read(JsonNode typed) {
    Schema schema = readSchema(typed.path("schema"));
    return new SchemaAndValue(schema, readValue(typed.path("value"), schema));
  }

  static ObjectNode write(Schema schema, Object value) {
    ObjectNode typed = NODES.objectNode();
    typed.set("schema", writeSchema(schema));
    return typed.set("value", writeValue(value));
  }

  static Schema readSchema(JsonNode wire) {
    if (!wire.isObject()) return null;
    var type = Schema.Type.valueOf(wire.get("type").asText().toUpperCase(Locale.ROOT));
    SchemaBuilder builder = switch (type) {
      case ARRAY -> SchemaBuilder.array(readSchema(wire.get("items")));
      case MAP -> SchemaBuilder.map(readSchema(wire.get("keys")), readSchema(wire.get("values")));
      default -> SchemaBuilder.type(type);
    };
    for (JsonNode field : wire.path("fields")) builder.field(field.get("name").asText(), readSchema(field.get("schema")));
    if (wire.path("optional").asBoolean()) builder.optional();
    if (wire.has("name")) builder.name(wire.get("name").asText());
    if (wire.has("version")) builder.version(wire.get("version").asInt());
    if (wire.has("doc")) builder.doc(wire.get("doc").asText());
    builder.parameters(texts(wire.path("parameters")));
    if (wire.has("default")) builder.defaultValue(readValue(wire.get("default"), builder));
    return builder.build();
  }

  static JsonNode writeSchema(Schema schema) {
    if (schema == null) return NODES.nullNode();
    ObjectNode wire = NODES.objectNode().put("type", schema.type().getName());
    if (schema.isOptional()) wire.put("optional", true);
    if (schema.name() != null) wire.put("name", schema.name());
    if (schema.version() != null) wire.put("version", schema.version());
    if (schema.doc() != null) wire.put("doc", schema.doc());
    if (schema.parameters() != null && !schema.parameters().isEmpty()) {
      schema.parameters().forEach(wire.putObject("parameters")::put);
    }
    if (schema.defaultValue() != null) wire.set("default", writeValue(schema.defaultValue()));
    if (schema.type() == Schema.Type.ARRAY) wire.set("items", writeSchema(schema.valueSchema()));
    if (schema.type() == Schema.Type.MAP) {
      wire.set("keys", writeSchema(schema.keySchema()));
      wire.set("values", writeSchema(schema.valueSchema()));
    }
    if (schema.type() == Schema.Type.STRUCT) {
      ArrayNode fields = wire.putArray("fields");
      for (Field field : schema.fields()) {
        fields.addObject().put("name", field.name()).set("schema", writeSchema(field.schema()));
      }
    }
    return wire;
  }

  static Object readValue(JsonNode wire, Schema schema) {
    if (wire.isNull() || wire.isMissingNode()) return null;
    if (wire.isTextual()) return wire.asText();
    if (wire.isBoolean()) return wire.asBoolean();
    if (wire.isArray()) {
      var list = new ArrayList<Object>();
      for (JsonNode item : wire) list.add(readValue(item, schema == null ? null : schema.valueSchema()));
      return list;
    }
    String tag = wire.fieldNames().next();
    JsonNode content = wire.get(tag);
    return switch (tag) {
      case "int8" -> (Object) Byte.valueOf(content.asText());
      case "int16" -> Short.valueOf(content.asText());
      case "int32" -> Integer.valueOf(content.asText());
      case "int64" -> Long.valueOf(content.asText());
      case "float32" -> Float.valueOf((float) Double.parseDouble(content.asText()));
      case "float64" -> Double.valueOf(content.asText());
      case "decimal" -> new BigDecimal(content.asText());
      case "date" -> new java.util.Date(content.asLong());
      case "bytes" -> Base64.getDecoder().decode(content.asText());
      case "map" -> readMap(content, schema);
      case "struct" -> readStruct(content, schema);
      default -> throw new IllegalArgumentException(tag);
    };
  }

  private static Map<Object, Object> readMap(JsonNode pairs, Schema schema) {
    var map = new LinkedHashMap<Object, Object>();
    for (JsonNode pair : pairs) {
      map.put(
          readValue(pair.get(0), schema == null ? null : schema.keySchema()),
          readValue(pair.get(1), schema == null ? null : schema.valueSchema()));
    }
    return map;
  }

  private static Struct readStruct(JsonNode members, Schema schema) {
    var struct = new Struct(schema);
    for (Field field : schema.fields()) {
      Object value = readValue(members.path(field.name()), field.schema());
      if (value != null) struct.put(field, value);
    }
    return struct;
  }

  static JsonNode writeValue(Object value) {
    ObjectNode tagged = NODES.objectNode();
    if (value == null) return NODES.nullNode();
    if (value instanceof String text) return NODES.textNode(text);
    if (value instanceof Boolean flag) return NODES.booleanNode(flag);
    if (value instanceof Byte) return tagged.put("int8", value.toString());
    if (value instanceof Short) return tagged.put("int16", value.toString());
    if (value instanceof Integer) return tagged.put("int32", value.toString());
    if (value instanceof Long) return tagged.put("int64", value.toString());
    if (value instanceof Float number) return tagged.put("float32", Double.toString(number));
    if (value instanceof Double) return tagged.put("float64", value.toString());
    if (value instanceof BigDecimal) return tagged.put("decimal", value.toString());
    if (value instanceof java.util.Date date) return tagged.put("date", date.getTime());
    if (value instanceof ByteBuffer buffer) return writeValue(Utils.toArray(buffer));
    if (value instanceof byte[] bytes) return tagged.put("bytes", Base64.getEncoder().encodeToString(bytes));
    if (value instanceof List<?> list) {
      ArrayNode items = NODES.arrayNode();
      list.forEach(item -> items.add(writeValue(item)));
      return items;
    }
    if (value instanceof Map<?, ?> map) {
      ArrayNode pairs = tagged.putArray("map");
      map.forEach((key, item) -> pairs.addArray().add(writeValue(key)).add(writeValue(item)));
      return tagged;
    }
    Struct struct = (Struct) value;
    ObjectNode members = tagged.putObject("struct");
    for (Field field : struct.schema().fields()) members.set(field.name(), writeValue(struct.getWithoutDefault(field.name())));
    return tagged;
  }
}
