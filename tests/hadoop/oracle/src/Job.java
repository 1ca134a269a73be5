import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/** One application, with this class in the part of its ApplicationMaster. */
final class Job {
  boolean registered;
  private final Stage stage;
  private final ResourceManager rm;
  private final JsonNode spec;
  private final List<Container> received = new ArrayList<>();
  private RMApp app;
  private UserGroupInformation master;
  private int responseId;

  Job(Stage stage, JsonNode spec) {
    this.stage = stage;
    this.rm = stage.cluster.rm;
    this.spec = spec;
  }

  void submit() throws Exception {
    requireKnownTypes(spec.get("am"));
    for (JsonNode role : spec.path("roles")) {
      requireKnownTypes(role);
    }
    ApplicationId id = ApplicationId.newInstance(1, ++stage.applications);
    var context = ApplicationSubmissionContext.newInstance(id, "job", spec.path("queue").asText("default"),
        Priority.newInstance(0), ContainerLaunchContext.newInstance(null, null, null, null, null, null),
        false, true, 1, null);
    context.setAMContainerResourceRequests(new ArrayList<>(List.of(request(spec.get("am"), 0, 1))));
    as(UserGroupInformation.createRemoteUser(spec.get("user").asText()),
        () -> rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(context)));
    app = rm.getRMContext().getRMApps().get(id);
    if (app.getState() != RMAppState.ACCEPTED) {
      throw new Rejected(app.getDiagnostics().toString());
    }
  }

  /** Registers as soon as the AM container is there; true if that happened just now. */
  private boolean register() throws Exception {
    if (registered || app.getCurrentAppAttempt().getAppAttemptState() != RMAppAttemptState.ALLOCATED) {
      return false;
    }
    ApplicationAttemptId attempt = app.getCurrentAppAttempt().getAppAttemptId();
    stage.send(new RMAppAttemptEvent(attempt, RMAppAttemptEventType.LAUNCHED));
    master = UserGroupInformation.createRemoteUser(attempt.toString());
    master.addTokenIdentifier(new AMRMTokenIdentifier(attempt, 0));
    as(master, () -> rm.getApplicationMasterService()
        .registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, "")));
    return registered = true;
  }

  private void allocate(List<ResourceRequest> asks) throws Exception {
    var request = AllocateRequest.newInstance(responseId, 0, asks, List.of(), null);
    AllocateResponse response = as(master, () -> rm.getApplicationMasterService().allocate(request));
    responseId = response.getResponseId();
    received.addAll(response.getAllocatedContainers());
  }

  /** Asks for all roles in one call, in this order, and lets nodes report until nothing more is granted. */
  void run(List<String> order, Schedule schedule) throws Exception {
    Heartbeats heartbeats = new Heartbeats(stage, schedule);
    while ((held() < wanted() || !registered) && heartbeats.advance()) {
      if (register()) {
        heartbeats.reweigh();
        List<ResourceRequest> asks = new ArrayList<>();
        for (String name : order) {
          JsonNode role = spec.get("roles").get(name);
          asks.add(request(role, asks.size() + 1, role.get("instances").asInt()));
        }
        allocate(asks);
      }
    }
  }

  /** Grants a running job one container at a time: where `placed` says, or else anywhere, and records it there. */
  void occupy() throws Exception {
    List<String> roles = new ArrayList<>(List.of("am"));
    spec.path("roles").fields().forEachRemaining(
        role -> roles.addAll(Collections.nCopies(role.getValue().get("instances").asInt(), role.getKey())));
    JsonNode given = spec.path("placed");
    ArrayNode placed = Oracle.JSON.createArrayNode();
    Random random = Heartbeats.seeded(stage.applications, roles.size());
    try {
      submit();
      for (int i = 0; i < roles.size(); i++) {
        String role = given.has(i) ? given.get(i).get("role").asText() : roles.get(i);
        if (i > 0) {
          allocate(List.of(request(spec.get("roles").get(role), i, 1)));
        }
        int node = -1;
        for (int tries = 0; held() == i; tries++) {
          if (tries > 200 || stage.nodes.isEmpty()) {
            throw new Rejected("no room for " + role);
          }
          node = given.has(i) ? given.get(i).get("node").asInt() : random.nextInt(stage.nodes.size());
          stage.heartbeat(node);
        }
        register();
        Resource size = Collections.max(attempt().getLiveContainers(), Comparator.comparing(RMContainer::getContainerId))
            .getAllocatedResource();
        placed.addObject().put("role", role).put("node", node).set("resources", Cluster.json(size));
        for (int other = 0; other < stage.nodes.size(); other++) {
          stage.heartbeat(other);
        }
      }
    } catch (Rejected e) {
      throw new IllegalStateException("a running job was not granted: " + e.getMessage());
    }
    ((ObjectNode) spec).set("placed", placed);
  }

  private FiCaSchedulerApp attempt() {
    return stage.cluster.scheduler().getApplicationAttempt(app.getCurrentAppAttempt().getAppAttemptId());
  }

  /** How many containers it has, the application master's included. */
  int held() {
    return attempt().getLiveContainers().size();
  }

  /** How many it has when it is complete. */
  int wanted() {
    int wanted = 1;
    for (JsonNode role : spec.path("roles")) {
      wanted += role.get("instances").asInt();
    }
    return wanted;
  }

  /** The AM container plus everything the next allocate call hands over. */
  Resource collect() throws Exception {
    Resource total = Resources.clone(app.getCurrentAppAttempt().getMasterContainer().getResource());
    allocate(List.of());
    if (received.size() != held() - 1) {
      throw new IllegalStateException("granted containers were not handed over");
    }
    for (Container container : received) {
      Resources.addTo(total, container.getResource());
    }
    return total;
  }

  /** Says where the job landed, and that queue's limits if the whole job is in one partition. */
  void describeQueue(ObjectNode answer) {
    if (app == null || app.getCurrentAppAttempt() == null) {
      return;
    }
    CSQueue queue = (CSQueue) attempt().getQueue();
    answer.put("queue", queue.getQueuePath());
    String fallback = Objects.toString(queue.getDefaultNodeLabelExpression(), "").trim();
    Set<String> partitions = new HashSet<>();
    partitions.add(Objects.toString(app.getAMResourceRequests().get(0).getNodeLabelExpression(), ""));
    for (JsonNode role : spec.path("roles")) {
      partitions.add(role.hasNonNull("label") ? role.get("label").asText() : fallback);
    }
    if (partitions.size() > 1) {
      return;
    }
    answer.set("guarantee", Cluster.json(queue.getEffectiveCapacity(partitions.iterator().next())));
    answer.set("maximum", Cluster.json(queue.getEffectiveMaxCapacity(partitions.iterator().next())));
  }

  void kill() {
    stage.send(new RMAppEvent(app.getApplicationId(), RMAppEventType.KILL, "end of trial"));
    if (app.getState() != RMAppState.KILLED) {
      throw new IllegalStateException("left in state " + app.getState());
    }
  }

  private <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> call) throws Exception {
    try {
      return user.doAs(call);
    } catch (UndeclaredThrowableException e) {
      if (e.getCause() instanceof YarnException refusal) {
        throw new Rejected(refusal.getMessage());
      }
      throw e;
    } finally {
      stage.cluster.settle();
    }
  }

  /** A Java client cannot build a request for a type that is not registered. */
  private static void requireKnownTypes(JsonNode part) throws Rejected {
    for (var amounts = part.get("resources").fields(); amounts.hasNext(); ) {
      var amount = amounts.next();
      if (amount.getValue().asLong() != 0 && !ResourceUtils.getResourceTypes().containsKey(amount.getKey())) {
        throw new Rejected("unknown resource type");
      }
    }
  }

  private static ResourceRequest request(JsonNode part, int priority, int count) {
    return ResourceRequest.newInstance(Priority.newInstance(priority), ResourceRequest.ANY,
        Cluster.resource(part.get("resources")), count, true, part.path("label").textValue());
  }
}
