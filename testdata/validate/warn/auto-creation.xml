<configuration>
  <!-- Parents whose new queues would fail or get nothing. -->
  <?args --site site/plain.xml --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,users,teams,mixed"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="40"/>
  <property name="yarn.scheduler.capacity.root.users.capacity" value="20"/>
  <property name="yarn.scheduler.capacity.root.users.auto-create-child-queue.enabled" value="true"/> <?expect auto-creation?>
  <property name="yarn.scheduler.capacity.root.teams.capacity" value="20"/>
  <property name="yarn.scheduler.capacity.root.teams.auto-queue-creation-v2.enabled" value="true"/>
  <property name="yarn.scheduler.capacity.root.teams.auto-queue-creation-v2.template.user-limit-factor" value="two"/> <?expect auto-creation?>
  <property name="yarn.scheduler.capacity.root.mixed.capacity" value="20"/>
  <property name="yarn.scheduler.capacity.root.mixed.auto-queue-creation-v2.enabled" value="true"/> <?expect auto-creation?>
  <property name="yarn.scheduler.capacity.root.mixed.queues" value="a"/>
  <property name="yarn.scheduler.capacity.root.mixed.a.capacity" value="100"/>
</configuration>
