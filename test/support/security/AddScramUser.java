import java.util.*;
import org.apache.kafka.clients.admin.*;

/** Arguments: broker, user, password. kafkajs cannot store SCRAM credentials. */
public class AddScramUser {
  public static void main(String[] args) throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", args[0]))) {
      for (ScramMechanism mechanism : List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
        var user = new UserScramCredentialUpsertion(args[1], new ScramCredentialInfo(mechanism, 4096), args[2]);
        admin.alterUserScramCredentials(List.of(user)).all().get();
      }
    }
  }
}
