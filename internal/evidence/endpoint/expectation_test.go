package endpoint

import "testing"

func TestParseCheck(t *testing.T) {
	for source, want := range map[string]Check{
		"GET /cart":                           {Method: "GET", Target: "/cart"},
		"GET /cart 404":                       {Method: "GET", Target: "/cart", Expectation: Expectation{Status: 404}},
		`GET /cart → 200 contains "Your sum"`: {Method: "GET", Target: "/cart", Expectation: Expectation{200, "Your sum"}},
		`POST http://localhost/a {"n": 1} -> 201 contains "id": "x"`: {Method: "POST", Target: "http://localhost/a", Data: `{"n": 1}`,
			Expectation: Expectation{201, `"id": "x"`}},
	} {
		want.Source = source
		if got, ok := ParseCheck(source); !ok || got != want {
			t.Errorf("%s: got %+v", source, got)
		}
	}
	for _, command := range []string{"", "GET", "head /etc/hosts", "curl http://localhost", "GET=1 make"} {
		if _, ok := ParseCheck(command); ok {
			t.Errorf("%q was taken for a request", command)
		}
	}
}

func TestFault(t *testing.T) {
	toLogin := func(method string) Exchange {
		return Exchange{Method: method, First: 302, Status: 302, Location: "/login", Wall: LoginRedirect}
	}
	for name, c := range map[string]struct {
		want   Expectation
		x      Exchange
		passes bool
	}{
		"any 2xx":                {Expectation{}, Exchange{Status: 204}, true},
		"unexpected 404":         {Expectation{}, Exchange{Status: 404}, false},
		"expected 404":           {Expectation{Status: 404}, Exchange{Status: 404}, true},
		"expected 500":           {Expectation{Status: 500}, Exchange{Status: 500}, false},
		"expected 401":           {Expectation{Status: 401}, Exchange{Status: 401, Wall: Unauthorized}, true},
		"login form":             {Expectation{Status: 200}, Exchange{Status: 200, Wall: LoginForm}, false},
		"login box beside text":  {Expectation{Text: "News"}, Exchange{Status: 200, Body: "News", Wall: LoginForm}, true},
		"text on the login page": {Expectation{Text: "Shop"}, Exchange{Status: 200, Body: "Shop", Wall: LoginRedirect}, false},
		"guarded page":           {Expectation{Status: 302}, toLogin("GET"), true},
		"form turned away":       {Expectation{Status: 302}, toLogin("POST"), false},
		"guarded form":           {Expectation{302, "/login"}, toLogin("POST"), true},
		"JSON spaced otherwise":  {Expectation{Text: `"a": 1, "b"`}, Exchange{Status: 200, Body: "{\"a\":1,\n \"b\":2}"}, true},
		"missing text":           {Expectation{Text: "x"}, Exchange{Status: 200, Body: "y"}, false},
	} {
		if problem := c.want.Problem(&c.x); (problem == "") != c.passes {
			t.Errorf("%s: problem %q", name, problem)
		}
	}
}

func TestOnlyLoopbackNeedsNoApproval(t *testing.T) {
	for text, free := range map[string]bool{
		"http://LOCALHOST:8000": true, "http://shop.localhost": true, "http://127.0.0.2": true, "http://[::1]:3000": true,
		"http://localhost.shop.test": false, "http://127.0.0.1.shop.test": false, "http://notlocalhost": false, "http://192.0.2.1": false,
	} {
		if u, err := Parse(text); err != nil || (len(HostRequests(u)) == 0) != free {
			t.Errorf("%s: want free %t (%v)", text, free, err)
		}
	}
}
