// Package sample plays a few days' work on a made-up shop through the built
// plugin, for whatever needs a project with something in it.
package sample

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"chainguard/test/play"
)

const board = `columns: [backlog, in_progress, review, done]
cards:
- {id: 3fa81c07, title: Cart with line items, column: done, priority: high}
- {id: 9b20e6d4, title: Prices in cents, column: done, priority: medium}
- {id: c41d7a92, title: Coupon codes, column: in_progress, priority: high, tags: [cart], depends_on: [3fa81c07]}
- {id: 57e0b3f8, title: Tax by country, column: review, priority: medium, depends_on: [9b20e6d4]}
- {id: e86f2d15, title: Checkout page, column: backlog, priority: critical, depends_on: [c41d7a92, 57e0b3f8]}
- {id: 0ad94c6b, title: Order confirmation mail, column: backlog, priority: low, depends_on: [e86f2d15]}
- {id: 72c5f1ae, title: Search in the catalogue, column: backlog, priority: medium}
`

const cartTest = "import unittest\nfrom shop.cart import total\n\nclass Cart(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(total([2, 3]), 5)\n"

const coupon = `from shop.cart import total

def discounted(prices, expired=False):
    if expired:
        return total(prices)
    return total(prices) * 9 // 10
`

const couponTest = `import unittest
from shop.coupon import discounted

class Coupon(unittest.TestCase):
    def test_a_tenth_off(self):
        self.assertEqual(discounted([40, 60]), 90)
`

// Play creates the shop under scratch and returns its client, which must be closed. It needs python3.
func Play(ctx context.Context, plugin, scratch string) (*play.Client, error) {
	c := &play.Client{Plugin: plugin, Project: filepath.Join(scratch, "teashop"), Session: "sample", Approves: true, Env: []string{
		"PATH=" + filepath.Join(plugin, "build") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + scratch, "CHAINGUARD_HOME=" + filepath.Join(scratch, "state"), "PYTHONDONTWRITEBYTECODE=1"}}
	a := &actor{Client: c, ctx: ctx}
	for name, content := range map[string]string{".claude/kanban.yaml": board, "tests/__init__.py": "", "tests/test_cart.py": cartTest,
		"shop/__init__.py": "", "shop/cart.py": "def total(prices):\n    return sum(prices)\n"} {
		path := filepath.Join(c.Project, name)
		a.did(nil, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	a.remember()
	a.work()
	if a.err != nil {
		c.Close()
		return nil, a.err
	}
	return c, nil
}

// An actor keeps the first thing that went wrong.
type actor struct {
	*play.Client
	ctx context.Context
	err error
}

func (a *actor) did(transcript play.Transcript, err error) {
	if err == nil && transcript.Has("error") {
		err = fmt.Errorf("the sample's step failed: %s", transcript)
	}
	if a.err == nil {
		a.err = err
	}
}

func (a *actor) tool(name string, arguments play.Fields) {
	encoded, _ := json.Marshal(arguments)
	a.did(a.Tool(a.ctx, name, string(encoded)))
}

func (a *actor) remember() {
	for _, rule := range [][3]string{
		{"money-in-cents", "Keep money as whole cents, never as a float.", "price"},
		{"no-mail-in-tests", "Tests use the outbox fake and send no real mail.", "smtp"},
		{"migrations-forward", "Never edit a released migration; add a new one.", "migration"},
	} {
		a.tool("store_instinct", play.Fields{"id": rule[0], "rule": rule[1], "domain": "shop", "tags": []string{"python"}, "trigger_patterns": []string{rule[2]}})
	}
	a.tool("approve_instinct", play.Fields{"id": "money-in-cents"})
	for _, note := range [][4]string{
		{"https://example.com/vat/rates", "VAT rates by country", "Tea is taxed at the reduced rate in most of the shop's markets", "likely"},
		{"https://example.com/vat/rounding", "Rounding on invoices", "Tax is rounded once for each rate, not for each line", "verified"},
		{"https://example.org/coupons", "Coupons and tax", "A coupon lowers the taxable amount", "verified"},
		{"https://example.org/shipping", "Shipping as a service", "Shipping takes the rate of the goods that it carries", "uncertain"},
	} {
		a.tool("chainguard_add_source", play.Fields{"url": note[0], "title": note[1]})
		a.tool("chainguard_index_fact", play.Fields{"fact": note[2], "source": note[0], "confidence": note[3]})
	}
}

func (a *actor) work() {
	const tests = "python3 -m unittest"
	a.tool("chainguard_set_scope", play.Fields{"description": "A total is never negative", "modules": []string{"shop"}})
	a.did(a.Edit("shop/cart.py", "sum(prices)", "max(0, sum(prices)"))
	a.did(a.Stop("Done."))
	a.did(a.Edit("shop/cart.py", "sum(prices)", "sum(prices))"))
	a.did(a.Bash(tests))
	a.tool("chainguard_finish", play.Fields{})

	a.did(a.Prompt("Now add coupon codes that take a share off the price."))
	a.tool("chainguard_set_scope", play.Fields{"description": "Coupon codes", "modules": []string{"shop"},
		"acceptance_criteria": []string{"An expired code is refused", "Codes are not case-sensitive"},
		"checklist":           []play.Fields{{"item": "The cart's tests pass", "check": tests}}})
	a.did(a.Write("deploy.yaml", "replicas: 9\n"))
	a.did(a.Write("shop/coupon.py", "from math import round_half\n\ndef discounted(prices):\n    return round_half(sum(prices) * 0.9)\n"))
	a.did(a.Write("shop/coupon.py", coupon))
	a.did(a.Write("tests/test_coupon.py", couponTest))
	a.did(a.Bash(tests + " && chainguard verify"))
	a.tool("chainguard_check_criteria", play.Fields{"criterion": "An expired code is refused", "fulfilled": true})
}
