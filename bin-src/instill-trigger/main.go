// Command instill-trigger is the hook that counts corrections and failures, and suggests /instill.
package main

import "chainguard/internal/hook/instill"

func main() { instill.Program().Main() }
