package weaken

import (
	"regexp"
	"slices"
	"testing"
)

// Exactly the tests whose names contain "Hollow" are expected.
func TestWithoutAssertions(t *testing.T) {
	for path, c := range map[string]struct{ before, added string }{
		"a_test.go": {"package a\nfunc TestOld(t *testing.T) { f() }\n", `
func TestHollowLogs(t *testing.T) { t.Log(f(1)) }
func TestHollowSame(t *testing.T) { got := f(2); if got != got { t.Fail() } }
func TestCompares(t *testing.T) { if f() != 1 { t.Fail() } }
func TestDelegates(t *testing.T) { golden(t, f()) }
func TestOtherName(x *testing.T) { if f() != 1 { x.Errorf("no") } }
func BenchmarkF(b *testing.B) { f(3) }
`},
		"test_a.py": {"def test_old():\n    f()\n", `
def test_HollowPrints():
    print(f(1))
def test_HollowSwallows():
    try:
        assert f() == 1
    except AssertionError:
        pass
def test_raises():
    with pytest.raises(KeyError):
        f()
def same(a):
    assert a == 1
def through(a):
    same(a)
def test_delegates():
    through(f())
def test_mock():
    m.assert_called_once()
`},
		"a.test.ts": {"", `
test("HollowConstant", () => { f(); expect(true).toBe(true); });
test("compares", () => { expect(f()).toBe(1); });
test("finds", () => { screen.getByText("a"); });
test("named", helper);
test.todo("later");
`},
	} {
		found, err := WithoutAssertions(t.Context(), []File{{Path: path, Before: []byte(c.before), After: []byte(c.before + c.added)}})
		var got []string
		for _, test := range found {
			got = append(got, test.Name)
		}
		if want := regexp.MustCompile(`\w*Hollow\w+`).FindAllString(c.added, -1); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", path, got, err, want)
		}
	}
}
