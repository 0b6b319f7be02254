package httpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"chainguard/internal/evidence/endpoint"
)

const (
	jsonType  = "application/json"
	formType  = "application/x-www-form-urlencoded"
	partsType = "multipart/form-data"
)

// requestFor builds a trial's request, and returns its data as text.
func (c Client) requestFor(trial endpoint.Trial) (request Request, data string, err error) {
	request = Request{Method: cmp.Or(strings.ToUpper(strings.TrimSpace(trial.Method)), http.MethodGet), Header: http.Header{},
		KeepRedirect: trial.Expectation().WantsRedirect(), Awaited: trial.ExpectBody}
	if !slices.Contains(strings.Fields(endpoint.Methods), request.Method) {
		return request, "", fmt.Errorf("method must be one of %s", strings.ReplaceAll(endpoint.Methods, " ", ", "))
	}
	if request.URL, err = endpoint.Resolve(c.session, trial.URL); err != nil {
		return request, "", err
	}
	for name, value := range trial.Headers {
		request.Header.Set(name, value)
	}
	if data = asText(trial.Data); len(data) > c.maxBody() {
		return request, "", fmt.Errorf("data has %d bytes; the limit is %d (http.max_body_kb)", len(data), c.maxBody())
	}
	if data != "" {
		err = request.setData(data, trial.Form)
	}
	return request, data, err
}

// setData puts data in the body or, for GET and HEAD, in the query.
func (r *Request) setData(data string, asForm bool) (err error) {
	stated := r.Header.Get("Content-Type")
	isJSON := json.Valid([]byte(data))
	inQuery := r.Method == http.MethodGet || r.Method == http.MethodHead
	inParts := stated == partsType && isJSON
	asForm = asForm || inQuery || inParts || strings.HasPrefix(stated, formType)
	if asForm && isJSON {
		if data, err = formOf(data); err != nil {
			return err
		}
	}
	switch {
	case inQuery:
		r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+endpoint.EscapeQuery(data), "&")
		return nil
	case inParts:
		data, stated = partsOf(data)
		r.Header.Set("Content-Type", stated)
	case asForm || (!isJSON && !strings.ContainsAny(data[:1], "{[")):
		r.Header.Set("Content-Type", cmp.Or(stated, formType))
	default:
		r.Header.Set("Content-Type", cmp.Or(stated, jsonType))
		r.Header.Set("Accept", cmp.Or(r.Header.Get("Accept"), jsonType))
	}
	r.Body = data
	return nil
}

// asText returns a string unchanged, and encodes any other value as JSON.
func asText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	encoded, _ := json.Marshal(value) // cannot fail: the value was decoded from JSON
	return string(encoded)
}

func formOf(object string) (string, error) {
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(object))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return "", errors.New("data for a form or a query must be an object, or a text such as a=1&b=2")
	}
	values := url.Values{}
	for name, value := range fields {
		addField(values, name, value)
	}
	return values.Encode(), nil
}

// partsOf converts a URL-encoded form to a multipart body. The content type includes the boundary.
func partsOf(form string) (body, contentType string) {
	var out strings.Builder
	parts := multipart.NewWriter(&out)
	values, _ := url.ParseQuery(form) // cannot fail: formOf encoded it
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			_ = parts.WriteField(name, value) // writing to a Builder cannot fail
		}
	}
	_ = parts.Close()
	return out.String(), parts.FormDataContentType()
}

// addField repeats a name for a list, and nests an object as PHP and Rails do: user[name].
func addField(values url.Values, name string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addField(values, name, item)
		}
	case map[string]any:
		for key, item := range value {
			addField(values, name+"["+key+"]", item)
		}
	default:
		values.Add(name, asText(value))
	}
}
