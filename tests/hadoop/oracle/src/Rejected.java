/** The scheduler turned a job, or one of its requests, away. */
final class Rejected extends Exception {
  Rejected(String why) {
    super(why, null, false, false);
  }

  /** The start of the message, without what differs from run to run. */
  String brief() {
    String line = getMessage().strip().lines().findFirst().orElse("")
        .replaceAll("application_\\d+_\\d+", "APP")
        .replaceFirst("^(org\\.apache\\.[\\w.]+: )+", "");
    return line.substring(0, Math.min(200, line.length()));
  }
}
