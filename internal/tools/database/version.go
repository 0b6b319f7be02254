package database

import (
	"fmt"
	"strings"
)

// requireVersion refuses a MySQL or MariaDB without window functions, which the catalogue's queries use.
// version is the server's answer to SELECT VERSION(). One that cannot be read is given a try.
func requireVersion(version string) error {
	product, minMajor, minMinor := "MySQL", 8, 0
	if strings.Contains(version, "MariaDB") {
		product, minMajor, minMinor = "MariaDB", 10, 2
		version = strings.TrimPrefix(version, "5.5.5-") // what a proxy passes on from the handshake
	}
	var major, minor int
	if n, _ := fmt.Sscanf(version, "%d.%d", &major, &minor); n < 2 || major > minMajor || (major == minMajor && minor >= minMinor) {
		return nil
	}
	return fmt.Errorf("the server is %s %d.%d, and Chainguard needs %s %d.%d or later", product, major, minor, product, minMajor, minMinor)
}
