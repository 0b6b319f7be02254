package pullrequest

import "testing"

func TestAnAnnotationKeepsTextAsText(t *testing.T) {
	concern := Concern{Kind: Failed, Title: "New failure", Path: "a,b:c%.py", Message: "50%\r\n::set-output name=x::y"}
	const want = "::error title=New failure,file=a%2Cb%3Ac%25.py,line=1::50%25%0D%0A::set-output name=x::y"
	if got := Annotation(concern, []string{Failed}); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
