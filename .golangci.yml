version: "2"

run:
  build-tags: [promtool]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - forcetypeassert
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/pin-chessboard/pinsync]
