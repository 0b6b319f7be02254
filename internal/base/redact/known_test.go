package redact

import "testing"

func TestSecretRepeatedAsAStringIsHidden(t *testing.T) {
	got := Text(`make(password="opensesame1"); login("ada", 'opensesame1'); opensesame1()`)
	if want := `make(password="[redacted]"); login("ada", '[redacted]'); opensesame1()`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestKnownSecretsAreHiddenWithoutTheirNames(t *testing.T) {
	known := InEnv("APP_ENV=production\r\nDB_PASSWORD=postgres\r\nexport MAIL_PASSWORD='tr0ub4dor&3'\r\n" +
		"DSN=mysql://shop:s3same-open@db/shop\r\nSALT = \"q8Zr2LmX0pTv\" # generated\r\nBUCKET=shop-assets-2024\r\n")
	for text, want := range map[string]string{
		"'tr0ub4dor&3' != ''":                        "'[redacted]' != ''",
		"denied: s3same-open, q8Zr2LmX0pTv":          "denied: [redacted], [redacted]",
		"postgres in production at shop-assets-2024": "postgres in production at shop-assets-2024",
	} {
		if got := known.Hide(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
