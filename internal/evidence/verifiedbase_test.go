package evidence

import (
	"testing"

	"chainguard/internal/lang/runner"
	"chainguard/internal/task/verification"
)

func TestAPrintedFailureIsMatchedWithAVerifiedTest(t *testing.T) {
	for _, c := range []struct {
		printed, file, name, path string
		same                      bool
	}{
		{"TestVat/zero", "vat_test.go", "TestVat/zero", "cart/vat_test.go", true},
		{"TestVat", "tax_test.go", "TestVat", "cart/vat_test.go", false},
		{"TestVat/zero", "", "TestVat", "cart/vat_test.go", false},
		{"tests/test_a.py::TestOld::test_sign[-1]", "", "TestOld::test_sign[-1]", "tests/test_a.py", true},
		{"tests/test_a.py::TestOld::test_sign[1]", "", "TestOld::test_sign[-1]", "tests/test_a.py", false},
		{"tests/test_b.py::test_sign", "", "test_sign", "tests/test_a.py", false},
		{"tests/test_a.py::TestNew::test_sign", "", "test_sign", "tests/test_a.py", false},
		{"test_sign (tests.test_a.Old.test_sign)", "", "Old.test_sign", "tests/test_a.py", true},
		{"cart › adds up", "src/cart.test.js", "cart > adds up", "web/src/cart.test.js", true},
		{"cart › never adds up", "", "adds up", "cart.test.js", false},
	} {
		if got := namesTest(runner.Failure{Name: c.printed, File: c.file}, verification.Test{Name: c.name, Path: c.path}); got != c.same {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
