<configuration>
  <!-- Comments and a flag allow all that would be said. -->
  <?args --site site/plain.xml --strict --allow unreachable-maximum?>
  <!-- yarnfit: allow-file unlisted-queue, no-default-queue: queues come and go here -->
  <property name="yarn.scheduler.capacity.root.queues" value="a,b"/>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.b.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.old.capacity" value="50"/>
  <!-- yarnfit: allow unknown-key -->
  <property name="yarn.scheduler.capacity.root.a.owner" value="alice"/>
  <property name="yarn.scheduler.capacity.root.b.owner" value="bob"/> <!-- yarnfit: allow unknown-key -->
  <property>
  <name>yarn.scheduler.capacity.root.b.cost-centre</name>
  <value>7</value>
  <!-- yarnfit: allow unknown-key -->
  </property>
</configuration>
