# A customer's whole life, through Svix's Python client. check-svix-clients.ts explains the settings.
import json
import os
import time
from datetime import datetime, timedelta, timezone

import httpx
from svix import api, models
from svix.exceptions import HttpError, HTTPValidationError
from svix.webhooks import Webhook

APP, TYPE = "python", "python.paid"
URL = os.environ["RECEIVER_URL"]


def connect(token):
    return api.Svix(token, api.SvixOptions(server_url=os.environ["SERVER_URL"]))


def refusal_of(call):
    try:
        call()
    except (HttpError, HTTPValidationError) as error:
        return error.status_code
    raise AssertionError("The call succeeded.")


def expect_delivery(secret, message_id):
    request = httpx.get(os.environ["INBOX_URL"], timeout=None, trust_env=False).json()
    Webhook(secret).verify(request["body"], request["headers"])
    assert request["headers"]["svix-id"] == message_id
    assert request["headers"]["x-team"] == "billing"
    assert json.loads(request["body"]) == {"total": 5}


def wait_for_attempts(count):
    while len(attempts := svix.message_attempt.list_by_msg(APP, message.id).data) < count:
        time.sleep(0.1)
    return attempts


svix = connect(os.environ["POSTBODE_KEY"])
svix.health.get()

schemas = {"1": {"type": "object", "examples": [{"total": 5}]}}
svix.event_type.create(models.EventTypeIn(name=TYPE, description="Paid", schemas=schemas))
assert svix.event_type.patch(TYPE, models.EventTypePatch(description="New")).description == "New"
assert svix.event_type.get(TYPE).schemas == schemas
assert TYPE in [each.name for each in svix.event_type.list().data]

wanted = models.ApplicationIn(name="Bakery", uid=APP)
app = svix.application.create(wanted)
assert svix.application.get_or_create(wanted).id == app.id
assert refusal_of(lambda: svix.application.create(wanted)) == 409
assert svix.application.patch(APP, models.ApplicationPatch(name="Mill")).name == "Mill"
assert svix.application.upsert(APP, wanted).name == "Bakery"
assert app.id in [each.id for each in svix.application.list().data]

assert refusal_of(lambda: svix.endpoint.create(APP, models.EndpointIn(url="nowhere"))) == 422
endpoint = svix.endpoint.create(APP, models.EndpointIn(url=URL)).id
svix.endpoint.upsert(APP, endpoint, models.EndpointUpsertIn(url=URL, event_types=[TYPE]))
svix.endpoint.patch(APP, endpoint, models.EndpointPatch(description="Orders"))
assert svix.endpoint.get(APP, endpoint).event_types == [TYPE]
assert [each.description for each in svix.endpoint.list(APP).data] == ["Orders"]
svix.endpoint.set_headers(APP, endpoint, models.EndpointHeadersIn(headers={"X-Team": "billing"}))
svix.endpoint.patch_headers(APP, endpoint, models.EndpointHeadersPatchIn(headers={"Authorization": "a"}))
assert len(svix.endpoint.get_headers(APP, endpoint).sensitive) == 1
secret = svix.endpoint.get_secret(APP, endpoint).key

message = svix.message.create(APP, models.MessageIn(event_type=TYPE, payload={"total": 5}))
expect_delivery(secret, message.id)
[attempt] = wait_for_attempts(1)
with_content = api.MessageGetOptions(with_content=True)
assert svix.message.get(APP, message.id, with_content).payload == {"total": 5}
assert [each.id for each in svix.message.list(APP).data] == [message.id]
assert svix.message_attempt.get(APP, message.id, attempt.id).status == models.MessageStatus.SUCCESS
assert svix.message_attempt.list_by_endpoint(APP, endpoint).data[0].id == attempt.id
assert svix.message_attempt.list_attempted_messages(APP, endpoint).data[0].id == message.id
assert svix.message_attempt.list_attempted_destinations(APP, message.id).data[0].id == endpoint
assert svix.endpoint.get_stats(APP, endpoint).success == 1

rotated = svix.endpoint.rotate_secret(APP, endpoint, models.EndpointSecretRotateIn()).key
assert rotated != secret
svix.message_attempt.resend(APP, message.id, endpoint)
expect_delivery(rotated, message.id)
wait_for_attempts(2)
example = svix.endpoint.send_example(APP, endpoint, models.EventExampleIn(event_type=TYPE))
expect_delivery(rotated, example.id)
since = datetime.now(timezone.utc) - timedelta(hours=1)
assert svix.endpoint.recover(APP, endpoint, models.RecoverIn(since=since)).id

portal = connect(svix.authentication.app_portal_access(APP, models.AppPortalAccessIn()).token)
assert portal.endpoint.get(app.id, endpoint).id == endpoint
portal.authentication.logout()
assert refusal_of(lambda: portal.endpoint.list(app.id)) == 401

svix.message_attempt.expunge_content(APP, message.id, attempt.id)
svix.message.expunge_content(APP, message.id)
assert svix.message.get(APP, message.id, with_content).payload == {"expired": True}
svix.endpoint.delete(APP, endpoint)
svix.event_type.delete(TYPE)
svix.application.delete(APP)
assert refusal_of(lambda: svix.application.get(APP)) == 404
