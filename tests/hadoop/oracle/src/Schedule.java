import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/**
 * The order of node heartbeats in one trial. After node {@code first}, if that is not negative, it is a cycle
 * through {@code order}; or each node until it gives no more ({@code drain}); or weighted random draws
 * ({@code seed}). A node that has just been reserved reports {@code repeats} more times for each reservation
 * held, which makes the scheduler reserve further nodes.
 */
record Schedule(int first, List<Integer> order, boolean drain, long seed, int repeats) {
  /** Schedules that pack, spread and scatter. {@code effort} multiplies the random ones; 0 gives one cycle. */
  static List<Schedule> sample(List<SchedulerNode> nodes, int effort) {
    int count = nodes.size();
    int repeats = effort > 1 ? 150 : 20;
    List<Integer> all = new ArrayList<>();
    Map<String, Integer> kinds = new LinkedHashMap<>();
    for (SchedulerNode node : nodes) {
      kinds.putIfAbsent(node.getPartition() + node.getTotalResource() + node.getAllocatedResource(), all.size());
      all.add(all.size());
    }
    if (count <= 1 || effort == 0) {
      return List.of(new Schedule(-1, all, false, 0, 0));
    }
    List<Schedule> schedules = new ArrayList<>();
    if (count <= 3) {
      permutations(all).forEach(order -> schedules.add(new Schedule(-1, order, false, 0, 0)));
    }
    // The application master on each kind of node; the rest packed from each kind, and spread.
    for (int am : kinds.values()) {
      for (int start : kinds.values()) {
        schedules.add(new Schedule(am, rotated(all, start), true, 0, start == am ? repeats : 0));
      }
      schedules.add(new Schedule(am, rotated(all, am + 1), true, 0, 0));
      if (count > 3) {
        schedules.add(new Schedule(am, rotated(all, am + 1), false, 0, 0));
      }
    }
    for (int seed = 1; seed <= (4 + 2 * count) * effort; seed++) {
      schedules.add(new Schedule(-1, all, false, seed, seed % 4 == 0 ? repeats : 0));
    }
    return schedules;
  }

  private static List<Integer> rotated(List<Integer> all, int start) {
    List<Integer> copy = new ArrayList<>(all);
    Collections.rotate(copy, -start);
    return copy;
  }

  static <T> List<List<T>> permutations(List<T> items) {
    if (items.size() <= 1) {
      return List.of(items);
    }
    List<List<T>> all = new ArrayList<>();
    for (T head : items) {
      List<T> rest = new ArrayList<>(items);
      rest.remove(head);
      for (List<T> tail : permutations(rest)) {
        List<T> one = new ArrayList<>(List.of(head));
        one.addAll(tail);
        all.add(one);
      }
    }
    return all;
  }
}
