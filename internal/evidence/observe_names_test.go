package evidence

import (
	"strings"
	"testing"
)

func TestALongTestNameLosesItsPackageFirst(t *testing.T) {
	const method = "CartTest$WithCoupons.shouldApplyTheLargestDiscountOnlyOnceForEachOrder"
	title := "tests/cart.test.js > " + strings.Repeat("adds ", 20)
	for name, want := range map[string]string{
		"com.shop.CartTest.adds":              "com.shop.CartTest.adds",
		"com.example.shopping.cart." + method: "cart." + method,
		title:                                 title[:79] + "…",
	} {
		if got := shortTestName(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
