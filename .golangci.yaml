version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - forbidigo
    - gocognit
    - misspell
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    forbidigo:
      forbid:
        - pattern: ^rapid\.Check$
          msg: use property.Check, which fixes the seed
    gocognit:
      min-complexity: 30
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
