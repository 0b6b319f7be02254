// Command enforcer is the hook on tool calls and on Stop.
package main

import "chainguard/internal/hook/enforcer"

func main() { enforcer.Program().Main() }
