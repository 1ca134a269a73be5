import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.NullRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;

/** A ResourceManager with a case's nodes registered and its running jobs granted. */
final class Stage implements AutoCloseable {
  /** A new RM for every trial and far more patience: slow, for checking the short cuts. */
  private static final boolean FRESH = System.getenv("ORACLE_FRESH") != null;
  private static final Map<String, String> OVERRIDES = Map.of(
      "yarn.scheduler.capacity.schedule-asynchronously.enable", "false",
      // The grace period after start, in which the largest node does not cap requests, is over.
      "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "-1",
      // Only printed in tracking links; spares a host name lookup for every application.
      "yarn.web-proxy.address", "127.0.0.1:1");

  final List<SchedulerNode> nodes = new ArrayList<>();
  Cluster cluster;
  int applications;
  private final JsonNode testCase;
  private final JsonNode running;
  /** Whether some label is not exclusive. */
  private boolean lends;

  Stage(JsonNode testCase, JsonNode running) throws Exception {
    this.testCase = testCase;
    this.running = running;
    testCase.path("nodes").forEach(kind -> lends |= !kind.path("exclusive").asBoolean(true));
    open();
  }

  private void open() throws Exception {
    registerGroups();
    cluster = Cluster.start(testCase.get("files"), OVERRIDES);
    try {
      storeAtOnce();
      cluster.addNodes(testCase.path("nodes"));
      cluster.nodeIds.forEach(id -> nodes.add(cluster.scheduler().getSchedulerNode(id)));
      for (JsonNode job : running) {
        new Job(this, job).occupy();
      }
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  /** Starts afresh, if every trial is to have a ResourceManager of its own. */
  void renewIfAsked() throws Exception {
    if (FRESH) {
      close();
      open();
    }
  }

  @Override
  public void close() {
    cluster.close();
    nodes.clear();
    applications = 0;
  }

  /** Gives each user the groups that the case says, whatever this machine knows of the name. */
  private void registerGroups() {
    List<JsonNode> jobs = new ArrayList<>();
    running.forEach(jobs::add);
    jobs.add(testCase.get("job"));
    Map<String, String> entries = new TreeMap<>();
    for (JsonNode job : jobs) {
      List<String> groups = new ArrayList<>();
      job.path("groups").forEach(group -> groups.add(group.asText()));
      String user = job.get("user").asText();
      entries.put(user, user + "=" + String.join(",", groups));
    }
    Configuration directory = new Configuration(false);
    directory.set("hadoop.security.group.mapping", NullGroupsMapping.class.getName());
    directory.set("hadoop.user.group.static.mapping.overrides", String.join(";", entries.values()));
    Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(directory);
  }

  /** The stock state store answers from a thread of its own; this one answers on the caller's. */
  @SuppressWarnings("rawtypes")
  private void storeAtOnce() {
    RMContextImpl context = (RMContextImpl) cluster.rm.getRMContext();
    context.getStateStore().stop();
    RMStateStore store = new NullRMStateStore() {
      @Override
      protected EventHandler getRMStateStoreEventHandler() {
        return event -> handleStoreEvent((RMStateStoreEvent) event);
      }
    };
    store.setRMDispatcher(context.getDispatcher());
    store.setResourceManager(cluster.rm);
    context.setStateStore(store);
  }

  void send(Event<?> event) {
    cluster.rm.getRMContext().getDispatcher().getEventHandler().handle(event);
    cluster.settle();
  }

  /** True if the heartbeat granted, reserved or unreserved anything. */
  boolean heartbeat(int node) {
    long before = fingerprint();
    send(new NodeUpdateSchedulerEvent(nodes.get(node).getRMNode()));
    return fingerprint() != before;
  }

  private long fingerprint() {
    long sum = 0;
    for (SchedulerNode node : nodes) {
      sum = sum * 1009 + node.getNumContainers() * 2L + (node.getReservedContainer() == null ? 0 : 1);
    }
    return sum;
  }

  long reservations() {
    return nodes.stream().filter(node -> node.getReservedContainer() != null).count();
  }

  /** How many fruitless heartbeats a node gets before it is taken to have nothing more to give. */
  int patience() {
    if (FRESH) {
      return 300;
    }
    int patience = lends ? nodes.size() + 2 : 1;
    if (reservations() == 0) {
      return patience;
    }
    return cluster.scheduler().getConfiguration().getReservationContinueLook() ? patience + 1 : 300;
  }
}
