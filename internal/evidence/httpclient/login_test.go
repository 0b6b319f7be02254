package httpclient

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"chainguard/internal/evidence/endpoint"
)

func (v *visitor) logIn(address, password, want string) {
	v.t.Helper()
	how, err := v.Login(v.t.Context(), v.client, endpoint.Login{URL: address, Username: "ada",
		Password: password, UsernameField: "email", PasswordField: "password"})
	if got := fmt.Sprint(how, err); !strings.Contains(got, want) {
		v.t.Errorf("login at %s: want %q in %q", address, want, got)
	}
}

func TestFormConventions(t *testing.T) {
	for name, c := range map[string]struct{ page, posted, header, token string }{
		"Laravel": {`<meta name="csrf-token" content="old"><form action="/search"><input name="q"></form>
			<form method="POST" action="/session"><input type="hidden" name="_token" value="a&amp;b"><input type="email" name="email"><input type="password" name="password"></form>`,
			"_token=a%26b&email=ada&password=right", "X-XSRF-TOKEN", "new+1="},
		"PHP": {`<form action=session><input name=u><input type=password name=p><button type=button name=show></button><button name=go value=1></button><input type=submit name=reset></form>`,
			"go=1&p=right&u=ada", "X-CSRF-Token", "new"},
		"Rails": {`<form action='/register'><input name=n><input type=password name=p></form><FORM action=session><input type="hidden" name="authenticity_token" value="t" />
			<input type="email" name="user[email]" /><input type="password" name="user[password]" /></FORM>`,
			"authenticity_token=t&user%5Bemail%5D=ada&user%5Bpassword%5D=right", "X-CSRF-Token", "new"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVisitor(t)
			own := v.serve(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/html")
				switch body, _ := io.ReadAll(r.Body); {
				case r.URL.Path == "/sign_in":
					fmt.Fprint(w, c.page)
				case r.URL.Path == "/session" && string(body) == c.posted:
					if http.SetCookie(w, &http.Cookie{Name: "sid", Value: "1"}); name == "Laravel" {
						http.SetCookie(w, &http.Cookie{Name: "XSRF-TOKEN", Value: "new%2B1%3D"})
					}
					http.Redirect(w, r, "/", http.StatusFound)
				case !strings.Contains(r.Header.Get("Cookie"), "sid=1"):
					http.Redirect(w, r, "/sign_in", http.StatusFound)
				case r.Method == http.MethodPost && r.Header.Get(c.header) != c.token:
					w.WriteHeader(statusPageExpired)
				default:
					fmt.Fprint(w, `<meta name="csrf-token" content="new">Home`)
				}
			})
			v.logIn(own+"/sign_in", "wrong", "the login page came back")
			v.try(endpoint.Trial{URL: own}, "redirected to a login page")
			v.logIn(own+"/sign_in", "right", "with its form")
			v.try(endpoint.Trial{URL: own + "/cart", Method: "POST", ExpectBody: "Home"}, "passed")
			v.Clear()
			v.try(endpoint.Trial{URL: own}, "redirected to a login page")
		})
	}
}

func TestOneFreshLogin(t *testing.T) {
	v := newVisitor(t)
	var logins, valid, orders atomic.Int32
	var locked atomic.Bool
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case r.URL.Path == "/login" && r.Method == http.MethodPost:
			if valid.Store(logins.Add(1)); locked.Load() || string(body) != `{"email":"ada","password":"right"}` {
				fmt.Fprint(w, `{"success": false}`)
				return
			}
			fmt.Fprintf(w, `{"data": {"access_token": "t%d"}}`, valid.Load())
		case r.URL.Path == "/order":
			orders.Add(1)
			http.Redirect(w, r, "/never", http.StatusSeeOther)
		case r.URL.Path == "/never" || r.Header.Get("Authorization") != fmt.Sprint("Bearer t", valid.Load()):
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	step := func(trial endpoint.Trial, want string, wantLogins int32) {
		t.Helper()
		if v.try(trial, want); logins.Swap(0) != wantLogins {
			t.Errorf("%s: want %d logins", trial.URL, wantLogins)
		}
	}
	v.logIn(own+"/login", "right", "The token is sent")
	step(endpoint.Trial{URL: own}, "passed", 1)
	valid.Store(-1)
	step(endpoint.Trial{URL: own, ExpectStatus: 401}, "passed", 0)
	step(endpoint.Trial{URL: own, Headers: map[string]string{"Authorization": "Bearer own"}}, "wants a login", 0)
	step(endpoint.Trial{URL: own}, "passed", 1)
	step(endpoint.Trial{URL: own + "/never"}, "wants a login", 1)
	if step(endpoint.Trial{URL: own + "/order", Method: "POST"}, "wants a login", 0); orders.Load() != 1 {
		t.Error("a request that was carried out was sent again")
	}
	locked.Store(true)
	step(endpoint.Trial{URL: own + "/never"}, "A fresh login failed", 1)
	step(endpoint.Trial{URL: own + "/never"}, "wants a login", 0)
}

