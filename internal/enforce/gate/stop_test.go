package gate

import "testing"

func TestAsksQuestion(t *testing.T) {
	for message, want := range map[string]bool{
		"Shall I run the migration?":                         true,
		"**Which one do you want?** 🙂\n":                     true,
		"Which?\r\n\r\n- this\r\n- that\r\n\r\n3. the other": true,
		"要继续吗？":                                              true,
		"Should it round up? Tell me and I go on.":           true,
		"Done.": false,
		"":      false,
		"Why did it fail? The cache was stale.\n\nIt is fixed now.": false,
		"Done: it calls /cart?id=1 and uses a ? b : c.":             false,
		"Done.\n\n```sql\nselect * from t where id =?\n```":         false,
		"Done. The field is `name?` now.":                           false,
	} {
		if got := asksQuestion(message); got != want {
			t.Errorf("%q: %t", message, got)
		}
	}
}
