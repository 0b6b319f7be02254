package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const symbolsPerFile = 5

// common are the commonest words of the corpus, which the questions use too.
const common = "order customer value record item price request discount account total invoice stock"

// A corpus draws words by Zipf's law, so that some are in nearly every symbol.
type corpus struct {
	words []string
	zipf  *rand.Zipf
}

func newCorpus() *corpus {
	random := rand.New(rand.NewPCG(1, 2))
	c := &corpus{words: strings.Fields(common)}
	for len(c.words) < 5000 {
		var word []byte
		for range 2 + random.IntN(3) {
			word = append(word, "bcdfghklmnprstvz"[random.IntN(16)], "aeiou"[random.IntN(5)])
		}
		c.words = append(c.words, string(word))
	}
	c.zipf = rand.NewZipf(random, 1.2, 2, uint64(len(c.words)-1))
	return c
}

// fill puts a word for each "@", and a capitalised one for each "^".
func (c *corpus) fill(pattern string) string {
	var text strings.Builder
	for _, r := range pattern {
		if r != '@' && r != '^' {
			text.WriteRune(r)
		} else if word := c.words[c.zipf.Uint64()]; r == '@' {
			text.WriteString(word)
		} else {
			text.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return text.String()
}

const function = `
/** Works out the @ @ of a @, given its @ and @. */
export function @^^(order: ^, @Items: ^[]): number {
  let total = 0;
  for (const item of order.@) {
    if (item.@ === undefined) {
      throw new Error("no @ for this @");
    }
    total += @^(item.@, order.@) * item.@;
  }
  return Math.round(total);
}
`

// write dates the files in the past: git reads again any that is as new as its index.
func (c *corpus) write(root string, files int) error {
	past := time.Now().Add(-time.Hour)
	for n := range files {
		path := filepath.Join(root, "src", fmt.Sprint("area", n/1000), fmt.Sprint("part", n/25%40), fmt.Sprint(c.fill("@-@-"), n, ".ts"))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(c.fill(strings.Repeat(function, symbolsPerFile))), 0o644); err != nil {
			return err
		}
		if err := os.Chtimes(path, past, past); err != nil {
			return err
		}
	}
	return nil
}
