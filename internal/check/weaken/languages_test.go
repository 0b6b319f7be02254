package weaken

import (
	"testing"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
)

// sampleTests holds one test in each language. It proves that the table's patterns and the grammar's node kinds fit.
var sampleTests = map[*languages.Language]string{
	&languages.Go:         "package a\nfunc TestA(t *testing.T) { if f() { t.Fatal() } }\n",
	&languages.Python:     "def test_a():\n    assert f()\n",
	&languages.JavaScript: "it('a', () => { expect(f()).toBe(1) })\n",
	&languages.PHP:        "<?php class ATest { public function testA() { $this->assertTrue(f()); } }\n",
	&languages.Rust:       "#[test]\nfn a() { assert!(f()); }\n",
	&languages.CSharp:     "class ATests { [Fact] public void A() { Assert.True(F()); } }\n",
	&languages.Java:       "class ATest { @Test void a() { assertTrue(f()); } }\n",
	&languages.Kotlin:     "class ATest {\n@Test fun a() { assertTrue(f()) }\n}\n",
	&languages.Ruby:       "class ATest < Minitest::Test\ndef test_a\nassert f\nend\nend\n",
	&languages.C:          "void test_a(void) { TEST_ASSERT(f()); }\n",
	&languages.CPP:        "TEST(A, B) { EXPECT_TRUE(f()); }\n",
	&languages.Swift:      "@Test func a() { #expect(f()) }\n",
}

func TestEachLanguageIsCheckedOrOptsOut(t *testing.T) {
	const remedy = "say in its row how a test is declared, and add one to sampleTests"
	languagestest.CheckSlot(t, languages.WeakenCheck, "WeakenCheck", remedy, func(l *languages.Language) bool {
		units, _, err := readSuite(t.Context(), "tests/a_test"+l.Extensions[0], sampleTests[l])
		return err == nil && len(units) == 1 && units[0].isTest && len(units[0].assertions) == 1
	})
}
