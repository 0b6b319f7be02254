- id: chainguard
  name: chainguard check
  description: Finds broken syntax, invented names and undeclared packages that the commit introduces, and lists weakened tests.
  language: script
  entry: hooks/ready.sh check --diff HEAD --
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  require_serial: true
  # Weakened tests fail nothing, so without this nobody would see them.
  verbose: true
