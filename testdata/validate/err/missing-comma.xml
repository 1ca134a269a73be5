<configuration>
  <!-- The warning names the cause of the error. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default ml"/> <?expect odd-queue-name?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/> <?expect unlisted-queue?>
  <property name="yarn.scheduler.capacity.root.ml.capacity" value="40"/> <?expect unlisted-queue?>
</configuration>
