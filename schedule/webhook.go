package schedule

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

const (
	webhookTimeout = 20 * time.Second
	maxRedirects   = 5

	// Standard Webhooks sets these.
	secretPrefix             = "whsec_"
	minKeyBytes, maxKeyBytes = 24, 64
)

func newSigningSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

func checkSigningSecret(given string) error {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(given, secretPrefix))
	if given == "" || err == nil && len(key) >= minKeyBytes && len(key) <= maxKeyBytes {
		return nil
	}
	return fault.New(fault.InvalidArgument,
		"webhook_secret must be %s and then %d to %d bytes in base64. Leave it out to have one made.", secretPrefix, minKeyBytes, maxKeyBytes)
}

// shownAddress hides all after the host: whoever knows a Slack webhook's path can post to it.
func shownAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || address == "" {
		return ""
	}
	if u.RequestURI() == "/" {
		return u.Scheme + "://" + u.Host
	}
	return u.Scheme + "://" + u.Host + "/" + secret.Hidden
}

// checkWebhook returns the address to store. No error of it quotes the path.
func (s *Schedules) checkWebhook(ctx context.Context, address, stored string) (string, error) {
	if address == shownAddress(stored) {
		address = stored
	}
	if strings.Contains(address, secret.Hidden) {
		return "", fault.New(fault.InvalidArgument, "webhook has %s in place of its path, and is not the one that is stored. Give the whole address.", secret.Hidden)
	}
	u, err := egress.ParseURL(address)
	if err != nil {
		return "", fault.New(fault.InvalidArgument, "webhook is not a web address. Give one such as https://hooks.example.com/abc.")
	}
	err = s.options.Guard.CheckResolved(ctx, u)
	switch code := fault.CodeOf(err); {
	case err == nil:
	case code != fault.Internal:
		return "", fault.New(code, "the webhook is refused: %w", err)
	case !s.options.Proxied && address != stored: // The lookup failed.
		return "", fault.New(fault.InvalidArgument, "the webhook is refused: %w. Check its address.", err)
	}
	return u.String(), nil
}

// finalError is a failure that another try at the same message would only repeat.
type finalError struct{ error }

func newWebhookClient(guard *egress.Guard) *http.Client {
	return &http.Client{
		Transport: &http.Transport{DialContext: guard.DialContext, ForceAttemptHTTP2: true, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(request *http.Request, via []*http.Request) error {
			request.Header.Del("Referer") // It would give away the path.
			switch {
			case request.Method != http.MethodPost:
				// A GET without the message could succeed, and would pass for a delivery.
				return fmt.Errorf("it answered HTTP %d, a redirect that drops the message. Give the address that it leads to", request.Response.StatusCode)
			case len(via) > maxRedirects:
				return fmt.Errorf("it redirected more than %d times", maxRedirects)
			case via[len(via)-1].URL.Scheme == "https" && request.URL.Scheme != "https":
				return errors.New("it redirected from https to http")
			}
			return guard.CheckURL(request.URL)
		},
	}
}

// post is one try at a message.
type post struct {
	id, address, secret string
	body                []byte
}

// send returns nil only if the receiver took the message. Its error has no part of the path, nor of the reply's body, which may repeat it.
func (s *Schedules) send(ctx context.Context, out post) error {
	ctx, cancel := context.WithTimeoutCause(ctx, webhookTimeout, fmt.Errorf("it did not answer in %s", webhookTimeout))
	defer cancel()
	request, err := out.signed(ctx)
	var reply *http.Response
	if err == nil {
		reply, err = s.http.Do(request)
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	if err != nil {
		failure := errors.New(strings.TrimSuffix(err.Error(), "."))
		if fault.CodeOf(err) == fault.Blocked {
			return finalError{failure}
		}
		return failure
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusOK && reply.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	failure := fmt.Errorf("it answered HTTP %d", reply.StatusCode)
	switch reply.StatusCode {
	case http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return finalError{failure}
	}
	return failure
}

// signed signs with the time of this try, as receivers refuse an old signature.
func (p post) signed(ctx context.Context) (*http.Request, error) {
	signer, err := webhooks.NewWebhook(p.secret)
	if err != nil {
		return nil, err
	}
	sent := time.Now()
	signature, err := signer.Sign(p.id, sent, p.body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address, bytes.NewReader(p.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Spyglass")
	request.Header.Set(webhooks.HeaderWebhookID, p.id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(sent.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	return request, nil
}
