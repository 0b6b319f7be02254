package params

import (
	"encoding/json"
	"reflect"
	"testing"

	"chainguard/internal/base/testenv"
)

// What is taken meets its tags, and reads the same when sent in its proper form.
func FuzzArguments(f *testing.F) {
	testenv.Seed(f, `{"working_dir":"/a","name":"x","count":"3","list":"[\"a\"]","flag":"true"}`, `{"name":5,"list":"a","rows":{"id":"1"},"ctx":[1]}`, `{"nme":null}`)
	type arguments struct {
		Name  string   `json:"name" need:"yes"`
		Count int      `json:"count"`
		List  []string `json:"list"`
		Flag  *bool    `json:"flag"`
		Rows  []struct {
			ID string `json:"id"`
		} `json:"rows"`
	}
	read := func(raw []byte) (got arguments, err error) {
		_, own, err := Split(raw)
		if err == nil {
			err = Decode(own, &got)
		}
		return got, err
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read([]byte(text))
		if err != nil {
			return
		}
		proper, _ := json.Marshal(got)
		if again, err := read(proper); got.Name == "" || err != nil || !reflect.DeepEqual(again, got) {
			t.Errorf("%+v reads again as %+v, %v", got, again, err)
		}
	})
}
