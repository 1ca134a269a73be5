<configuration>
  <!-- Names that are not what they seem. -->
  <?args --site site/plain.xml --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.root.queues" value="a,b"/> <?expect no-default-queue?>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.a.queues" value="etl,etl"/> <?expect odd-queue-name?>
  <property name="yarn.scheduler.capacity.root.a.etl.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.b.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.b.queues" value="etl,ad hoc"/> <?expect ambiguous-name odd-queue-name?>
  <property name="yarn.scheduler.capacity.root.b.etl.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.b.ad hoc.capacity" value="50"/>
</configuration>
