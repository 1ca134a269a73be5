<configuration>
  <!-- An allow comment reaches one property, and must name a warning or note. -->
  <?args --site site/plain.xml?>
  <property name="yarn.scheduler.capacity.root.queues" value="default"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="100"/>
  <!-- yarnfit: allow unknown-key -->
  <property name="yarn.scheduler.capacity.root.default.owner" value="alice"/>
  <property name="yarn.scheduler.capacity.root.default.team" value="ml"/> <?expect unknown-key?>
  <!-- yarnfit: allow-file unknown-kye --> <?expect bad-allow?>
  <!-- yarnfit: allow-file bad-number --> <?expect bad-allow?>
  <!-- yarnfit: ignore unknown-key --> <?expect bad-allow?>
  <!-- yarnfit: allow unknown-key --> <?expect bad-allow?>
</configuration>
