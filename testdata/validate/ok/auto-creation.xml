<configuration>
  <!-- Both kinds of parent, with their templates. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,users,teams"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="2w"/>
  <property name="yarn.scheduler.capacity.root.default.user-limit-factor" value="2"/>
  <property name="yarn.scheduler.capacity.root.users.capacity" value="1w"/>
  <property name="yarn.scheduler.capacity.root.users.auto-create-child-queue.enabled" value="true"/>
  <property name="yarn.scheduler.capacity.root.users.leaf-queue-template.capacity" value="10"/>
  <property name="yarn.scheduler.capacity.root.users.leaf-queue-template.user-limit-factor" value="10"/>
  <property name="yarn.scheduler.capacity.root.teams.capacity" value="1w"/>
  <property name="yarn.scheduler.capacity.root.teams.auto-queue-creation-v2.enabled" value="true"/>
  <property name="yarn.scheduler.capacity.root.teams.auto-queue-creation-v2.template.capacity" value="2w"/>
  <property name="yarn.scheduler.capacity.root.teams.auto-queue-creation-v2.parent-template.maximum-capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.teams.*.auto-queue-creation-v2.leaf-template.maximum-applications" value="10"/>
</configuration>
