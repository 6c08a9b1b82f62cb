import hashlib
import hmac
import re
import time


# body: the raw bytes of the request, before any JSON parser has read them.
# headers: as in Flask's, Django's or FastAPI's request.headers.
def verify(body, headers, secret):
    header = headers.get("Acme-Signature") or ""
    parts = [part.strip() for part in header.split(",") if part.isascii()]
    sent = next((part[2:] for part in parts if re.fullmatch(r"t=\d{1,12}", part)), None)
    if not secret or not sent or abs(time.time() - int(sent)) > 300:
        return False

    digest = hmac.new(secret.encode(), sent.encode() + b"." + body, hashlib.sha256)
    expected = "v1=" + digest.hexdigest()
    # After a rotation there is a v1 for each secret that still signs.
    return any(hmac.compare_digest(part, expected) for part in parts)
