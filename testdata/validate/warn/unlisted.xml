<configuration>
  <!-- Queues that no parent lists get one diagnostic each. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.root.defualt.user-limit-factor" value="2"/> <?expect unlisted-queue?>
  <property name="yarn.scheduler.capacity.root.ml.maximum-capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.ml.capacity" value="20"/> <?expect unlisted-queue?>
  <property name="yarn.scheduler.capacity.root.ml.train.capacity" value="100"/> <?expect unlisted-queue?>
  <property name="yarn.scheduler.capacity.root.old.state" value="STOPPED"/> <?expect unlisted-queue?>
</configuration>
