<configuration>
  <!-- Absolute capacities in legacy queue mode. -->
  <?args --site site/plain.xml --allow unreachable-maximum,no-applications?>
  <property name="yarn.scheduler.capacity.root.queues" value="default,a,b,c,d"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="[memory=12Gi,vcores=4]"/> <?expect uncounted-resource?>
  <property name="yarn.scheduler.capacity.root.default.maximum-capacity" value="50"/> <?expect misread-capacity?>
  <property name="yarn.scheduler.capacity.root.a.capacity" value="[memory=12GB,vcores=4]"/> <?expect misread-capacity?>
  <property name="yarn.scheduler.capacity.root.b.capacity" value="[memory=12G,vcores=4]"/> <?expect misread-capacity?>
  <property name="yarn.scheduler.capacity.root.c.capacity" value="[memory=4096,vcores=4,gpu=2]"/> <?expect misread-capacity?>
  <property name="yarn.scheduler.capacity.root.d.capacity" value="[vcores=4]"/> <?expect misread-capacity?>
  <property name="yarn.scheduler.capacity.root.d.maximum-capacity" value="[memory=1024,memory-mb=2048]"/> <?expect misread-capacity?>
</configuration>
