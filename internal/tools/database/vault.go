package database

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/zalando/go-keyring"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/tools/database/target"
)

// The places for a password.
const (
	inKeychain = "keychain"
	inFile     = "file"
)

const (
	keychainService = "chainguard"

	// keychainTimeout leaves the user time to unlock the keychain.
	keychainTimeout = 30 * time.Second
)

// A vault keeps one project's connection. The string is its state folder.
type vault string

// A secret names its account itself, so editing the saved connection cannot redirect it.
type secret struct {
	Account  string `json:"account"`
	Password string `json:"password"`
}

func (v vault) file() string { return filepath.Join(string(v), "db", "password") }

// hasKeychain is false without a session bus, for which the library would start a daemon.
func hasKeychain() bool {
	if os.Getenv("CHAINGUARD_KEYCHAIN") == "off" {
		return false
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	return textfile.Exists(fmt.Sprintf("/run/user/%d/bus", os.Getuid()))
}

func withKeychain(use func() (string, error)) (string, error) {
	if !hasKeychain() {
		return "", errors.New("there is no keychain here")
	}
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = use()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-time.After(keychainTimeout):
		return "", errors.New("the keychain did not answer")
	}
}

// save remembers t, and says where its password went.
func (v vault) save(t target.Target) (string, error) {
	earlier, _ := target.LoadSaved(string(v))
	saved := target.Saved{Target: t}
	where := "Remembered for this project."
	if t.Password != "" {
		text, _ := json.Marshal(secret{t.Account(), t.Password}) // strings always marshal
		saved.PasswordIn = inKeychain
		where = "The password is remembered in the system keychain."
		if _, err := withKeychain(func() (string, error) { return "", keyring.Set(keychainService, string(v), string(text)) }); err != nil {
			saved.PasswordIn = inFile
			where = "No keychain can be used, so the password is remembered in a file that only you can read: " + v.file()
			if err := textfile.Write(v.file(), text, 0o600); err != nil {
				return "", err
			}
		}
	}
	if earlier.PasswordIn != saved.PasswordIn {
		if err := v.erase(earlier.PasswordIn); err != nil {
			where += " But " + err.Error() + "."
		}
	}
	return where, v.record(saved)
}

func (v vault) record(saved target.Saved) error {
	text, _ := json.Marshal(saved)
	return textfile.Write(dbschema.ConnectionPath(string(v)), text, 0o600)
}

// password returns what was saved for exactly t's account, or "".
func (v vault) password(t target.Target) (string, error) {
	saved, _ := target.LoadSaved(string(v))
	if saved.PasswordIn == "" || saved.Account() != t.Account() {
		return "", nil
	}
	raw, err := os.ReadFile(v.file())
	if saved.PasswordIn == inKeychain {
		var text string
		text, err = withKeychain(func() (string, error) { return keyring.Get(keychainService, string(v)) })
		raw = []byte(text)
	}
	if err != nil && !errors.Is(err, keyring.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the saved password could not be read: %w", err)
	}
	var kept secret
	if json.Unmarshal(raw, &kept) != nil || kept.Account != t.Account() {
		return "", nil
	}
	return kept.Password, nil
}

func (v vault) erase(place string) error {
	switch place {
	case inFile:
		return textfile.Remove(v.file())
	case inKeychain:
		_, err := withKeychain(func() (string, error) { return "", keyring.Delete(keychainService, string(v)) })
		if err != nil && !errors.Is(err, keyring.ErrNotFound) {
			return fmt.Errorf("the password saved earlier is still in the keychain, under %q: %w", keychainService, err)
		}
	}
	return nil
}

// forgetPassword keeps the rest of the connection.
func (v vault) forgetPassword() error {
	saved, err := target.LoadSaved(string(v))
	if err != nil {
		return err
	}
	return errors.Join(v.erase(saved.PasswordIn), v.record(target.Saved{Target: saved.Target}))
}

// ForgetConnection deletes the saved connection and its password, which may lie outside stateDir in the keychain.
func ForgetConnection(stateDir string) error { return vault(stateDir).forget() }

func (v vault) forget() error {
	saved, _ := target.LoadSaved(string(v)) // a damaged record goes too
	return errors.Join(v.erase(saved.PasswordIn), textfile.Remove(v.file()), textfile.Remove(dbschema.ConnectionPath(string(v))))
}
