import java.util.Arrays;
import java.util.Random;

/** Makes the nodes of a stage report as a schedule says. */
final class Heartbeats {
  private static final int MOST_STEPS = 100_000;

  private final Stage stage;
  private final Schedule schedule;
  private final Random random;
  private final double[] weights;
  /** For each node, its heartbeats since anything last changed. */
  private final int[] fruitless;
  private int steps;
  private int position;

  Heartbeats(Stage stage, Schedule schedule) {
    this.stage = stage;
    this.schedule = schedule;
    random = seeded(schedule.seed(), 0);
    weights = new double[stage.nodes.size()];
    fruitless = new int[weights.length];
    reweigh();
  }

  /** Small seeds are spread out, because Java's first draws from them are much alike. */
  static Random seeded(long major, long minor) {
    return new Random(major * 0x9E3779B97F4A7C15L + minor);
  }

  /** Uneven on purpose, so that some nodes report several times before others report once. */
  void reweigh() {
    Arrays.setAll(weights, node -> 0.02 + Math.pow(random.nextDouble(), 3));
  }

  /** Goes on until a heartbeat changes something. False if no node has anything more to give. */
  boolean advance() {
    int patience = stage.patience();
    Arrays.fill(fruitless, 0);
    while (Arrays.stream(fruitless).anyMatch(count -> count < patience)) {
      if (steps > MOST_STEPS) {
        throw new IllegalStateException("the scheduler never settles");
      }
      boolean forced = steps++ == 0 && schedule.first() >= 0;
      int node = forced ? schedule.first() : schedule.seed() == 0 ? nextInOrder(patience) : draw(patience);
      boolean changed = stage.heartbeat(node);
      if (!forced && !(changed && schedule.drain())) {
        position++;
      }
      if (changed) {
        repeatIfReserved(node);
        return true;
      }
      fruitless[node]++;
    }
    return false;
  }

  private int nextInOrder(int patience) {
    while (fruitless[schedule.order().get(position % fruitless.length)] >= patience) {
      position++;
    }
    return schedule.order().get(position % fruitless.length);
  }

  private int draw(int patience) {
    double open = 0;
    for (int node = 0; node < weights.length; node++) {
      open += fruitless[node] < patience ? weights[node] : 0;
    }
    double left = random.nextDouble() * open;
    int drawn = -1;
    for (int node = 0; node < weights.length && left >= 0; node++) {
      if (fruitless[node] < patience) {
        drawn = node;
        left -= weights[node];
      }
    }
    return drawn;
  }

  private void repeatIfReserved(int node) {
    if (stage.nodes.get(node).getReservedContainer() != null) {
      for (long left = schedule.repeats() * stage.reservations(); left > 0; left--) {
        stage.heartbeat(node);
      }
    }
  }
}