func TestLoginFormInPlaceOfThePage(t *testing.T) {
	v := newVisitor(t)
	pages := map[string]string{
		"/orders":  `<html><form><input name=u><input type=password name=p></form>`,
		"/login":   `<html><form><input name=u><input type=password name=p></form>`,
		"/profile": `<html><form><input name=u><input type=password name=new><input type=password name=again></form>`,
		"/docs":    `<html><script>"<form><input name=u><input type=password name=p>"</script>How to login`,
	}
	own := v.serve(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.URL.Path]) })
	v.try(endpoint.Trial{URL: own + "/orders"}, "the answer is a login form")
	for _, path := range []string{"/login", "/profile", "/docs"} {
		v.try(endpoint.Trial{URL: own + path}, "passed")
	}
}

func TestLoginFallsBackOnAFormBody(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("username") == "ada" && r.PostFormValue("password") == "right" {
			fmt.Fprint(w, `{"access_token": "t"}`)
			return
		}
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"detail": [{"loc": ["body", "username"]}, {"loc": ["body", "password"]}]}`)
	})
	v.logIn(own+"/token", "right", "The token is sent")
	v.logIn(own+"/token", "wrong", "refused it (status 422)")
}

func TestPageThatIgnoresThePasswordIsNoLogin(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "visitor", Value: "1"})
		fmt.Fprint(w, `<html><div id="app"></div>`)
	})
	v.logIn(own+"/login", "any", "neither a token nor a new cookie")
}

func TestTokenTakesTheSchemeThatIsAskedFor(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case string(body) == `{"user":{"email":"ada","password":"password"}}`:
			fmt.Fprint(w, `{"token": "t"}`)
		case r.Header.Get("Authorization") != "Token t" || !strings.HasPrefix(r.Header.Get("Accept"), jsonType):
			w.Header().Set("WWW-Authenticate", "Token")
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, `{"password": "hunter22x"}`)
		}
	})
	if _, err := v.Login(t.Context(), v.client, endpoint.Login{URL: own, Username: "ada", Password: "password",
		UsernameField: "user[email]", PasswordField: "user[password]"}); err != nil {
		t.Fatal(err)
	}
	v.try(endpoint.Trial{URL: own}, `{"password": "[redacted]"}`)
	v.try(endpoint.Trial{URL: own, Headers: map[string]string{"Authorization": "Bearer own"}}, "wants a login")
}

func TestSanctumLoginAndLogout(t *testing.T) {
	v := newVisitor(t)
	own := v.serve(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/sanctum/csrf-cookie":
			http.SetCookie(w, &http.Cookie{Name: "XSRF-TOKEN", Value: "x", Path: "/"})
		case r.Method == http.MethodPost && r.Header.Get("X-XSRF-Token") != "x":
			w.WriteHeader(statusPageExpired)
		case r.Method == http.MethodPost:
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.URL.Path})
		case r.URL.Path == "/me" && !strings.Contains(r.Header.Get("Cookie"), "sid=/login"):
			http.Redirect(w, r, "/login", http.StatusFound)
		}
	})
	v.logIn(own+"/login", "right", "Logged in")
	v.try(endpoint.Trial{URL: own + "/me"}, "passed")
	v.try(endpoint.Trial{URL: own + "/logout", Method: "POST"}, "passed")
	v.try(endpoint.Trial{URL: own + "/me", ExpectStatus: 302}, "passed")
}
