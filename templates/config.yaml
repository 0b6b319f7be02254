# Chainguard's settings for this project; commit the file to share them.
# To use a key, remove the "#" before it and before its section.
# The values are the defaults, except where a line says "an example".
# A value that loosens a user's settings applies once that user has run: chainguard trust
# docs/reference/configuration.md in the plugin describes every key.

# Record and report, but refuse nothing.
#observe_only: false

# Paths that the agent may change only with your approval.
#protect: [db/migrations, .github/workflows] # an example

# What is checked: programming, content, devops, research or generic.
#modes:
#  default: programming

#scope:
#  required: false # refuse every change until a scope is set
#  outside: deny # a write outside the scope: deny, ask or warn
#  always_inside: [CHANGELOG.md] # an example

#tests:
#  required: true # changed code needs a passing run
#  command: make test # an example; otherwise it is detected

#checks:
#  symbols: ADAPTIVE # calls of names that do not exist: OFF, WARN, STRICT or ADAPTIVE
#  packages: true # imports of packages that are not declared
#  ignore: [generated] # an example of paths that are tracked but not checked

#gate:
#  max_continuations: 2 # how often, per prompt, the agent is sent back to fix open problems

#memory:
#  inject: true # point the agent to the code and learnings that match a prompt
