// Command scope-reminder is the hook on sessions, sub-agents and prompts.
package main

import "chainguard/internal/hook/reminder"

func main() { reminder.Program().Main() }
