package endpoint

// BaseURL is the parameters of set_base_url.
type BaseURL struct {
	URL string `json:"base_url" need:"true" doc:"none clears it"`
}

// Trial is the parameters of test_endpoint.
type Trial struct {
	URL          string            `json:"url" need:"true"`
	Method       string            `json:"method" default:"GET"`
	Data         any               `json:"data"`
	Form         bool              `json:"form" doc:"Send data as a form, not JSON"`
	Headers      map[string]string `json:"headers"`
	ExpectStatus int               `json:"expect_status" range:"100 599"`
	ExpectBody   string            `json:"expect_body"`
}

// Expectation is what the trial's answer must be like.
func (t Trial) Expectation() Expectation {
	return Expectation{Status: t.ExpectStatus, Text: t.ExpectBody}
}

// Trial is the request that proves a check.
func (c Check) Trial() Trial {
	trial := Trial{URL: c.Target, Method: c.Method, ExpectStatus: c.Status, ExpectBody: c.Text}
	if c.Data != "" {
		trial.Data = c.Data
	}
	return trial
}

// Login is the parameters of login.
type Login struct {
	URL           string `json:"login_url" need:"true"`
	Username      string `json:"username" need:"true"`
	Password      string `json:"password" need:"true"`
	UsernameField string `json:"username_field" default:"email"`
	PasswordField string `json:"password_field" default:"password"`
}

// Health is the parameters of health_check.
type Health struct {
	Endpoints []string `json:"endpoints"`
	Services  []string `json:"services" doc:"Names"`
}
