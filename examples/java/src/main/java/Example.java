import convene.v1.Convene.FormTeamRequest;
import convene.v1.ConveneServiceGrpc;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import java.util.concurrent.TimeUnit;

/**
 * Asks a Convene server for a team.
 *
 * <pre>mvn -q compile && java -cp "target/classes:target/dependency/*" Example 127.0.0.1:50051 "Forecast floods"</pre>
 */
public class Example {
  public static void main(String[] arguments) {
    var headers = new Metadata();
    var token = System.getenv("CONVENE_READER_TOKEN");
    if (token != null) {
      headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    }
    var channel = Grpc.newChannelBuilder(arguments[0], InsecureChannelCredentials.create()).build();
    try {
      var response = ConveneServiceGrpc.newBlockingStub(channel)
          .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
          .withDeadlineAfter(30, TimeUnit.SECONDS)
          .formTeam(FormTeamRequest.newBuilder().setTask(arguments[1]).setSize(3).build());
      if (response.getTeamsCount() == 0) {
        throw new IllegalStateException(response.getNote());
      }
      for (var member : response.getTeams(0).getMembersList()) {
        System.out.println(member.getId() + "\t" + member.getName());
      }
    } finally {
      channel.shutdownNow();
    }
  }
}
