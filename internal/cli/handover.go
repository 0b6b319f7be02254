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
	handshake := takeVariable("CHAINGUARD_MCP_HANDSHAKE")
	request := takeVariable("CHAINGUARD_MCP_REQUEST")
	if request != "" {
		input = io.MultiReader(strings.NewReader(request+"\n"), input)
	}
	if handshake == "" {
		return input, output
	}
	// The server answers in any order, so the rest waits until the handshake's answer is dropped.
	waiting, dropped := io.Pipe()
	return io.MultiReader(strings.NewReader(handshake+"\n"), waiting, input), &afterFirstLine{output: output, dropped: dropped}
}

// takeVariable keeps the variable from the commands that the server runs.
func takeVariable(name string) string {
	defer os.Unsetenv(name)
	return os.Getenv(name)
}

type afterFirstLine struct {
	output  io.Writer
	dropped io.Closer
	passed  bool
}

func (w *afterFirstLine) Write(data []byte) (int, error) {
	rest := data
	if !w.passed {
		if _, rest, w.passed = bytes.Cut(data, []byte("\n")); w.passed {
			w.dropped.Close()
		}
	}
	_, err := w.output.Write(rest)
	return len(data), err
}
