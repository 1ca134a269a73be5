<configuration>
  <!-- The running configuration of the refresh cases. -->
  <property name="yarn.scheduler.capacity.root.queues" value="default,a"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="50"/>
  <property name="yarn.scheduler.capacity.root.default.state" value="STOPPED"/>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="50"/>
</configuration>
