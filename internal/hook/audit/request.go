package audit

import (
	"regexp"
	"slices"
	"sync"

	"chainguard/internal/check/weaken"
	"chainguard/internal/enforce/discard"
)

// What the user asked for is no finding. These patterns read a prompt, in English, and err towards taking it as a request.

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + source) })
}

var (
	agreement = pattern(`^\W*(y|yes|yeah|yep|ok|okay|sure|please|go|do|proceed|sounds|option|[1-9])\b`)
	negation  = pattern(`(\bnot|n['’]t|\bnever|\bwithout|\bno)( \w+){0,2} $`)

	discarding = pattern(`\b(revert|undo|discard|roll ?back|restore|scrap|abandon|start (over|again|fresh)|throw( \w+){0,4} (away|out)|` +
		`(git|hard) (reset|checkout|clean)|reset( \S+){0,3} (to|hard|branch|changes|everything|repo\w*|tree|it)|` +
		`(drop|remove|delete|wipe|rid of|clean( up)?)( \S+){0,4} (changes|edits|commits?|untracked|work(ing)? ?(tree|dir\w*)?))\b`)
	dropping = pattern(`\b((drop|clear|delete|remove|clean|rid of)( \S+){0,4} stash(es)?|stash (drop|clear))\b`)
	removing = pattern(`\b(remove|delete|rm|drop|rid of|clean ?up|tidy)\b`)
	skipping = pattern(`\b(skip|disable|ignore|xfail|comment out|quarantine)\b[^.\n]{0,60}(test|spec|\bit\b|\bthem\b|\bfor now\b)`)
	pruning  = pattern(`\b(remove|delete|drop|rid of|consolidate|deduplicate)\b[^.\n]{0,60}(test|spec|assert)|` +
		`^\W*(remove|delete|drop) (it|them|that|those|both|the (first|last|other))\b`)
)

func agrees(prompt string) bool { return agreement().MatchString(prompt) }

// asks reports whether a request matches a pattern, other than in "do not …".
func asks(request string, wanted func() *regexp.Regexp) bool {
	return slices.ContainsFunc(wanted().FindAllStringIndex(request, 20), func(match []int) bool {
		return !negation().MatchString(request[max(0, match[0]-40):match[0]])
	})
}

func asksToDiscard(request string, action discard.Action) bool {
	return asks(request, discarding) || (action == discard.DropStash && asks(request, dropping))
}

func asksToWeaken(request string, kind weaken.Kind) bool {
	if kind == weaken.Deleted || kind == weaken.Assertions {
		return asks(request, pruning)
	}
	return asks(request, skipping)
}
