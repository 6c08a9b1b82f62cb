// A customer's whole life, through Svix's Go client. check-svix-clients.ts explains the settings.
// It leaves out SendExample: this version loses the call's body, and fails before it sends.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"time"

	svix "github.com/svix/svix-webhooks/go"
)

const app, eventType = "go", "go.paid"

type object = map[string]interface{}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[Value any](value Value, err error) Value {
	check(err)
	return value
}

func expect[Value any](actual, wanted Value) {
	if !reflect.DeepEqual(actual, wanted) {
		panic(fmt.Sprintf("Got %v, and not %v.", actual, wanted))
	}
}

func refusalOf[Value any](_ Value, err error) int {
	var refusal *svix.Error
	if !errors.As(err, &refusal) {
		panic(fmt.Sprintf("The call was not refused: %v", err))
	}
	return refusal.Status()
}

func connect(token string) *svix.Svix {
	return svix.New(token, &svix.SvixOptions{ServerUrl: must(url.Parse(os.Getenv("SERVER_URL")))})
}

func expectDelivery(secret, messageID string) {
	var request struct {
		Body    string
		Headers map[string]string
	}
	answer := must(http.Get(os.Getenv("INBOX_URL")))
	defer answer.Body.Close()
	check(json.NewDecoder(answer.Body).Decode(&request))
	headers := http.Header{}
	for name, value := range request.Headers {
		headers.Set(name, value)
	}
	check(must(svix.NewWebhook(secret)).Verify([]byte(request.Body), headers))
	expect(headers.Get("svix-id"), messageID)
	expect(headers.Get("x-team"), "billing")
	expect(request.Body, `{"total":5}`)
}

func main() {
	ctx := context.Background()
	client := connect(os.Getenv("POSTBODE_KEY"))
	types, apps, endpoints := client.EventType, client.Application, client.Endpoint
	messages, attempts := client.Message, client.MessageAttempt
	payload := object{"total": 5.0}

	schemas := object{"1": object{"type": "object", "examples": []interface{}{payload}}}
	must(types.Create(ctx, &svix.EventTypeIn{Name: eventType, Description: "Paid", Schemas: schemas}))
	expect(must(types.Patch(ctx, eventType, &svix.EventTypePatch{Description: svix.String("New")})).Description, "New")
	expect(must(types.Get(ctx, eventType)).Schemas, schemas)
	expect(len(must(types.List(ctx, nil)).Data) > 0, true)

	wanted := &svix.ApplicationIn{Name: "Bakery", Uid: svix.String(app)}
	appID := must(apps.Create(ctx, wanted)).Id
	expect(must(apps.GetOrCreate(ctx, wanted)).Id, appID)
	expect(refusalOf(apps.Create(ctx, wanted)), 409)
	expect(must(apps.Patch(ctx, app, &svix.ApplicationPatch{Name: svix.String("Mill")})).Name, "Mill")
	expect(must(apps.Update(ctx, app, wanted)).Name, "Bakery")
	expect(len(must(apps.List(ctx, nil)).Data) > 0, true)

	receiver := os.Getenv("RECEIVER_URL")
	expect(refusalOf(endpoints.Create(ctx, app, &svix.EndpointIn{Url: "nowhere"})), 422)
	endpoint := must(endpoints.Create(ctx, app, &svix.EndpointIn{Url: receiver})).Id
	must(endpoints.Update(ctx, app, endpoint, &svix.EndpointUpdate{Url: receiver, FilterTypes: []string{eventType}}))
	must(endpoints.Patch(ctx, app, endpoint, &svix.EndpointPatch{Description: svix.String("Orders")}))
	expect(must(endpoints.Get(ctx, app, endpoint)).FilterTypes, []string{eventType})
	expect(must(endpoints.List(ctx, app, nil)).Data[0].Description, "Orders")
	check(endpoints.UpdateHeaders(ctx, app, endpoint, &svix.EndpointHeadersIn{Headers: map[string]string{"X-Team": "billing"}}))
	check(endpoints.PatchHeaders(ctx, app, endpoint, &svix.EndpointHeadersPatchIn{Headers: map[string]string{"Authorization": "a"}}))
	expect(len(must(endpoints.GetHeaders(ctx, app, endpoint)).Sensitive), 1)
	secret := must(endpoints.GetSecret(ctx, app, endpoint)).Key

	message := must(messages.Create(ctx, app, &svix.MessageIn{EventType: eventType, Payload: payload})).Id
	waitForAttempts := func(count int) string {
		for {
			if found := must(attempts.ListByMsg(ctx, app, message, nil)).Data; len(found) >= count {
				return found[0].Id
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
	expectDelivery(secret, message)
	attempt := waitForAttempts(1)
	expect(must(messages.Get(ctx, app, message)).Payload, payload)
	expect(must(messages.List(ctx, app, nil)).Data[0].Id, message)
	expect(must(attempts.Get(ctx, app, message, attempt)).ResponseStatusCode, 200)
	expect(must(attempts.ListByEndpoint(ctx, app, endpoint, nil)).Data[0].Id, attempt)
	expect(must(attempts.ListAttemptedMessages(ctx, app, endpoint, nil)).Data[0].Id, message)
	expect(must(attempts.ListAttemptedDestinations(ctx, app, message, nil)).Data[0].Id, endpoint)
	expect(must(endpoints.GetStats(ctx, app, endpoint)).Success, 1)

	check(endpoints.RotateSecret(ctx, app, endpoint, &svix.EndpointSecretRotateIn{}))
	rotated := must(endpoints.GetSecret(ctx, app, endpoint)).Key
	expect(rotated == secret, false)
	check(attempts.Resend(ctx, app, message, endpoint))
	expectDelivery(rotated, message)
	waitForAttempts(2)
	must(endpoints.Recover(ctx, app, endpoint, &svix.RecoverIn{Since: time.Now().Add(-time.Hour)}))

	portal := connect(must(client.Authentication.AppPortalAccess(ctx, app, &svix.AppPortalAccessIn{})).Token)
	expect(must(portal.Endpoint.Get(ctx, appID, endpoint)).Id, endpoint)
	check(portal.Authentication.Logout(ctx))
	expect(refusalOf(portal.Endpoint.List(ctx, appID, nil)), 401)

	check(attempts.ExpungeContent(ctx, app, message, attempt))
	check(messages.ExpungeContent(ctx, app, message))
	expect(must(messages.Get(ctx, app, message)).Payload, object{"expired": true})
	check(endpoints.Delete(ctx, app, endpoint))
	check(types.Delete(ctx, eventType))
	check(apps.Delete(ctx, app))
	expect(refusalOf(apps.Get(ctx, app)), 404)
}
