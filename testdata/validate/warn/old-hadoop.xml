<configuration>
  <!-- What only 3.4 and later understand. -->
  <?args --site site/plain.xml --hadoop 3.3?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.user-limit-factor" value="2"/> <?expect newer-key?>
  <property name="yarn.scheduler.capacity.root.default.auto-queue-creation-v2.template.capacity" value="2w"/> <?expect newer-key?>
  <property name="yarn.scheduler.capacity.root.default.user-limit-factor" value="-1"/> <?expect odd-limit?>
</configuration>
