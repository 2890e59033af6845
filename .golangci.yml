version: "2"
run:
  build-tags: [e2e, full, kudu]
linters:
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - gosec
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 20
    gosec:
      # Counts cross between int and the API's int32 everywhere, and are far below either limit.
      excludes: [G115]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # Tests run programs, open files and draw seeded numbers of their own choosing.
      - path: (^test/|_test\.go$)
        linters: [gosec]
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
