package weaken

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
)

// An element is any element of a pom.xml.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func parsePOM(text string) (project element, ok bool) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = xml.HTMLEntity
	err := decoder.Decode(&project)
	return project, err == nil
}

func (e element) child(name string) element {
	if at := slices.IndexFunc(e.Children, func(c element) bool { return c.XMLName.Local == name }); at >= 0 {
		return e.Children[at]
	}
	return element{}
}

func (e element) value() string { return strings.TrimSpace(e.Text) }

var (
	// These match a name and its value. One that is taken from a property is judged where the property is set.
	mavenProperty = pattern{source: `^(skipTests|skipITs|maven\.test\.(skip|skip\.exec|failure\.ignore)) true$|` +
		`^(test|groups|excludedGroups|surefire\.(in|ex)cludes) [^$]`}
	surefireOption = pattern{source: `^(skip|skipTests|skipITs|skipExec|testFailureIgnore) true$|` +
		`^(test|groups|excludedGroups|includes|excludes|excludesFile) [^$]`}
)

// readPOM reads only what keeps Maven from running a test, or from failing with it.
func readPOM(e element, add adder) {
	switch plugin := e.child("artifactId").value(); {
	case e.XMLName.Local == "profile" && e.child("activation").child("activeByDefault").value() != "true":
		// A profile such as "quick" is there to be asked for.
	case e.XMLName.Local == "properties":
		addOptions(e, "properties", &mavenProperty, add)
	case plugin == "maven-surefire-plugin", plugin == "maven-failsafe-plugin":
		addOptions(e.child("configuration"), plugin, &surefireOption, add)
		for _, execution := range e.child("executions").Children {
			if execution.child("id").value() == "default-test" { // any other is a further run
				addOptions(execution.child("configuration"), plugin, &surefireOption, add)
			}
		}
	default:
		for _, child := range e.Children {
			readPOM(child, add)
		}
	}
}

func addOptions(options element, place string, wanted *pattern, add adder) {
	for _, option := range options.Children {
		for _, item := range append([]element{option}, option.Children...) {
			switch name := option.XMLName.Local; {
			case !wanted.matches(name + " " + item.value()):
			case name == "includes":
				add(place+" includes", item.value(), 0)
			default:
				add(place, name+" "+item.value(), 0)
			}
		}
	}
}

// widensMaven reports whether an added setting runs more tests: one more include, or the first ones of Failsafe.
func (s setting) widensMaven() bool {
	return strings.HasSuffix(s.place, " includes") && (!s.newPlace || strings.Contains(s.place, "failsafe"))
}
