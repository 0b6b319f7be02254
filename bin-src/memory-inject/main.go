// Command memory-inject is the hook that offers what fits a prompt or a tool call.
package main

import "chainguard/internal/hook/inject"

func main() { inject.Program().Main() }
