package main

import (
	"fmt"
	"strings"
)

const (
	goFile      = "src/orders.go"
	tsFile      = "src/orders.ts"
	sourceLines = 500
)

// revision is the text that each edit replaces, so that no two versions of a file are alike.
func revision(n int) string { return fmt.Sprintf("revision-%06d", n) }

func projectFiles() map[string]string {
	return map[string]string{
		"README.md":    "# Shop\n",
		"go.mod":       "module shop\n\ngo 1.22\n",
		"package.json": `{"name": "shop", "private": true}` + "\n",
		goFile:         source(goHead, goPart),
		tsFile:         source(tsHead, tsPart),
	}
}

// source repeats part, numbered, until the file is long enough.
func source(head, part string) string {
	text := fmt.Sprintf(head, revision(0))
	for n := 0; strings.Count(text, "\n") < sourceLines; n++ {
		text += fmt.Sprintf(part, n)
	}
	return text
}

const goHead = `package shop

import (
	"errors"
	"fmt"
)

const revision = "%s"
`

const goPart = `
// Order%[1]d is a basket with a discount.
type Order%[1]d struct {
	Prices   map[string]int
	Discount float64
}

// Total%[1]d adds up the named items.
func (o *Order%[1]d) Total%[1]d(items ...string) (int, error) {
	if len(items) == 0 {
		return 0, errors.New("empty order")
	}
	sum := 0
	for i, item := range items {
		price, ok := o.Prices[item]
		if !ok {
			return 0, fmt.Errorf("item %%d has no price: %%q", i, item)
		}
		sum += price
	}
	return int(float64(sum) * (1 - o.Discount)), nil
}
`

const tsHead = `export const revision: string = "%s";
`

const tsPart = `
export interface Line%[1]d<T = string> {
  readonly item: T;
  price?: number;
}

/** A basket with a discount. */
export class Order%[1]d {
  constructor(private readonly lines: Line%[1]d[], public discount = 0) {}

  async total(rate: (item: string) => Promise<number>): Promise<number> {
    let sum = 0;
    for (const { item, price } of this.lines.filter((line) => line.item !== "")) {
      if (price === undefined) {
        throw new Error("no price for " + item);
      }
      sum += price * ((await rate(item)) ?? 1);
    }
    return Math.round(sum * (1 - this.discount));
  }
}
`
