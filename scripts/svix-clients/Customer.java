// A customer's whole life, through Svix's Java client. check-svix-clients.ts explains the settings.
// It leaves out resend and logout: this version throws before it sends a POST that has no body.
import com.fasterxml.jackson.databind.ObjectMapper;
import com.svix.Svix;
import com.svix.SvixOptions;
import com.svix.Webhook;
import com.svix.exceptions.ApiException;
import com.svix.models.*;
import java.net.URI;
import java.time.OffsetDateTime;
import java.util.*;
import java.util.concurrent.Callable;

public class Customer {
  static final String APP = "java";
  static final String TYPE = "java.paid";
  static final String PAYLOAD = "{\"total\":5}";

  static Svix connect(String token) {
    var options = new SvixOptions();
    options.setServerUrl(System.getenv("SERVER_URL"));
    return new Svix(token, options);
  }

  static void expect(Object actual, Object wanted) {
    if (!wanted.equals(actual)) throw new AssertionError("Got " + actual + ", and not " + wanted);
  }

  static int refusalOf(Callable<?> call) throws Exception {
    try {
      call.call();
    } catch (ApiException refusal) {
      return refusal.getCode();
    }
    throw new AssertionError("The call succeeded.");
  }

  static void expectDelivery(String secret, String messageId) throws Exception {
    var request = new ObjectMapper().readTree(URI.create(System.getenv("INBOX_URL")).toURL());
    var headers = new HashMap<String, List<String>>();
    for (var header : request.get("headers").properties()) {
      headers.put(header.getKey(), List.of(header.getValue().asText()));
    }
    new Webhook(secret).verify(request.get("body").asText(), headers);
    expect(headers.get("svix-id"), List.of(messageId));
    expect(headers.get("x-team"), List.of("billing"));
    expect(request.get("body").asText(), PAYLOAD);
  }

  static String waitForAttempt(Svix svix, String message) throws Exception {
    while (true) {
      var found = svix.getMessageAttempt().listByMsg(APP, message).getData();
      if (!found.isEmpty()) return found.get(0).getId();
      Thread.sleep(100);
    }
  }

  public static void main(String[] arguments) throws Exception {
    var svix = connect(System.getenv("POSTBODE_KEY"));
    var types = svix.getEventType();
    var apps = svix.getApplication();
    var endpoints = svix.getEndpoint();
    var messages = svix.getMessage();
    var attempts = svix.getMessageAttempt();
    var payload = Map.of("total", 5);

    var schemas = Map.of("1", Map.of("type", "object", "examples", List.of(payload)));
    types.create(new EventTypeIn().name(TYPE).description("Paid").schemas(schemas));
    expect(types.patch(TYPE, new EventTypePatch().description("New")).getDescription(), "New");
    expect(types.get(TYPE).getSchemas(), schemas);
    expect(types.list().getData().isEmpty(), false);

    var wanted = new ApplicationIn().name("Bakery").uid(APP);
    var appId = apps.create(wanted).getId();
    expect(apps.getOrCreate(wanted).getId(), appId);
    expect(refusalOf(() -> apps.create(wanted)), 409);
    expect(apps.patch(APP, new ApplicationPatch().name("Mill")).getName(), "Mill");
    expect(apps.update(APP, wanted).getName(), "Bakery");
    expect(apps.list().getData().isEmpty(), false);

    var url = URI.create(System.getenv("RECEIVER_URL"));
    expect(refusalOf(() -> endpoints.create(APP, new EndpointIn().url(URI.create("nowhere")))), 422);
    var endpoint = endpoints.create(APP, new EndpointIn().url(url)).getId();
    endpoints.update(APP, endpoint, new EndpointUpdate().url(url).filterTypes(Set.of(TYPE)));
    endpoints.patch(APP, endpoint, new EndpointPatch().description("Orders"));
    expect(endpoints.get(APP, endpoint).getFilterTypes(), Set.of(TYPE));
    expect(endpoints.list(APP).getData().get(0).getDescription(), "Orders");
    endpoints.updateHeaders(APP, endpoint, new EndpointHeadersIn().headers(Map.of("X-Team", "billing")));
    endpoints.patchHeaders(APP, endpoint, new EndpointHeadersPatchIn().headers(Map.of("Authorization", "a")));
    expect(endpoints.getHeaders(APP, endpoint).getSensitive().size(), 1);
    var secret = endpoints.getSecret(APP, endpoint).getKey();

    var message = messages.create(APP, new MessageIn().eventType(TYPE).payload(PAYLOAD)).getId();
    expectDelivery(secret, message);
    var attempt = waitForAttempt(svix, message);
    expect(messages.get(APP, message).getPayload(), payload);
    expect(messages.list(APP).getData().get(0).getId(), message);
    expect(attempts.get(APP, message, attempt).getStatus(), MessageStatus.SUCCESS);
    expect(attempts.listByEndpoint(APP, endpoint).getData().get(0).getId(), attempt);
    expect(attempts.listAttemptedMessages(APP, endpoint).getData().get(0).getId(), message);
    expect(attempts.listAttemptedDestinations(APP, message).getData().get(0).getId(), endpoint);
    expect(endpoints.getStats(APP, endpoint).getSuccess(), 1L);

    endpoints.rotateSecret(APP, endpoint, new EndpointSecretRotateIn());
    var rotated = endpoints.getSecret(APP, endpoint).getKey();
    expect(rotated.equals(secret), false);
    expectDelivery(rotated, endpoints.sendExample(APP, endpoint, new EventExampleIn().eventType(TYPE)).getId());
    endpoints.recover(APP, endpoint, new RecoverIn().since(OffsetDateTime.now().minusHours(1)));

    var portal = connect(svix.getAuthentication().appPortalAccess(APP, new AppPortalAccessIn()).getToken());
    expect(portal.getEndpoint().get(appId, endpoint).getId(), endpoint);
    expect(refusalOf(() -> portal.getApplication().create(wanted)), 403);

    attempts.expungeContent(APP, message, attempt);
    messages.expungeContent(APP, message);
    expect(messages.get(APP, message).getPayload(), Map.of("expired", true));
    endpoints.delete(APP, endpoint);
    types.delete(TYPE);
    apps.delete(APP);
    expect(refusalOf(() -> apps.get(APP)), 404);
  }
}
