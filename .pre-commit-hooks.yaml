- id: yarnfit-validate
  name: yarnfit validate
  description: Check that the ResourceManager will start on each changed scheduler file
  entry: yarnfit validate
  language: rust
  files: (^|/)capacity-scheduler\.xml$
