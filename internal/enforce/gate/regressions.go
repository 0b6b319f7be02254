package gate

import (
	"slices"

	"chainguard/internal/base/words"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
	"chainguard/internal/task/verification"
)

// challengeRegressions continues the turn once for each test that `chainguard verify` showed the task to have broken.
// Unlike other items it does not wait for a change of files: the verification is often the answer to an earlier continuation.
func (r *Review) challengeRegressions(end *turnEnd) (items []Item, ops []session.Op) {
	if end.asks || end.used >= r.session.Project.Config.Gate.MaxContinuations {
		return nil, nil
	}
	var names []string
	for _, test := range r.regressions {
		if class := regressionClass(test); !r.Task.WasAsked(class) {
			names = append(names, words.Line(test.Name, 80))
			ops = append(ops, r.Task.Ref().MarkAsked(class))
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	text := "New failures, which did not fail before this task: " + words.Some(slices.Compact(names), 5, ", ")
	return []Item{{Text: text, Class: testsClass, long: true,
		Remedy: "Fix the code or, if the behaviour should change, update the test and say why. Then run the tests again."}}, ops
}

func regressionClass(test verification.Test) string {
	return "new failure " + task.ItemID(test.Path+"\x00"+test.Name)
}
