package jsregexp

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/dlclark/regexp2/v2"
	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
)

func anywhere(int, int) bool { return true }

func TestReplacementsAgreeWithJavaScript(t *testing.T) {
	cases := [][3]string{
		{`(\w+) (\w+)`, `$1_x $2y`, "Größe ab cd"},
		{`(?<=\$)\d+(?!px)`, `[$&]`, "é $12 $3px"},
		{`(a)|(b)`, `<$2$3$0$10$01>`, "AB"},
		{`(?<word>b)`, "$<word>$<none>|$`|$'|$$|$", "abc"},
		{`b`, `$<word>\n$+`, "abc"},
		{`x*`, `-`, "aöb"},
		{`^# (.+)$`, `= $1 =`, "# One\r\ntext\n# Two"},
		{`\bü\d`, `!`, "Ü٣ xÜ3"},
		{`[^]`, `.`, "a\n"},
	}
	input, _ := json.Marshal(cases)
	output, err := exec.Command(testenv.Need(t, "node"), "-e",
		`console.log(JSON.stringify(JSON.parse(process.argv[1]).map(([p, r, t]) => t.replace(new RegExp(p, "gim"), r))))`,
		string(input)).Output()
	var want []string
	if err = errors.Join(err, json.Unmarshal(output, &want)); err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		p, err := CompileByLine(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.ReplaceAll(c[2], c[1]); got != want[i] || err != nil {
			t.Errorf("%q: got %q, %v; node gives %q", c, got, err, want[i])
		}
	}
}

func TestInvalidPatternIsPlainText(t *testing.T) {
	for text, want := range map[string]bool{"call FOO(*[ now": true, "foo": false} {
		got, _ := OrPlain("foo(*[").Find(text, anywhere)
		if got != want || NewHaystack(text).Passes(FilterOf("foo(*[")) != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestRunawayPatternIsStopped(t *testing.T) {
	if _, err := OrPlain(`^(a|aa|a?)+\1$`).Find(strings.Repeat("a", 80)+"!", anywhere); !errors.Is(err, ErrTooSlow) {
		t.Errorf("got %v", err)
	}
}

func TestFilterRulesOutWhatLacksALiteral(t *testing.T) {
	filter := FilterOf(`git\s+push.*(--force|-f\b)`, `\.env$`)
	for text, want := range map[string]bool{"GIT push -f": true, "git push": false, "push --force": false, "a/.env": true, "": false} {
		if got := NewHaystack(text).Passes(filter); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestFilterNeverHidesAMatch(t *testing.T) {
	pieces := strings.Fields(`a b ab abc B ü Ü ſ s K σ ς . \b \n \t \x41 \1 [ab] [^a] ( ) (?: (?= (?! (?<= (?<! | | * + ? {2} {0,2} ^ $ \`)
	property.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 7).Draw(t, "pattern"), "")
		p := OrPlain(source)
		filter := FilterOf(source)
		for _, text := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aabbcABüÜsSkΣς\n\t(")), 0, 8, -1),
			50, 50).Draw(t, "texts") {
			if found, _ := p.Find(text, anywhere); found && !NewHaystack(text).Passes(filter) {
				t.Fatalf("%q matches %q, which the filter %q hides", source, text, filter)
			}
		}
	})
}

func TestSparingCaseChangesNoMatch(t *testing.T) {
	testenv.Slow(t, "tries many generated inputs")
	for _, source := range []string{`a.b`, `a\.b`, `a\\.`, `^\S+$`, `[.]B`, `[\].]`, `^[^\S\n]+`, `[\W_]`,
		`^[\Wa]+$`, `^[\W@-\[]+$`, `(.)\1`, `(?<=\D)b`} {
		plain := regexp2.MustCompile(source, regexp2.ECMAScript|regexp2.IgnoreCase)
		for _, text := range []string{"A.b", "a\nb", `a\x`, "aA", " \t", "1B", "]", "Z", "ü"} {
			want, _ := plain.MatchString(text)
			if got, _ := OrPlain(source).Find(text, anywhere); got != want {
				t.Errorf("%s on %q: got %v", source, text, got)
			}
		}
	}
	if got := avoidCaseFolding(`a.[.]\S[^\S\n]`); got != `a(?-i:.)[.](?-i:\S)(?-i:[^\S\n])` {
		t.Errorf("got %s", got)
	}
	if found, err := OrPlain(`^a.*b\S+c`).Find("ab"+strings.Repeat("x", 250_000)+"c", anywhere); !found {
		t.Errorf("a long line: %v", err)
	}
}
