package syntax

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// parseXML checks that a document is well formed. It reads no DTD and no schema.
func parseXML(src *source) (*problem, error) {
	isProject := path.Base(src.Path) == "pom.xml" || strings.HasSuffix(src.Path, "proj")
	if !isProject && !bytes.HasPrefix(bytes.TrimSpace(src.text), []byte("<")) {
		return nil, nil // other formats use the same extensions
	}
	found := parseData(src, xmlProblem)
	if found != nil && !isProject && matches(`<\?php|<\?=|<#[a-z-]|<%`, src.text) {
		return nil, nil // a template
	}
	if found != nil && !isProject && strings.HasPrefix(found.message, outsideRoot) {
		found.markUncertain("the file may be a fragment")
	}
	return found, nil
}

const outsideRoot = "there is more after the root element"

func xmlProblem(src *source) *problem {
	decoder := xml.NewDecoder(bytes.NewReader(src.text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = xml.HTMLEntity // Maven knows them
	depth, ended := 0, false
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return xmlFailure(src, int(decoder.InputOffset()), err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if ended {
				return src.problemAt(start, outsideRoot)
			}
			if name := repeatedAttribute(token); name != "" {
				return src.problemAt(start, fmt.Sprintf("the attribute %q is repeated", name))
			}
			depth++
		case xml.ProcInst:
			// Some readers, Maven among them, allow blank space before it.
			if token.Target == "xml" && !ended && len(bytes.TrimSpace(src.text[:start])) > 0 {
				return src.problemAt(start, "the XML declaration must come first in the file")
			}
		case xml.EndElement:
			depth--
			ended = depth == 0
		}
	}
}

// xmlFailure returns nil at the end of the text, and for what only this parser cannot read.
func xmlFailure(src *source, offset int, err error) *problem {
	var failure *xml.SyntaxError
	if !errors.As(err, &failure) {
		return nil
	}
	// A DTD may declare any entity.
	if matches(`^invalid character entity &[^\s#]+;`, []byte(failure.Msg)) && bytes.Contains(src.text, []byte("<!DOCTYPE")) {
		return nil
	}
	found := src.problemAt(offset-1, strings.Replace(failure.Msg, "unexpected EOF", "unexpected end of file", 1))
	// The fifth edition of XML allows more letters in names than this parser does.
	if strings.HasPrefix(failure.Msg, "invalid XML name") && !isASCII(failure.Msg) {
		return nil
	}
	return found
}

func repeatedAttribute(element xml.StartElement) string {
	seen := nameSet{}
	for _, attribute := range element.Attr {
		if !seen.add(attribute.Name.Space + " " + attribute.Name.Local) {
			return attribute.Name.Local
		}
	}
	return ""
}
