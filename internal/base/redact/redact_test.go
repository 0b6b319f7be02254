package redact

import (
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv/property"
)

// Fake keys are put together at run time so that secret scanners stay quiet.
const random = "q7Zx4Lm9Tb2Vc8Nd3Kf6" + "Hs1Jw5Rp0Yg7Ue4A"

// In these cases «» marks what must be hidden, and ¦ only breaks up a prefix.
func secrets() []string {
	return lines(`use «gh¦p_RANDOM» here
«github¦_pat_11AB_RANDOM» «gl¦pat-RANDOM» «np¦m_RANDOM» «h¦f_RANDOM»
key is «sk-¦ant-api03-RANDOM», or «sk_¦live_RANDOM».
"line\n«xo¦xb-1234-RANDOM»"
id «AK¦IAIOSFODNN7EXAMPLE» and «AI¦zaRANDOM»
?next=%2F%3Fk%3D«gh¦p_RANDOM»
jwt «ey¦JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.RANDOM».
https://hooks.sl¦ack.com/services/«T01/B02/RANDOM»
https://api.telegram.org/bot123456789:«A¦ARANDOM»/getMe
-----BEGIN RSA PRIV¦ATE KEY-----⏎«RANDOMRANDOM»⏎«RANDOM+/»⏎«Ab==»⏎-----END RSA PRIVATE KEY-----
{"private_key": "-----BEGIN PRIV¦ATE KEY-----\n«RANDOM»\n«Abc=»\n-----END PRIVATE KEY-----\n"}
k := "-----BEGIN PRIV¦ATE KEY-----\n" +⏎ "«RANDOM»\n" +⏎ "-----END PRIVATE KEY-----"
-----BEGIN OPENSSH PRIV¦ATE KEY-----⏎«RANDOM»⏎«RANDOM»
postgres://app:«s3/cr@t»@db:5432/app?x=a@b
redis://:«swordfish»@cache
https://«RANDOM»@example.com/a.git
app:«swordfish»@tcp(db:3306)/app
Server=db;User Id=sa;Password=«swordfish»;Encrypt=true
Server=db;Pwd=«swordfish»;
host=db user=app password=«swordfish» dbname=app
curl -H "Authorization: Bearer «abc123»" -H 'X-Api-Key: «RANDOM»' x
{"Authorization": "Basic «dXNlcjpwYXNz»"}
req.Header.Set("Authorization", "Bearer «abc123»")
Cookie: sid=«abc123»; theme=«dark»
Set-Cookie: sid=«abc123»; Path=/; HttpOnly
DB_PASSWORD=«swordfish»
DB_PASSWORD=«p@ss(w0rd)&x;y»
DB_PASSWORD=«Summer.Time»
export AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG+RANDOM»
PGPASSWORD=«postgres» psql -h db
PASSWORD="«correct horse battery»"
MY_TOKEN=«abc123» make
APP_KEY=«base64:RANDOM=»
${DB_PASSWORD:-«swordfish»}
db:⏎  password: «swordfish» # local⏎  port: 1
  POSTGRES_PASSWORD: «Swordfish»
password: |⏎  «hunter2»
spring.datasource.password=«swordfish»
password = «hunter2»
//registry.example/:_authToken=«RANDOM»
{"password":"«a\"b»","user":"bob"}
{\"client_secret\":\"«swordfish»\"}
const apiKey = '«abcd-efgh»';
token := "«RANDOM»"
password: str = "«swordfish»"
$config['db_pass'] = '«swordfish»';
['password' => '«swordfish»']
define('DB_PASSWORD', '«swordfish»');
SECRET_KEY = '«django-x$(a{9!k#2z»'
<password>«swordfish»</password>
<add key="ApiKey" value="«Jj5Uu7Ii9Oo1Pp»"/> <property name="db.password" value="«swordfish»"/>
env:⏎  - name: DB_PASSWORD⏎    value: «swordfish»⏎  - name: API_TOKEN⏎    value: "«RANDOM»"
[{"name": "DB_PASSWORD", "value": "«swordfish»"}, {"ParameterKey": "DbPassword", "ParameterValue": "«hunter2»"}]
ENV API_KEY «Vv1Cc3Xx5Zz7Kk»
aws configure set aws_secret_access_key «RANDOM»
GET /a?access_token=«abcdef»&page=2&sig=«RANDOM»
tool --password «swordfish» --token=«abc123» --api-key '«abcdef»'
mysql -u root -p«swordfish» -P 3306 app
sshpass -p «swordfish» ssh -p 22 host
docker login -u me -p «swordfish»
redis-cli -a «swordfish» ping
curl -su bob:«swordfish» https://example.com
CREATE USER a IDENTIFIED BY '«swordfish»'; ALTER ROLE b PASSWORD '«swordfish»';
the password is «hunter2».
The password for root is "«swordfish»"
my password is «swordfish»
log in with password «hunter2» please
my API key is «RANDOM»
API key: «RANDOM»
Use password: «Tr0ub4dor&3» to log in`)
}

func lines(text string) []string {
	all := strings.Split(text, "\n")
	for i, line := range all {
		all[i] = strings.NewReplacer("RANDOM", random, "¦", "", "⏎", "\n").Replace(line)
	}
	return all
}

