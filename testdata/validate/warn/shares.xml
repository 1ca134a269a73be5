<configuration>
  <!-- Percentages in legacy queue mode. -->
  <?args --site site/plain.xml --allow unreachable-maximum?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a,b,c,d"/> <?expect no-capacity?>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/>
  <property name="yarn.scheduler.capacity.root.default.maximum-capacity" value="40"/> <?expect odd-maximum?>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="39.999"/>
  <property name="yarn.scheduler.capacity.root.a.maximum-capacity" value="150"/> <?expect odd-maximum?>
  <property name="yarn.scheduler.capacity.root.a.maximum-applications" value="0"/> <?expect no-applications?>
  <property name="yarn.scheduler.capacity.root.b.capacity" value="0.001"/> <?expect no-applications?>
  <property name="yarn.scheduler.capacity.root.b.maximum-capacity" value="[memory=4096,vcores=4]"/> <?expect misread-capacity uncounted-resource?>
  <property name="yarn.scheduler.capacity.root.c.capacity" value="[memory=50%,vcores=50%]"/> <?expect misread-capacity?>
</configuration>
