package embed

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// A process has one ONNX Runtime. It stays loaded as long as anyone uses it.
var environment struct {
	sync.Mutex
	users int
}

func acquireRuntime(library string) error {
	environment.Lock()
	defer environment.Unlock()
	if environment.users == 0 {
		if err := startRuntime(library); err != nil {
			return fmt.Errorf("loading ONNX Runtime (1.23 or newer is needed): %w", err)
		}
	}
	environment.users++
	return nil
}

func startRuntime(library string) error {
	if err := checkNotTruncated(library); err != nil {
		return err
	}
	// The version that Setup downloads sends no telemetry, but one that the user supplies may.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	keepHeapReturnable()
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return err
	}
	if err := ort.DisableTelemetry(); err != nil {
		return errors.Join(err, ort.DestroyEnvironment())
	}
	return nil
}

// checkNotTruncated returns an error for a truncated library. Linux would map it anyway, and then crash.
func checkNotTruncated(library string) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	// elf.Open reads the section table, which is at the end of the file.
	file, err := elf.Open(library)
	if err != nil {
		return fmt.Errorf("%s is truncated or is not a shared library: %w", library, err)
	}
	return file.Close()
}

func releaseRuntime() {
	environment.Lock()
	defer environment.Unlock()
	if environment.users--; environment.users == 0 {
		_ = ort.DestroyEnvironment() // at worst the library stays mapped
		dropLibraryPages()
	}
}

// A network maps token ids to a state for each token.
type network struct {
	session *ort.DynamicAdvancedSession
	inputs  []string
}

const (
	idsInput     = "input_ids"
	maskInput    = "attention_mask"
	segmentInput = "token_type_ids"
)

func openNetwork(library, path string, threads int) (*network, error) {
	if err := acquireRuntime(library); err != nil {
		return nil, err
	}
	n, err := openSession(path, threads)
	if err != nil {
		releaseRuntime()
		return nil, fmt.Errorf("loading %s: %w", path, err)
	}
	return n, nil
}

func openSession(path string, threads int) (*network, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy() //nolint:errcheck // fails only when destroyed twice
	err = errors.Join(
		options.SetIntraOpNumThreads(threads),
		options.SetInterOpNumThreads(1),
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
		options.SetMemPattern(false), // it would keep a plan for every text length
		options.SetLogSeverityLevel(ort.LoggingLevelFatal),
		options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll), // only to read names
	)
	if err != nil {
		return nil, err
	}
	inputs, output, err := signature(path, options)
	if err != nil {
		return nil, err
	}
	returnMemory()
	if err := options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableAll); err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSession(path, inputs, []string{output}, options)
	if err != nil {
		return nil, err
	}
	return &network{session: session, inputs: inputs}, nil
}

// signature returns the names of the inputs, and of the output with the tokens' states.
func signature(path string, options *ort.SessionOptions) (inputs []string, output string, err error) {
	takes, gives, err := ort.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return nil, "", err
	}
	for _, input := range takes {
		if !slices.Contains([]string{idsInput, maskInput, segmentInput}, input.Name) {
			return nil, "", fmt.Errorf("not a sentence model: it takes the input %q", input.Name)
		}
		inputs = append(inputs, input.Name)
	}
	i := slices.IndexFunc(gives, func(out ort.InputOutputInfo) bool { return len(out.Dimensions) == 3 })
	if i < 0 || !slices.Contains(inputs, idsInput) {
		return nil, "", errors.New("not a sentence model: it does not give a state for each token")
	}
	return inputs, gives[i].Name, nil
}

func (n *network) close() {
	_ = n.session.Destroy() // fails only when destroyed twice
	releaseRuntime()
}

// run returns the tokens' states, one after another, and the width of a state.
func (n *network) run(ids []int32) (states []float32, width int, err error) {
	values := make([]ort.Value, len(n.inputs)+1)
	defer destroy(values)
	inputs := values[:len(n.inputs)]
	outputs := values[len(n.inputs):]
	shape := ort.NewShape(1, int64(len(ids)))
	for i, name := range n.inputs {
		tensor, err := ort.NewTensor(shape, inputData(name, ids))
		if err != nil {
			return nil, 0, err
		}
		inputs[i] = tensor
	}
	if err := n.session.Run(inputs, outputs); err != nil {
		return nil, 0, err
	}
	tensor, ok := outputs[0].(*ort.Tensor[float32])
	if got := outputs[0].GetShape(); !ok || len(got) != 3 || !got[:2].Equals(shape) || got[2] < 1 {
		return nil, 0, errors.New("its output is not a 32-bit state for each token")
	}
	return slices.Clone(tensor.GetData()), int(tensor.GetShape()[2]), nil
}

func inputData(name string, ids []int32) []int64 {
	data := make([]int64, len(ids))
	for i, id := range ids {
		switch name {
		case idsInput:
			data[i] = int64(id)
		case maskInput:
			data[i] = 1
		}
	}
	return data
}

func destroy(values []ort.Value) {
	for _, value := range values {
		if value != nil {
			_ = value.Destroy() // fails only when destroyed twice
		}
	}
}
