package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"chainguard/internal/memory/embed/tokenizer"
)

const (
	maxTokens = 512 // the maximum sequence length of a BERT model

	// Longer texts are cut before they are tokenised; no model reads that far.
	maxTextBytes = 64 << 10
)

// A model is a tokenizer and a network, both in memory.
type model struct {
	tokenizer *tokenizer.Tokenizer
	network   *network
	maxTokens int
}

func loadModel(library, dir string, o Options) (*model, error) {
	tokens, err := tokenizer.Load(filepath.Join(dir, tokenizerFile))
	if err != nil {
		return nil, err
	}
	// Loading leaves much more garbage than it keeps; free it before the next peak.
	returnMemory()
	defer returnMemory()
	net, err := openNetwork(library, filepath.Join(dir, modelFile), max(o.Threads, 1))
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(max(o.MaxTokens, 0), max(tokens.MaxTokens(), 0), maxTokens)
	return &model{tokenizer: tokens, network: net, maxTokens: min(limit, maxTokens)}, nil
}

func (m *model) close() {
	m.network.close()
	*m = model{}
	returnMemory()
}

// embed runs each text separately. A quantised model uses one scale for a whole batch, so in a batch a
// vector would depend on the other texts. On a CPU, batching gains almost nothing.
func (m *model) embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ids := m.tokenizer.Encode(text[:min(len(text), maxTextBytes)], m.maxTokens)
		states, width, err := m.network.run(ids)
		if err != nil {
			return nil, fmt.Errorf("running the embedding model: %w", err)
		}
		if vectors[i], err = meanDirection(states, width); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// meanDirection returns the mean of the tokens' states, scaled to length 1.
func meanDirection(states []float32, width int) ([]float32, error) {
	sum := make([]float32, width)
	for state := range slices.Chunk(states, width) {
		for i, x := range state {
			sum[i] += x
		}
	}
	var squares float64
	for _, x := range sum {
		squares += float64(x) * float64(x)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, errors.New("the embedding model returned a zero or invalid vector")
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := range sum {
		sum[i] *= scale
	}
	return sum, nil
}
