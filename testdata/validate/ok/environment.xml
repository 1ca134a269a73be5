<configuration>
  <!-- Nothing is said of what a variable hides. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="${env.SHARE}"/>
</configuration>
