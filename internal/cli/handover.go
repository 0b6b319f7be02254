package cli

import (
	"bytes"
	"io"
	"os"
	"strings"
)

// takeOver continues a conversation that hooks/standin.sh began while the
// programs were being set up. The client has had its answer to the handshake.
func takeOver(input io.Reader, output io.Writer) (io.Reader, io.Writer) {
	var read string
	if handshake := takeVariable("CHAINGUARD_MCP_HANDSHAKE"); handshake != "" {
		read, output = handshake+"\n", &afterFirstLine{output: output}
	}
	if request := takeVariable("CHAINGUARD_MCP_REQUEST"); request != "" {
		read += request + "\n"
	}
	return io.MultiReader(strings.NewReader(read), input), output
}

// takeVariable keeps the variable from the commands that the server runs.
func takeVariable(name string) string {
	defer os.Unsetenv(name)
	return os.Getenv(name)
}

type afterFirstLine struct {
	output io.Writer
	passed bool
}

func (w *afterFirstLine) Write(data []byte) (int, error) {
	rest := data
	if !w.passed {
		_, rest, w.passed = bytes.Cut(data, []byte("\n"))
	}
	_, err := w.output.Write(rest)
	return len(data), err
}
