package webhooks

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var timePattern = regexp.MustCompile(`^t=(\d{1,12}),`)

// Verify takes the raw bytes of the request, before any JSON parser has read them.
// Call it as Verify(body, request.Header.Get, secret).
func Verify(body []byte, getHeader func(string) string, secret string) bool {
	header := getHeader("Acme-Signature")
	sent := timePattern.FindStringSubmatch(header)
	if secret == "" || sent == nil {
		return false
	}
	seconds, _ := strconv.ParseInt(sent[1], 10, 64)
	if age := time.Now().Unix() - seconds; age > 300 || age < -300 {
		return false
	}

	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(sent[1] + "."))
	mac.Write(body)
	expected := []byte("v1=" + hex.EncodeToString(mac.Sum(nil)))
	// After a rotation there is a v1 for each secret that still signs.
	for _, part := range strings.Split(header, ",") {
		if hmac.Equal([]byte(strings.TrimSpace(part)), expected) {
			return true
		}
	}
	return false
}
