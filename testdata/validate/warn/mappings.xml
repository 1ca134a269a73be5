<configuration>
  <!-- Rules that are not read, not reached, or misread. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <property name="yarn.scheduler.capacity.queue-mappings" value="u:*:default,u:bob:%user.x%user,u:%user:default,g:ml:default"/> <?expect misread-mapping misread-mapping shadowed-mapping?>
  <property name="yarn.scheduler.capacity.mapping-rule-json" value="{&quot;rules&quot;: []}"/> <?expect unused-mappings?>
</configuration>
