package database

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/dbschema"
)

const (
	sampleRows = 5
	masked     = "[masked]"

	// More is fetched than shown, so that a cut does not disguise a secret.
	fetchedLength, shownLength = 4000, 80
)

// looksSecret errs on the side of masking.
func looksSecret(name string) bool {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) || (unicode.IsUpper(r) && unicode.IsLower(previous)) {
			spaced.WriteByte(' ')
		}
		previous = r
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	parts := strings.Fields(spaced.String())
	joined := strings.Join(parts, "")
	within := strings.Fields("passw passphrase passcode kennwort secret token credential apikey privatekey cardnumber creditcard " +
		"recoverycode backupcode socialsecurity sessionid sessiondata encrypted")
	whole := strings.Fields("pass pwd pw hash salt digest otp totp pin ssn iban cvv cvc cookie jwt signature dsn")
	return slices.ContainsFunc(within, func(word string) bool { return strings.Contains(joined, word) }) ||
		slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(whole, part) }) ||
		(len(parts) > 1 && parts[len(parts)-1] == "key")
}

// readSample returns rows in the order of the table's columns. NULL is nil.
// Secret-looking columns never leave the server.
func readSample(r *reader, engine dbschema.Engine, table *dbschema.Table) ([][]*string, error) {
	text := "CAST(%s AS text)"
	if engine == dbschema.MySQL {
		text = "%s"
	}
	var selected []string
	for _, column := range table.Columns {
		value := fmt.Sprintf("substr("+text+", 1, %d)", engine.Quote(column.Name), fetchedLength)
		if looksSecret(column.Name) {
			value = "'" + masked + "'"
		}
		selected = append(selected, value)
	}
	query := fmt.Sprintf("SELECT %s FROM %s.%s LIMIT %d", strings.Join(selected, ", "), engine.Quote(table.Schema),
		engine.Quote(table.Name), sampleRows)
	rows := [][]*string{}
	err := r.eachNullable(query, func(cells []sql.NullString) { rows = append(rows, shownRow(table, cells)) })
	return rows, err
}

func shownRow(table *dbschema.Table, cells []sql.NullString) []*string {
	// In a table of settings, one cell names the secret that another holds.
	namesSecret := slices.ContainsFunc(cells, func(cell sql.NullString) bool {
		return len(cell.String) < shownLength &&
			looksSecret(cell.String)
	})
	row := make([]*string, len(cells))
	for i, cell := range cells {
		switch {
		case !cell.Valid:
		case namesSecret && strings.Contains(strings.ToLower(table.Columns[i].Name), "val"):
			row[i] = new(masked)
		case !utf8.ValidString(cell.String) || strings.ContainsRune(cell.String, 0):
			row[i] = new("[binary]")
		default:
			row[i] = new(words.Clip(redact.Text(cell.String), shownLength))
		}
	}
	return row
}