func harmless() []string {
	return lines(`token = lexer.next()
password: string
  - name: DB_PASSWORD⏎    valueFrom:⏎      secretKeyRef: {name: db, key: password}
<input name="password" value="{{ old }}"> <input name="password" value="">
password, value = "abcdef".split()
ENV API_KEY $API_KEY
set password expiry to 90 days
  password: string;
  password: SecretStr
  password: Option<String>,
if password == other {
unexpected token: }
Unexpected token 'export'
token: "identifier"
commit 3f786850e387550fdab836ed7e6dc881de23001b
key: RANDOM
/home/me/src/password/reset.go:12:3: undefined: x
password.go:12:3
PWD=/home/me OLDPWD=/tmp
password_file=/run/secrets/db
max_tokens=4096 token_count: 12
connect(user=user, password=password)
connect(password=pw)
self.password = password
password = password2
var rsaPrivateKey = test1024Key
func f(password *uint16, passwd Hash256, n int)
	Password Hash256
	c.PrivateKey = *key2048
c.PrivateKey = testEd25519PrivateKey
	c.Password = input42
the (Pre)-Master-Secret log
password = os.environ["DB_PASSWORD"]
apiKey: process.env.API_KEY,
const { password: pw } = body
Password: cfg.Password,
DB_PASSWORD=$DB_PASSWORD
DB_PASSWORD=$(cat file)
DB_PASSWORD=
token: ${{ secrets.GITHUB_TOKEN }}
id-token: write
"password": "Password is required"
const PASSWORD_KEY = "user.password"
url = "?password=" + password + "&a=1"
url = "?password="+password+"&a=1"
print("password:", p, "ok")
input("Password: ")
fmt.Sprintf("postgres://%s:%s@%s", u, p, h)
postgres://app:${PASSWORD}@db/app
http://localhost:3000/@scope/name
ssh://git@github.com:22/a/b git@github.com:a/b
Authorization: Bearer $TOKEN
Authorization: "Bearer " + token
credentials: 'include'
the password is incorrect
the password is hashed with bcrypt
the password is stored.
my password is expired, and our password is weak
an API key: required
the --password flag is deprecated
docker login --password-stdin; mkdir -p a; docker run -p 80:80 x
mysql -u root -p app
sk-learn-is-a-library-for-machine-learning npm_config_registry_something_long
strings.HasPrefix(s, "-----BEGIN PRIV¦ATE KEY-----") && somethingRatherLongIsTrue
bypass = "abc123"
func(password string) error`)
}

func plain(marked string) string { return strings.NewReplacer("«", "", "»", "").Replace(marked) }

func TestSecretsAreHidden(t *testing.T) {
	for _, marked := range secrets() {
		parts := strings.Split(marked, "«")
		for i := 1; i < len(parts); i++ {
			_, parts[i], _ = strings.Cut(parts[i], "»")
		}
		for _, end := range []string{"", "\r\n"} {
			if got, want := Text(plain(marked)+end), strings.Join(parts, mark)+end; got != want {
				t.Errorf("got  %q\nwant %q", got, want)
				break
			}
		}
	}
}

func TestLongSecretsAreHiddenWhole(t *testing.T) {
	secret := strings.Repeat(random, 300)
	for _, form := range []string{
		"API_KEY=§", `"secret": "§"`, "client-key-data: §", "Authorization: Bearer §", "Cookie: a=§", "https://aws:§@host/", "x --token § y", "secret: |\n  §",
	} {
		if got, want := Text(strings.Replace(form, "§", secret, 1)), strings.Replace(form, "§", mark, 1); got != want {
			t.Errorf("got %.80q, want %q", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range harmless() {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestRedactedSourceStillParses(t *testing.T) {
	source := "package p\nvar password = \"a\\\"b1\"\nvar c = C{APIKey: `abcdef`, Secret: s.x, Password: pw1234, Token: next()}\n"
	got := Text(source)
	if _, err := parser.ParseFile(token.NewFileSet(), "", got, 0); err != nil || strings.Count(got, mark) != 2 {
		t.Errorf("%v in\n%s", err, got)
	}
}

func checkInvariants(t interface{ Fatalf(string, ...any) }, text string) {
	once := Text(text)
	if twice := Text(once); twice != once {
		t.Fatalf("%q became %q and then %q", text, once, twice)
	}
	if strings.Count(once, "\n") != strings.Count(text, "\n") {
		t.Fatalf("%q lost a line: %q", text, once)
	}
}

func TestInvariantsOnMixedText(t *testing.T) {
	pieces := append(strings.Fields(plain(strings.Join(append(secrets(), harmless()...), " "))), " ", "\n", `"`, "=", ": ", `\`)
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "words")
		checkInvariants(t, strings.Join(words, rapid.SampledFrom([]string{"", " ", "\n"}).Draw(t, "separator")))
	})
}

func FuzzText(f *testing.F) {
	for _, text := range secrets() {
		f.Add(plain(text))
	}
	f.Fuzz(func(t *testing.T, text string) { checkInvariants(t, text) })
}

func TestSecretFile(t *testing.T) {
	for want, paths := range map[bool]string{
		true: `.env a/.env.local .ENV.production prod.env .env.bak .npmrc .netrc .aws/credentials home/.ssh/deploy id_ed25519 example.com.key
			a.p12 prod.tfvars a.auto.tfvars.json terraform.tfstate.backup config/secrets.yml .docker/config.json service-account-prod.json`,
		false: `.env.example .env.local.sample .env.template .env.dist env.go id_rsa.pub credentials.go secrets.py docs/secrets.md
			config.json terraform.tfvars.example main.tf .ssh/config src/keyboard.ts`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if SecretFile(path) != want {
				t.Errorf("SecretFile(%q) = %v", path, !want)
			}
		}
	}
}

func BenchmarkText(b *testing.B) {
	source, err := os.ReadFile("values.go")
	if err != nil {
		b.Fatal(err)
	}
	for name, text := range map[string]string{
		"source":  string(source),
		"secrets": plain(strings.Join(secrets(), "\n")),
		"names":   strings.Repeat("password=a(", 10_000),
		"colons":  strings.Repeat("a://b:", 10_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				Text(text)
			}
		})
	}
}
