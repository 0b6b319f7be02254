// Command memory-inject is the hook that offers the rules and memories relevant to a prompt or a tool call.
package main

import "chainguard/internal/hook/inject"

func main() { inject.Program().Main() }
